"""`resolve`: finishing the bundle's part of a merge that has stopped, with or without the driver."""

from add_git.compile.stage import Recompiled, file_mode, recompile_for_commit
from add_git.git import operation, rewrite
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.git.uncommitted import staged_tree
from add_git.judge.project import Project
from add_git.resolve import journal, stashed
from add_git.resolve.bundle_conflicts import BundleResolver
from add_git.resolve.compiled_here import bundles_compiled_here
from add_git.resolve.resolution import OUTSIDE, Resolution
from add_git.resolve.shared_prose import resolve_shared_prose
from add_git.resolve.stashed import Unrestored
from add_git.resolve.store_conflicts import resolve_store
from add_git.resolve.writes import Writes
from add_git.text import plain

_IN_STASH = "the newest stash has another run of this name; if git stash pop has just failed: add-git resolve --stash"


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

    popped = _if_popped(stashed.unrestored_records(bundles, commits), stash_was_popped, resolution)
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
        resolve_store(store, conflicts, commits, resolution, writes)
    if recompile:
        _recompile(snapshot, resolution, writes)
    journal.carry_out(writes, resolution.settled)
    return resolution


def _if_popped(unrestored: Unrestored | None, stash_was_popped: bool, resolution: Resolution) -> Unrestored | None:
    """A stash that may not have been popped is only mentioned."""
    if unrestored is None or unrestored.shows_pop or stash_was_popped:
        return unrestored
    resolution.warnings.extend(f"{path}: {_IN_STASH}" for path in unrestored.conflicts)
    return None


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
