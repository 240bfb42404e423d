"""Which lanes a landing takes, in what order, and which of them have landed already."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.text import capped
from add_git.git import repository
from add_git.git.branches import commit_time
from add_git.lanes.branches import Branch, lanes
from add_git.lanes.request import decide, wait
from add_git.lanes.trunk_move import TrunkMove
from add_git.work import remedies, resolver
from add_git.work.store import DONE, Ancestry, Item, Store, lane_prefixes, require_readable


class Queued(NamedTuple):
    task: str
    lane: Branch
    predecessors: Sequence[Branch] = ()
    """The lanes of the queue that it waits for."""


class Held(NamedTuple):
    task: str
    lane: Branch
    failure: Failure


class Landed(NamedTuple):
    """An earlier call has landed it, and may have been killed before it removed the lane."""

    task: str
    lane: Branch | None
    trunk: str


class Found(NamedTuple):
    queued: list[Queued]
    held: list[Held]
    landed: list[Landed]


def named_lane(move: TrunkMove) -> Found:
    """The one lane of `land TASK`, in whatever state its task is."""
    stores = move.stores()
    task = move.request.task
    # A task that was planned in its lane is not on the trunk yet.
    names = [prefix + task for prefix in lane_prefixes(stores)]
    on_trunk = resolver.look_up_item(stores, task)
    if on_trunk:
        task = on_trunk.item.id
        names = [on_trunk.item.branch]
    found = lanes(move.repo, stores, move.checkouts).values()
    lane = next((each for each in found if each.name in names), None)

    landed_on = lane and _landed_on(move, stores, lane)
    if landed_on:
        return Found([], [], [Landed(task, lane, landed_on)])
    if lane and not move.repo.holds(move.tip, lane.tip):
        return Found([Queued(task, lane)], [], [])
    if move.request.pr and not lane:
        _require_not_only_landed_here(move, task)
    _require_landed(move, stores, lane)
    return Found([], [], [Landed(task, lane, move.tip_name)])


def _landed_on(move: TrunkMove, stores: list[Store], lane: Branch) -> str:
    """The trunk that has the lane's work already. Most landings are of an open task, and need not ask git."""
    found = resolver.items_of_branch(stores, lane.name)
    may_be_done = any(item.state == DONE or not store.has_receipts for store, item in found)
    if not may_be_done and not move.is_behind_remote:
        return ""
    landings = move.landings([lane.tip])
    if not may_be_done and not landings.is_done(lane.name):
        return ""
    return landings.landed_on(lane.name, lane.tip)


def _require_not_only_landed_here(move: TrunkMove, task: str) -> None:
    if _is_done_at(move, move.trunk.tip, task) and not _is_done_at(move, move.tip, task):
        why = f"{task} has landed on {move.trunk.name} but not on {move.main.remote_name}, and its lane is gone"
        raise decide(why, move.cure_by_proposing_trunk)


def _is_done_at(move: TrunkMove, commit: str, task: str) -> bool:
    found = resolver.look_up_item(move.project.at_commit(commit).present_stores, task)
    return found is not None and found.item.state == DONE


def _require_landed(move: TrunkMove, stores: list[Store], lane: Branch | None) -> None:
    """There is nothing to merge. That is fine if an earlier call has landed the work."""
    store, item = resolver.find_item(stores, move.request.task)
    # Tickets and cards do not say of themselves that they have landed.
    if item.state == DONE or (not store.has_receipts and _has_landing_commit(move, item, lane)):
        return
    if lane:
        why = f"{lane.name} has no commit that {move.trunk.name} lacks"
        raise wait(why, f"commit the work, then {move.request.again}")
    raise decide(f"{item.id} has no lane", remedies.for_item("start", item.id))


def _has_landing_commit(move: TrunkMove, item: Item, lane: Branch | None) -> bool:
    for merge in repository.merges_into(move.repo, move.tip):
        if merge.subject == f"Land {item.branch}" and (lane is None or merge.merged == lane.tip):
            return True
    return False


def gated_lanes(move: TrunkMove) -> Found:
    """The lanes of `land --all`: each whose last commit has its task as done, or has a HARD-STOP on it."""
    stores = move.stores()
    found = lanes(move.repo, stores, move.checkouts).values()
    landings = move.landings({lane.tip for lane in found})
    gated = {}
    held = []
    landed = []
    not_done = []
    for lane in found:
        done = [each for each in resolver.items_of_branch(stores, lane.name) if each.item.state == DONE]
        if done and (trunk := landings.landed_on(lane.name, lane.tip)):
            landed.append(Landed(done[0].item.id, lane, trunk))
            continue
        # A ticket that the trunk has as done says nothing of what its branch has gained since.
        has_no_verdict = bool(done) and not done[0].store.has_receipts
        item = None
        if landings.own_commits(lane.tip) and not has_no_verdict:
            try:
                item = _gated_item(move, lane)
            except Failure as failure:
                # Its work may well be done, so the queue must not pass over it and report success.
                held.append(Held(_task_of(stores, lane), lane, failure))
                continue
        if item is None:
            not_done.append(lane.name)
        elif not landings.landed_on(lane.name, lane.tip):
            gated[lane] = item
    if not_done:
        move.listener.stage(f"not done, and so not queued: {', '.join(capped(not_done))}")
    return Found(_in_order(move, gated), held, landed)


def _gated_item(move: TrunkMove, lane: Branch) -> Item | None:
    stores = move.project.at_commit(lane.tip).present_stores
    found = resolver.items_of_branch(stores, lane.name)
    if not found:
        require_readable(stores)
    for store, item in found:
        if item.state == DONE or store.is_stopped(item):
            return item
    return None


def _task_of(stores: list[Store], lane: Branch) -> str:
    for _, item in resolver.items_of_branch(stores, lane.name):
        return item.id
    return lane.name.partition("/")[2]


def _in_order(move: TrunkMove, items: dict[Branch, Item]) -> list[Queued]:
    """Predecessors come first, and then the lane whose last commit is the oldest."""
    ancestry = Ancestry(list(items.values()))
    before = {}
    for lane, item in items.items():
        before[lane] = [other for other in items if ancestry.precedes(items[other].id, item.id)]

    pending = sorted(items, key=lambda lane: (commit_time(move.repo, lane.tip), lane.name))
    ordered = []
    while pending:
        first = next(lane for lane in pending if set(before[lane]).isdisjoint(pending))
        pending.remove(first)
        ordered.append(Queued(items[first].id, first, before[first]))
    return ordered
