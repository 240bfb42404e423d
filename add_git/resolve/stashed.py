"""Receipts that `git stash -u` holds, and that `git stash pop` could not put back: another run has their name."""

from collections.abc import Sequence

from add_git.bundle import layout
from add_git.git import operation, rewrite
from add_git.git.operation import Joined, Stages
from add_git.git.snapshot import Committed
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import merge_file
from add_git.resolve.untouched import is_untouched
from add_git.text import decode
from add_git.threeway import Sides


def mark_unrestored_records(bundles: Sequence[Bundle], commits: Joined | None) -> Joined | None:
    """Mark such records as unmerged, since git does not, and return the commits of that merge.

    `commits` are those that git says are being joined. The result is None if there is no such record.
    """
    repo = bundles[0].repo
    stash = repo.commit("refs/stash")
    if not stash or not repo.head:
        return None
    if commits and commits.theirs != stash:
        return None
    base = repo.commit(f"{stash}^")
    # A stash keeps the untracked files in its third parent.
    third_parent = repo.commit(f"{stash}^3")
    if not base or not third_parent:
        return None

    untracked = Committed(repo, third_parent)
    popped = Joined(base, repo.head, stash)
    conflicts: dict[str, Stages] = {}
    for bundle in bundles:
        for path in _unrestored_records(bundle, untracked, popped):
            full_path = bundle.full(path)
            conflicts[full_path] = Sides(None, bundle.snapshot.entry(full_path), untracked.entry(full_path))
    if not conflicts:
        return None

    records = {path: decode(untracked.read(path) or b"") for path in conflicts}
    stash_with_records = rewrite.with_files(Committed(repo, stash), records)
    operation.mark_unmerged(repo, conflicts)
    return popped._replace(theirs=rewrite.copy_commit(repo, stash, stash_with_records, [base]))


def _unrestored_records(bundle: Bundle, untracked: Committed, commits: Joined) -> list[str]:
    blobs_in_bundle = {entry.id for entry in bundle.files.values()}
    paths = []
    for path in bundle.own(untracked.files(bundle.root)):
        task = layout.record_owner(path)
        if not task or not bundle.has(path):
            continue
        restored = untracked.blob(bundle.full(path)) in blobs_in_bundle
        if not restored and _was_popped(bundle, task, commits):
            paths.append(path)
    return paths


def _was_popped(bundle: Bundle, task: str, commits: Joined) -> bool:
    """Say whether the task's working copy is what popping the stash would write."""
    texts = Sides(*commits).map(lambda commit: bundle.at(commit).text(task) or "")
    merged = merge_file(task, texts)
    return is_untouched(bundle.repo, bundle.full(task), texts, [merged.text])
