"""`resolve`: finishing the bundle's part of a merge that has stopped, with or without the driver."""

from add_git.compile.stage import recompile_for_commit, stage_compiled
from add_git.git import operation
from add_git.git.repository import Repository
from add_git.git.uncommitted import staged_tree
from add_git.load import discovery
from add_git.resolve import stashed
from add_git.resolve.bundle_conflicts import BundleResolver
from add_git.resolve.compiled_here import bundles_compiled_here
from add_git.resolve.resolution import OUTSIDE, Resolution
from add_git.resolve.store_conflicts import resolve_store
from add_git.work import detect


def resolve(repo: Repository, *, recompile: bool = True) -> Resolution:
    """Merge and stage what needs no person. A caller that recompiles as it commits can turn the recompile off."""
    repo.need_work_tree()
    conflicts = operation.unmerged(repo)
    commits = operation.joined(repo, conflicts)
    snapshot = staged_tree(repo, ours_for_unmerged=True)
    stores = detect.stores(snapshot)
    bundles = discovery.present(snapshot) or discovery.required(snapshot, unless=bool(stores))

    if bundles:
        stash_commits = stashed.mark_unrestored_records(bundles, commits)
        if stash_commits:
            conflicts = operation.unmerged(repo)
            commits = stash_commits

    resolution = Resolution(settled={}, left=dict.fromkeys(conflicts, OUTSIDE), recompiled=[])
    if not conflicts and not commits:
        return resolution
    for bundle in bundles:
        BundleResolver(bundle, conflicts, commits, resolution).resolve()
    for store in stores:
        resolve_store(store, conflicts, commits, resolution)
    if recompile:
        _recompile(repo, resolution)
    return resolution


def _recompile(repo: Repository, resolution: Resolution) -> None:
    for bundle in bundles_compiled_here(staged_tree(repo, ours_for_unmerged=True)):
        # While a node waits for a person, the merged rows stand in for a compile.
        if bundle.own(resolution.left):
            continue
        recompiled = recompile_for_commit(bundle)
        stage_compiled(recompiled)
        resolution.recompiled.append(recompiled)
        for name in recompiled.behind:
            resolution.settle(bundle.full(name), "recompiled")
