"""Which files are a task's own code, and since which commit."""

from add_git.bundle.scope import held
from add_git.bundle.stamps import SEALS
from add_git.code.file_kinds import is_prose
from add_git.code.finder import is_test_side
from add_git.git.checkout_files import swappable
from add_git.git.snapshot import Tree
from add_git.load import config
from add_git.proof.promises import Promise
from add_git.proof.proving import Proving
from add_git.work.shared_files import shared_files


def start_of_work(proving: Proving, promise: Promise) -> Tree:
    """The base, or the parent of the first freeze's commit if that is older. The code may land before its gate."""
    repo = proving.tip.repo
    base = proving.base
    freeze = _first_freeze_commit(promise)
    if not freeze:
        return base or Tree(repo, repo.head or repo.empty_tree)
    if base and base.commit and not repo.holds(base.commit, freeze):
        return base
    if freeze in repo.shallow:
        proving.notes.append(f"this clone is shallow, so code that {promise.task.slug} landed earlier was not seen")
        return Tree(repo, freeze)
    return Tree(repo, repo.commit(f"{freeze}^") or repo.empty_tree)


def _first_freeze_commit(promise: Promise) -> str | None:
    view, task, _ = promise
    for stamp in task.stamps:
        if stamp.act in SEALS:
            return view.lineage.origin(task, stamp).bundle.snapshot.commit
    return next(reversed(view.freeze_commits(task)), None)


def changed_code(proving: Proving, promise: Promise, start: Tree) -> list[str]:
    """Tests, fixtures, prose and shared files are never sabotaged."""
    view, task, checks = promise
    head = Tree(start.repo, start.repo.head or start.repo.empty_tree)
    changed = held(view.bundle.scope(task.texts("scope")), head.changed_since(start.tree))
    changed -= {config.FILE, *(test.path for check in checks for test in check.tests)}
    shared = shared_files(view)
    code = []
    for path in changed:
        is_record = bool(view.bundle.own([path]))
        if not (is_record or is_test_side(path) or is_prose(path) or shared.holds(path)) and proving.tip.entry(path):
            code.append(path)
    return swappable(proving.tip, start, code)
