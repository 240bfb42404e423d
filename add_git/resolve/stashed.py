"""Receipts that `git stash -u` holds, and that `git stash pop` could not put back: another run has their name."""

from collections.abc import Sequence

from add_git.bundle import layout
from add_git.git import operation, rewrite
from add_git.git.operation import Joined
from add_git.git.snapshot import Committed
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import merge_file
from add_git.resolve.untouched import is_untouched
from add_git.text import decode
from add_git.threeway import Sides


def surface(bundles: Sequence[Bundle]) -> Joined | None:
    """Git leaves no conflict for them, so mark one. Returns its commits; None if there is no such receipt."""
    repo = bundles[0].repo
    base, stash, untracked = (repo.commit(f"refs/stash{parent}") for parent in ("^", "", "^3"))
    if not (base and stash and untracked and repo.head):
        return None
    commits, held = Joined(base, repo.head, stash), Committed(repo, untracked)
    stranded = [(bundle, path) for bundle in bundles for path in _stranded(bundle, held, commits)]
    if not stranded:
        return None
    paths = [bundle.full(path) for bundle, path in stranded]
    whole = rewrite.with_files(Committed(repo, stash), {path: decode(held.read(path) or b"") for path in paths})
    for path in paths:
        operation.mark_unmerged(repo, path, (None, bundles[0].snapshot.entry(path), held.entry(path)))
    return commits._replace(theirs=rewrite.copy_commit(repo, stash, whole, [base]))


def _stranded(bundle: Bundle, held: Committed, commits: Joined) -> list[str]:
    present = {entry.id for entry in bundle.files.values()}
    taken = (path for path in bundle.own(held.files(bundle.root)) if layout.record_owner(path) and bundle.has(path))
    return [
        path for path in taken if held.blob(bundle.full(path)) not in present and _was_popped(bundle, path, commits)
    ]


def _was_popped(bundle: Bundle, record: str, commits: Joined) -> bool:
    task = layout.record_owner(record) or ""
    texts = Sides(*(bundle.at(commit).text(task) or "" for commit in commits))
    return is_untouched(bundle.repo, bundle.full(task), texts, [merge_file(task, texts).text])
