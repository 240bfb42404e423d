"""What would need a person when two lanes, or a lane and the trunk, are merged."""

from collections.abc import Iterator, Sequence

from add_git.bundle import layout
from add_git.findings.finding import Finding
from add_git.git import operation
from add_git.git.operation import Joined, Stages
from add_git.git.snapshot import Committed
from add_git.lanes.lane_pairs import LanePairs
from add_git.lanes.side import Side
from add_git.merge.merge_file import merge_file
from add_git.resolve.shared_prose import SharedProse
from add_git.resolve.store_conflicts import merge_in_store
from add_git.text import decode
from add_git.threeway import Sides
from add_git.work.store import Store

_MERGED_BY_MEANING = (".md", ".json", ".jsonl")


def lane_conflicts(pairs: LanePairs, stores: Sequence[Store]) -> Iterator[Finding]:
    fix = f"land one first, then merge {pairs.trunk_name} into the other"
    for one, other, may_have_moved in _pairs_that_meet(pairs):
        for path, reason in _conflicts(pairs, stores, one, other, may_have_moved):
            message = f"{one.name} and {other.name} would conflict here: {reason}"
            yield Finding("lane_conflict", path, 1, message, fix, subject=message)


def _pairs_that_meet(pairs: LanePairs) -> Iterator[tuple[Side, Side, bool]]:
    """Each says whether the two may meet in a file that they have under different paths."""
    # Git follows a file that the trunk has renamed, and a newer lane has it under the new name.
    outdated = {lane for lane in pairs.lanes if _changes_what_is_gone(lane, pairs.trunk_beside(lane))}
    for one, other in [*pairs.of_lanes(), *((lane, pairs.trunk_beside(lane)) for lane in pairs.lanes)]:
        follows_rename = one.base is not other.base and (one in outdated or other in outdated)
        may_have_moved = follows_rename or _displaces(one, other) or _displaces(other, one)
        may_have_moved = may_have_moved or pairs.share_commits(one, other)
        if may_have_moved or not one.paths.isdisjoint(other.paths):
            yield one, other, may_have_moved


def _changes_what_is_gone(lane: Side, trunk: Side) -> bool:
    has_deleted_file = any(trunk.tip.snapshot.entry(path) is None for path in lane.paths & trunk.paths)
    return has_deleted_file or _displaces(trunk, lane)


def _displaces(one: Side, other: Side) -> bool:
    """Whether one side removes a folder that the other works in, or has a file in its place."""
    return not other.folders.isdisjoint(one.removed_folders) or not other.folders.isdisjoint(one.paths)


def _conflicts(
    pairs: LanePairs, stores: Sequence[Store], one: Side, other: Side, may_have_moved: bool
) -> Iterator[tuple[str, str]]:
    """Each path and its reason. add-git's rules decide for the stores' files, and git's for the rest."""
    repo = pairs.repo
    base = pairs.merge_base(one, other)
    if not base:
        return
    sides = Sides(base, one.commit, other.commit).map(lambda commit: Committed(repo, commit))
    changed_by_both = one.paths & other.paths
    if may_have_moved:
        changed_by_both = sides.ours.changed_since(base) & sides.theirs.changed_since(base)
    for_git: set[str] = set()
    if may_have_moved or not all(_store_that_merges(stores, sides, path) for path in changed_by_both):
        for_git = operation.would_conflict(repo, one.commit, other.commit)
    prose = SharedProse([sides.ours, sides.theirs])
    for path in sorted(for_git | changed_by_both):
        store = _store_that_merges(stores, sides, path)
        if store:
            for reason in _reasons_of_store(store, sides, path)[:1]:
                yield path, reason
        elif path in for_git and prose.merged(path, _stages(sides, path)) is None:
            yield path, "both change it"


def _stages(sides: Sides[Committed], path: str) -> Stages:
    return sides.map(lambda side: side.entry(path))


def _store_that_merges(stores: Sequence[Store], sides: Sides[Committed], path: str) -> Store | None:
    is_on_both_sides = sides.ours.exists(path) and sides.theirs.exists(path)
    if not is_on_both_sides or not path.endswith(_MERGED_BY_MEANING):
        return None
    for store in stores:
        if store.owns(path):
            return store
    return None


def _reasons_of_store(store: Store, sides: Sides[Committed], path: str) -> list[str]:
    # When both sides add a receipt under one number, one of them is renumbered.
    if layout.record_owner(path) and not sides.base.exists(path):
        return []
    texts = sides.map(lambda side: decode(side.read(path) or b""))
    # A bundle merges alike whichever side is upstream, and to ask git that would cost processes for each pair.
    if store.has_receipts:
        return merge_file(path, texts).reasons
    commits = Joined(sides.base.tree, sides.ours.tree, sides.theirs.tree)
    return merge_in_store(store, path, texts, commits).reasons
