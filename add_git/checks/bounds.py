"""Holding a change to the active item's scope and rails."""

from collections.abc import Collection, Iterator
from shlex import quote

from add_git.bundle.scope import holds
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.load.change import Range
from add_git.work.active import Active
from add_git.work.order import Ancestry
from add_git.work.store import rail_touched


def own_paths(snapshot: Snapshot, commit_range: Range, paths: Collection[str]) -> set[str]:
    """Leaves out what a merge brought from a local trunk that is ahead of the base."""
    repo = snapshot.repo
    if (
        commit_range.local_trunk
        and commit_range.local_trunk != commit_range.base
        and (shared := repo.merge_base(commit_range.local_trunk, *snapshot.tips))
    ):
        ahead = shared != snapshot.commit and commit_range.base and repo.holds(shared, commit_range.base)
        return {*paths} & snapshot.changed_since(shared) if ahead else {*paths}
    return {*paths}


def crossed(
    active: Active, snapshot: Snapshot, commit_range: Range, paths: set[str], free: set[str], notes: list[str]
) -> Iterator[Finding]:
    """`paths` are the lane's own. Those in `free` are in every scope."""
    store, repo = active.store, snapshot.repo
    item = store.allowance(active.item, store.at(commit_range.target) if commit_range.target else None)
    if not item.scope:
        notes.append(f"{item.id} has no scope, so only its rails were checked")
    base = Committed(repo, commit_range.base or repo.empty_tree)
    found = {}
    for path in sorted(paths):
        rail = next((rail for rail in item.rails if rail.holds(path) and not store.is_record(item, path)), None)
        if rail and not (store.may_create_under_rails and not base.exists(path)):
            found[path] = rail_touched(item, rail.written, path, base)
        elif item.scope and not holds(item.scope, path) and path not in free:
            fix = f"{store.widening.format(id=quote(item.id))}; or {undo(base, path)}"
            found[path] = Finding("out_of_scope", path, 1, f"this is outside the scope of {item.id}", fix)
    inherited = _from_predecessors(active, snapshot, found) if found and item.after else ()
    return (problem for path, problem in found.items() if path not in inherited)


def _from_predecessors(active: Active, snapshot: Snapshot, paths: Collection[str]) -> set[str]:
    """In a stacked lane: the paths that a predecessor changed, within its own scope, and this lane left alone."""
    repo, items, found = snapshot.repo, active.store.items, set()
    ancestry = Ancestry(items)
    for first in (each for each in items if ancestry.precedes(each.id, active.item.id)):
        if within := [path for path in paths if holds(first.scope, path)]:
            for ref in repo.refs(f"refs/heads/{first.branch}", f"refs/remotes/*/{first.branch}").values():
                if shared := repo.merge_base(ref.commit, *snapshot.tips):
                    found |= {*within} - snapshot.changed_since(shared)
    return found
