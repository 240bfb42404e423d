"""Receipts that `git stash -u` holds, and that `git stash pop` could not put back: another run has their name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.git import rewrite
from add_git.git.operation import Joined, Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import merge_file
from add_git.resolve.bundle_merge import BundleMerge
from add_git.resolve.untouched import is_untouched
from add_git.text import decode, plain
from add_git.threeway import Sides


class Unrestored(NamedTuple):
    conflicts: dict[str, Stages]
    """The records, as if git had marked them unmerged."""
    commits: Joined
    """Those of the pop. Theirs is a copy of the stash that has the records in its tree."""
    shows_pop: bool
    """Whether the files show that the stash was popped. If both runs wrote the same stamp, a pop changes nothing."""


def unrestored_records(bundles: Sequence[Bundle], commits: Joined | None) -> Unrestored | None:
    """`commits` are those that git says are being joined. The result is None if there is no such record."""
    if not bundles:
        return None
    repo = bundles[0].repo
    pop = _pop_of_newest_stash(repo)
    if not pop or commits not in (None, pop):
        return None

    # A stash keeps the untracked files in its third parent.
    untracked = Committed(repo, repo.need_commit(f"{pop.theirs}^3"))
    conflicts: dict[str, Stages] = {}
    shows_pop = commits is not None
    for bundle in bundles:
        for path, task in _displaced_records(bundle.at(pop.ours), untracked).items():
            texts = BundleMerge(bundle, pop).texts(task)
            popped = merge_file(task, texts).text
            if _is_unrestored(bundle, path, untracked) and is_untouched(repo, bundle.full(task), texts, [popped]):
                conflicts[bundle.full(path)] = Sides(None, bundle.entry(path), untracked.entry(bundle.full(path)))
                shows_pop |= _differs_from(bundle, task, texts.ours)
    if not conflicts:
        return None
    return Unrestored(conflicts, _with_records(pop, untracked, conflicts), shows_pop)


def _pop_of_newest_stash(repo: Repository) -> Joined | None:
    """Return None unless that stash has untracked files."""
    stash = repo.commit("refs/stash")
    if not stash or not repo.head or not repo.commit(f"{stash}^3"):
        return None
    return Joined(repo.need_commit(f"{stash}^"), repo.head, stash)


def _displaced_records(head: Bundle, untracked: Committed) -> dict[str, str]:
    """The task of each stashed record whose name HEAD has, by the record's path."""
    tasks = {path: layout.record_owner(path) for path in head.own(untracked.files(head.root))}
    return {path: task for path, task in tasks.items() if task and head.has(path)}


def _is_unrestored(bundle: Bundle, path: str, untracked: Committed) -> bool:
    blobs_in_bundle = {entry.id for entry in bundle.files.values()}
    return bundle.has(path) and untracked.blob(bundle.full(path)) not in blobs_in_bundle


def _differs_from(bundle: Bundle, path: str, text: str) -> bool:
    working_copy = disk.read(bundle.repo.path(bundle.full(path))) or ""
    return plain(working_copy) != plain(text)


def _with_records(pop: Joined, untracked: Committed, paths: Iterable[str]) -> Joined:
    repo = untracked.repo
    records = {path: decode(untracked.read(path) or b"") for path in paths}
    tree = rewrite.with_files(Committed(repo, pop.theirs), records)
    return pop._replace(theirs=rewrite.copy_commit(repo, pop.theirs, tree, [pop.base]))
