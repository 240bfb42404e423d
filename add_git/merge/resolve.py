"""`resolve`: finishing the bundle's part of a merge that has stopped, with or without the driver."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from add_git.base import disk
from add_git.base.text import decode, plain
from add_git.base.threeway import Clash, Sides
from add_git.bundle import layout
from add_git.git import operation, rewrite
from add_git.git.operation import Joined, Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Tree
from add_git.git.uncommitted import staged_tree
from add_git.merge import bundle_merge, journal
from add_git.merge.bundle_conflicts import BundleResolver
from add_git.merge.bundle_merge import BundleMerge
from add_git.merge.driver import Merged, merge_file
from add_git.merge.journal import EDITED, ONE_SIDED, OUTSIDE, Resolution, Writes, is_untouched
from add_git.merge.shared_prose import resolve_shared_prose
from add_git.merge.sync import Recompiled, bundles_compiled_here, file_mode, recompile_for_commit
from add_git.stores.project import Project
from add_git.work.bundle import Bundle
from add_git.work.store import Store

_IN_STASH = "the newest stash has another run of this name; if git stash pop has just failed: add-git resolve --stash"


class _Unrestored(NamedTuple):
    conflicts: dict[str, Stages]
    """The records, as if git had marked them unmerged."""
    commits: Joined
    """Those of the pop. Theirs is a copy of the stash that has the records in its tree."""
    shows_pop: bool
    """Whether the files show that the stash was popped. If both runs wrote the same stamp, a pop changes nothing."""


def resolve(repo: Repository, *, recompile: bool = True, stash_was_popped: bool = False) -> Resolution:
    """Merge and stage what needs no person. A caller that recompiles as it commits can turn the recompile off."""
    repo.need_work_tree()
    resolution = Resolution(settled=journal.resume(repo), left={}, recompiled=[], warnings=[])
    conflicts = operation.unmerged(repo)
    commits = operation.joined(repo, conflicts)
    snapshot = staged_tree(repo, ours_for_unmerged=True)
    project = Project.of(snapshot)
    stores = project.ticket_stores
    bundles = project.bundles or project.require_a_store()

    popped = _if_popped(_unrestored_records(bundles, commits), stash_was_popped, resolution)
    if popped:
        conflicts |= popped.conflicts
        commits = popped.commits
    if not conflicts and not commits:
        return resolution

    resolution.left.update(dict.fromkeys(conflicts, OUTSIDE))
    writes = Writes(repo)
    resolve_shared_prose(snapshot, conflicts, resolution, writes)
    for bundle in bundles:
        BundleResolver(bundle, conflicts, commits, resolution, writes).resolve()
    for store in stores:
        _resolve_store(store, conflicts, commits, resolution, writes)
    if recompile:
        _recompile(snapshot, resolution, writes)
    journal.carry_out(writes, resolution.settled)
    return resolution


def _recompile(staged: Tree, resolution: Resolution, writes: Writes) -> None:
    for bundle in bundles_compiled_here(rewrite.with_files(staged, writes.settled_texts())):
        # While a node waits for a person, the merged rows stand in for a compile.
        if bundle.own(resolution.left):
            continue
        recompiled = recompile_for_commit(bundle)
        resolution.recompiled.append(recompiled)
        to_write = _unedited(recompiled, writes)
        for name, text in recompiled.behind.items():
            if name in to_write:
                writes.settle(bundle.full(name), file_mode(bundle, name), text)
            else:
                writes.stage_only(bundle.full(name), file_mode(bundle, name), text)
            resolution.settle(bundle.full(name), "recompiled")


def _unedited(recompiled: Recompiled, writes: Writes) -> set[str]:
    """The compiled files whose working copies may be written."""
    bundle = recompiled.bundle
    names = set()
    for name in recompiled.behind:
        path = bundle.full(name)
        if path in writes.files or plain(writes.as_read(path)) == plain(bundle.text(name) or ""):
            names.add(name)
        elif recompiled.moved:
            # A line that moves between two files must not leave one working copy without reaching the other.
            return set()
    return names


# The conflicted files of a ticket store.


def _resolve_store(
    store: Store, conflicts: Mapping[str, Stages], commits: Joined | None, resolution: Resolution, writes: Writes
) -> None:
    repo = store.snapshot.repo
    paths = [path for path in conflicts if store.owns(path)]
    if not paths:
        return
    theirs_is_upstream = commits is not None and bundle_merge.theirs_is_upstream(repo, commits)
    for path in paths:
        stages = conflicts[path]
        if not stages.ours or not stages.theirs:
            resolution.leave(path, ONE_SIDED)
            continue
        texts = operation.read_stages(repo, stages)
        if not writes.is_untouched(path, texts, [texts.ours, merge_file(path, texts).text]):
            resolution.leave(path, EDITED)
            continue
        merged = _merge(store, path, texts, theirs_is_upstream)
        if merged.reasons:
            resolution.leave(path, "; ".join(merged.reasons))
            continue
        writes.settle(path, stages.ours.mode, merged.text)
        resolution.settle(path, "merged")


def merge_in_store(store: Store, path: str, texts: Sides[str], commits: Joined) -> Merged:
    """Merge one file as `resolve` would, and write nothing."""
    return _merge(store, path, texts, bundle_merge.theirs_is_upstream(store.snapshot.repo, commits))


def _merge(store: Store, path: str, texts: Sides[str], theirs_is_upstream: bool) -> Merged:
    """Use the store's own merge, which expects the upstream as ours. If it has none for this file, use the driver's."""
    upstream_first = texts
    if theirs_is_upstream:
        upstream_first = texts.swapped()
    try:
        text = store.settle(path, upstream_first)
    except Clash as clash:
        return Merged(texts.ours, [str(clash)])
    if text is None:
        return merge_file(path, texts)
    return Merged(text, [])


# Receipts that `git stash -u` holds, and that `git stash pop` could not put back: another run has their name.


def _if_popped(unrestored: _Unrestored | None, stash_was_popped: bool, resolution: Resolution) -> _Unrestored | None:
    """A stash that may not have been popped is only mentioned."""
    if unrestored is None or unrestored.shows_pop or stash_was_popped:
        return unrestored
    resolution.warnings.extend(f"{path}: {_IN_STASH}" for path in unrestored.conflicts)
    return None


def _unrestored_records(bundles: Sequence[Bundle], commits: Joined | None) -> _Unrestored | None:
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
    return _Unrestored(conflicts, _with_records(pop, untracked, conflicts), shows_pop)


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
