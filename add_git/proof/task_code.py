"""Which files are a task's own code, and since which commit."""

from add_git.bundle.scope import held
from add_git.code.file_contents import contents, is_plain_file
from add_git.code.file_kinds import is_prose, is_source_file
from add_git.code.finder import is_test_side
from add_git.git.checkout_files import is_link_or_submodule
from add_git.git.snapshot import Snapshot, Tree, is_in_head
from add_git.load import config
from add_git.proof.promises import Promise
from add_git.proof.proving import Proving
from add_git.proof.sabotages import ChangedCode
from add_git.text import decode
from add_git.work.shared_files import shared_files


def changed_code(proving: Proving, promise: Promise) -> ChangedCode:
    start = _start_of_work(proving, promise)
    changed = changed_since(proving.own, start.tree)
    paths = sorted(path for path in own_code(proving, promise, changed) if not is_link_or_submodule(start, path))
    source = [path for path in changed if is_source_file(path) and is_plain_file(proving.tip, path)]
    texts = map(decode, contents(proving.tip, source))
    code = ChangedCode(start, proving.tip, paths, dict(zip(source, texts, strict=True)))
    if code.without_reader:
        files = ", ".join(code.without_reader)
        proving.notes.append(f"no reader finds the functions of {files}, so whole files were put back and no more")
    return code


def changed_since(version: Snapshot, commit: str | None) -> set[str]:
    """A new file that is not committed and is not source, such as the report of an earlier run, does not count."""
    paths = version.changed_since(commit)
    if version.commit:
        return paths
    return {path for path in paths if is_source_file(path) or is_in_head(version.repo, path) or not version.entry(path)}


def _start_of_work(proving: Proving, promise: Promise) -> Tree:
    """The base, or the parent of the first freeze's commit if that is older. The code may land before its gate."""
    repo = proving.tip.repo
    base = proving.base
    freeze = promise.task.first_freeze_commit
    if not freeze:
        return base or Tree(repo, repo.head or repo.empty_tree)
    if base and base.commit and not repo.holds(base.commit, freeze):
        return base
    if freeze in repo.shallow:
        proving.notes.append(f"this clone is shallow, so code that {promise.task.slug} landed earlier was not seen")
        return Tree(repo, freeze)
    return Tree(repo, repo.commit(f"{freeze}^") or repo.empty_tree)


def own_code(proving: Proving, promise: Promise, changed: set[str]) -> list[str]:
    """Tests, fixtures, prose and shared files are never sabotaged."""
    view = promise.view
    changed = held(view.bundle.scope(promise.task.node.texts("scope")), changed)
    changed -= {config.FILE, *(test.path for check in promise.checks for test in check.tests)}
    shared = shared_files(view)
    code = []
    for path in changed:
        is_record = bool(view.bundle.own([path]))
        if not (is_record or is_test_side(path) or is_prose(path) or shared.holds(path)) and proving.tip.entry(path):
            code.append(path)
    return code
