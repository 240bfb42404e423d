"""A lane's item on the merged tree, and what it must show there before it lands."""

from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import HARD_STOP, PASS
from add_git.git.snapshot import Snapshot
from add_git.lanes.branches import Branch
from add_git.lanes.request import Request, decide, wait
from add_git.load import config
from add_git.work import pass_rule, remedies, resolver
from add_git.work.all_stores import every_store
from add_git.work.floor import floor
from add_git.work.freshness import ReceiptState
from add_git.work.order import Ancestry
from add_git.work.store import DONE, Item, Store


class LaneWork(NamedTuple):
    store: Store
    item: Item
    receipt_state: ReceiptState | None
    """None for an item that has no receipts."""


def lane_work(merged: Snapshot, lane: Branch, trunk: Branch, request: Request) -> LaneWork:
    merged.prepare(config.read(merged).bundles)
    found = resolver.items_of_branch(every_store(merged, request.plan, trunk=trunk.tip), lane.name)
    if not found:
        raise decide(f"the merged tree has no task for {lane.name}", f"restore the task, then {request.again}")
    store, item = found[0]
    return LaneWork(store, item, store.receipt_state(item))


def require_predecessors(work: LaneWork, lane: Branch, trunk: Branch, request: Request) -> None:
    """A stacked lane would bring its predecessors' commits along, finished or not."""
    repo = work.store.snapshot.repo
    ancestry = Ancestry(work.store.items)
    for earlier in work.store.items:
        if earlier.state == DONE or not ancestry.precedes(earlier.id, work.item.id):
            continue
        its_tip = repo.commit(f"refs/heads/{earlier.branch}")
        in_common = its_tip and repo.merge_base(its_tip, lane.tip)
        if in_common and not repo.holds(trunk.tip, in_common):
            why = f"{lane.name} holds commits of {earlier.id}, which is not done"
            raise wait(why, f"land that first, then {request.again}")


def require_evidence(work: LaneWork, request: Request) -> None:
    store, item, state = work
    if state:
        _require_standing_gate(state, request)
        return
    has_verdict = item.state == DONE and store.is_finished(item)
    if store.has_receipts and not has_verdict:
        raise decide(f"{item.id} has no closing verdict", f"verify it in the lane, then {request.again}")
    if not request.command:
        raise decide(f"{item.id} has no receipts, so only a run can show that the merge works", with_command(request))


def _require_standing_gate(state: ReceiptState, request: Request) -> None:
    task = state.task
    view = state.view
    closing = lifecycle.closing_stamp(task)
    if not closing or task.status != "done":
        raise decide(_why_not_closed(task), _in_the_lane(remedies.close(task, floor(view, task)), request))

    if closing.outcome != PASS:
        if not state.receipt or not state.difference.is_fresh:
            raise decide("no run has seen the merged tree", with_command(request), *state.difference.lines())
        return

    for objection in pass_rule.objections(view, task, pass_rule.next_gate(state), state.difference):
        raise decide(f"on the merged tree, {objection.message}", with_command(request), *objection.details)
    if state.receipt and not pass_rule.closing_gate_holds(state):
        fix = _in_the_lane(remedies.gate(task, floor(view, task)), request)
        raise decide("its PASS is for other code than the merged tree has", fix)


def _why_not_closed(task: Node) -> str:
    standing = lifecycle.standing_gate(task)
    if standing and standing.outcome == HARD_STOP:
        return f"{task.slug} has a HARD-STOP"
    return f"{task.slug} has not been gated"


def with_command(request: Request) -> str:
    return f"{request.without_options} -- <test command>"


def _in_the_lane(commands: str, request: Request) -> str:
    return f"in the lane, {commands}, then commit, then {request.without_options}"
