"""Merging the queue's lanes, one commit each, on top of the trunk. No branch moves here."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from add_git.bundle.named_checks import named_checks
from add_git.commands import run
from add_git.commands.observe import Observed
from add_git.commands.renew import gate_again, needs_a_run
from add_git.commands.result import Done
from add_git.errors import Failure, Refusal
from add_git.git.merged_branches import merged_into
from add_git.git.snapshot import Committed
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import Branch
from add_git.lanes.lane_work import LaneWork, lane_work, require_evidence, require_predecessors
from add_git.lanes.merged_code import MergedCode
from add_git.lanes.queue_order import Queued
from add_git.lanes.renewal import commit_renewal
from add_git.lanes.request import Request, decide, wait
from add_git.lanes.scratch import Scratch
from add_git.lanes.trunk_move import TrunkMove
from add_git.work.bundle_store import BundleStore
from add_git.work.order import waiting
from add_git.work.store import DONE, Item


class Merged(NamedTuple):
    queued: Queued
    commit: str
    """It has the trunk, the lanes before this one, and this one."""
    work: LaneWork
    needs_receipt: bool

    @property
    def check_names(self) -> list[str]:
        store, item, _ = self.work
        if not isinstance(store, BundleStore):
            return []
        return [name for check in named_checks(store.task(item)) for name in check.names]


class Stopped(NamedTuple):
    queued: Queued
    failure: Failure
    position: int
    """How many lanes were merged before it. It may fare otherwise if one of those does not land."""


class Batch:
    def __init__(self, move: TrunkMove, scratch: Scratch) -> None:
        self._move = move
        self._scratch = scratch
        self.merged: list[Merged] = []
        self.stopped: list[Stopped] = []

    def merge(self, queue: Sequence[Queued], held: Collection[Item]) -> None:
        for queued in queue:
            before = self._scratch.tip
            try:
                self._require_none_held(queued.item, [*held, *(each.queued.item for each in self.stopped)])
                self.merged.append(self._merge(queued))
            except Failure as failure:
                self.stopped.append(Stopped(queued, failure, len(self.merged)))
                self._scratch.go_back(before)

    def _require_none_held(self, item: Item, held: Collection[Item]) -> None:
        for other in held:
            if other.store == item.store and other.id in item.after:
                fix = f"clear what holds {other.id}, then {self._move.request.again}"
                raise wait(f"it waits for {other.id}, which is held", fix)

    def _merge(self, queued: Queued) -> Merged:
        move = self._move
        scratch = self._scratch
        lane = queued.lane
        onto = self._trunk_so_far()
        request = move.request._replace(task=queued.item.id)
        move.require_no_conflict(lane, scratch.merge(lane.tip, f"Land {lane.name}"))
        merge_base = move.repo.merge_base(onto.tip, lane.tip) or ""
        MergedCode(scratch, lane, onto, merge_base).require_imports(request, move.listener)
        if lane.path:
            ignored_receipts.carry(Committed(move.repo, lane.tip), lane.path, scratch.path)

        work = lane_work(scratch.committed, lane, onto, move.request)
        if work.item.after:
            require_predecessors(work, lane, onto, move.request)
            self._require_predecessors_landed(work, onto, request)
        state = work.receipt_state
        needs_receipt = state is not None and work.item.state == DONE and needs_a_run(state)
        if needs_receipt:
            move.verify(scratch.tip, lane, onto.tip, to_be_renewed=work.item.path)
        else:
            require_evidence(work, request)
            move.verify(scratch.tip, lane, onto.tip)
        return Merged(queued, scratch.tip, work, needs_receipt)

    def _trunk_so_far(self) -> Branch:
        return Branch(self._move.repo, self._move.trunk.name, self._scratch.tip, [])

    def _require_predecessors_landed(self, work: LaneWork, onto: Branch, request: Request) -> None:
        """A single `land` only warns of this, since someone has asked for that very lane."""
        items = {item.id: item for item in work.store.items}
        predecessors = waiting(work.item, items)
        if predecessors and not work.store.has_receipts:
            # A ticket stays open when its branch is merged.
            for prefix in work.store.branch_prefixes:
                merged = merged_into(self._move.repo, onto.tip, prefix)
                predecessors = [name for name in predecessors if items[name].branch not in merged]
        if predecessors:
            fix = f"finish that, then {self._move.request.again}; or {request.again}"
            raise wait(f"it waits for {', '.join(predecessors)}, still open", fix)

    def renew(self, merged: Merged, observed: Observed) -> list[Done]:
        """Commit a receipt and a PASS on top of what the scratch worktree has."""
        move = self._move
        scratch = self._scratch
        lane = merged.queued.lane
        onto = self._trunk_so_far()
        request = move.request._replace(task=merged.queued.item.id)
        state = lane_work(scratch.committed, lane, onto, request).receipt_state
        assert state
        recorded = run.record(observed._replace(view=state.view, task=state.task))
        try:
            gated = gate_again(state, request.signer)
        except Refusal as refusal:
            # That lands it, or leaves the new receipt in the lane and says who must gate it.
            why = f"the merged tree needs a new PASS: {refusal.message}"
            raise decide(why, request.again, *refusal.details) from None
        commit_renewal(scratch, state)
        require_evidence(lane_work(scratch.committed, lane, onto, request), request)
        move.verify(scratch.tip, lane, onto.tip)
        return [recorded, *filter(None, [gated])]
