"""Holding a change to the active item's scope and rails."""

from collections.abc import Collection

from add_git.bundle.scope import held
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.load.change import Range
from add_git.work.order import Ancestry
from add_git.work.shared_files import with_suggestion
from add_git.work.store import Item, Store, rail_touched


def own_paths(snapshot: Snapshot, commit_range: Range, changed: Collection[str]) -> set[str]:
    """The changed paths, without those that a merge brought from a local trunk that is ahead of the base."""
    repo = snapshot.repo
    base = commit_range.base
    local_trunk = commit_range.local_trunk
    if not base or not local_trunk or local_trunk == base:
        return set(changed)
    merged = repo.merge_base(local_trunk, *snapshot.tips)
    if not merged or merged == snapshot.commit or not repo.holds(merged, base):
        return set(changed)
    return snapshot.changed_since(merged).intersection(changed)


def crossed(
    store: Store, item: Item, snapshot: Snapshot, commit_range: Range, paths: set[str], free: set[str]
) -> list[Finding]:
    """`item` has the scope and rails that hold. `paths` are the lane's own, and those in `free` are in every scope."""
    base = Committed(snapshot.repo, commit_range.base or snapshot.repo.empty_tree)
    if snapshot.unwritten:
        paths = paths.intersection(snapshot.unwritten)
    in_scope = free | held(item.scope, paths)
    rails = _first_rails(item, paths)
    findings = []
    for path in sorted(paths):
        rail = rails.get(path)
        if rail and _is_forbidden(store, item, path, base):
            findings.append(rail_touched(item, rail, path, _how_to_undo(snapshot, base, path)))
        elif item.scope and path not in in_scope:
            widen = store.how_to_widen(item)
            message = f"this is outside the scope of {item.id}"
            fix = with_suggestion(f"{widen}; or {_how_to_undo(snapshot, base, path)}", path)
            findings.append(Finding("out_of_scope", path, 1, message, fix))
    written = [finding.path for finding in findings if finding.path not in snapshot.unwritten]
    inherited = work_of_predecessors(store, item, snapshot, written)
    return [finding for finding in findings if finding.path not in inherited]


def _how_to_undo(snapshot: Snapshot, base: Snapshot, path: str) -> str:
    if path in snapshot.unwritten:
        return "leave it as the trunk has it"
    return undo(base, path)


def _first_rails(item: Item, paths: set[str]) -> dict[str, str]:
    """The first rail over each path that has one, as it is written."""
    ordered = sorted(paths)
    rails: dict[str, str] = {}
    for rail in item.rails:
        for path in rail.among(ordered):
            rails.setdefault(path, rail.written)
    return rails


def _is_forbidden(store: Store, item: Item, path: str, base: Snapshot) -> bool:
    """Whether a path under a rail may not be changed."""
    if store.is_record(item, path):
        return False
    return not store.may_create_under_rails or base.exists(path)


def work_of_predecessors(store: Store, item: Item, snapshot: Snapshot, paths: list[str]) -> set[str]:
    """In a stacked lane: the paths that a predecessor changed, within its own scope, and this lane left alone."""
    if not paths or not item.after:
        return set()
    ancestry = Ancestry(store.items)
    inherited: set[str] = set()
    for predecessor in store.items:
        if not ancestry.precedes(predecessor.id, item.id):
            continue
        in_its_scope = held(predecessor.scope, paths)
        if in_its_scope:
            inherited |= _unchanged_since_branch(snapshot, predecessor.branch, in_its_scope)
    return inherited


def _unchanged_since_branch(snapshot: Snapshot, branch: str, paths: set[str]) -> set[str]:
    repo = snapshot.repo
    unchanged: set[str] = set()
    for ref in repo.refs(f"refs/heads/{branch}", f"refs/remotes/*/{branch}").values():
        shared = repo.merge_base(ref.commit, *snapshot.tips)
        if shared:
            unchanged |= paths - snapshot.changed_since(shared)
    return unchanged
