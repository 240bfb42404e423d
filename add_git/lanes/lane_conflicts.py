"""Merging each pair of lanes in memory, and each lane with the trunk, to see what would need a person."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from add_git.bundle import layout
from add_git.commands.landed import Landings
from add_git.findings.finding import Finding
from add_git.git import operation
from add_git.git.operation import Joined, Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.judge import trunk
from add_git.lanes.branches import Branch, lanes
from add_git.resolve.shared_prose import SharedProse
from add_git.resolve.store_conflicts import merge_in_store
from add_git.text import decode
from add_git.threeway import Sides
from add_git.work.store import Store

_MERGED_BY_MEANING = (".md", ".json", ".jsonl")


def lane_conflicts(repo: Repository, stores: Sequence[Store], plan: str | None) -> Iterator[Finding]:
    main = trunk.find(repo, plan=plan)
    trunk_tip = main.local or main.remote
    if not trunk_tip:
        return
    found = lanes(repo, stores, ()).values()
    landings = Landings(repo, main, {lane.tip for lane in found}, plan)
    with_work = [lane for lane in found if landings.own_commits(lane.tip)]
    not_landed = [lane for lane in with_work if not landings.landed_on(lane.name, lane.tip)]
    fix = f"land one first, then merge {main.name} into the other"
    for one, other in combinations([*not_landed, Branch(repo, main.name, trunk_tip, ())], 2):
        for path, reason in _conflicts(repo, stores, one.tip, other.tip):
            message = f"{one.name} and {other.name} would conflict here: {reason}"
            yield Finding("lane_conflict", path, 1, message, fix, subject=message)


def _conflicts(repo: Repository, stores: Sequence[Store], ours: str, theirs: str) -> Iterator[tuple[str, str]]:
    """Each path and its reason. add-git's rules decide for the stores' files, and git's for the rest."""
    base = repo.merge_base(ours, theirs)
    if not base:
        return
    sides = Sides(Committed(repo, base), Committed(repo, ours), Committed(repo, theirs))
    for_git = operation.would_conflict(repo, ours, theirs)
    changed_by_both = sides.ours.changed_since(base) & sides.theirs.changed_since(base)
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
    commits = Joined(sides.base.tree, sides.ours.tree, sides.theirs.tree)
    return merge_in_store(store, path, texts, commits).reasons
