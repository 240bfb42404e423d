"""`land`: the trunk moves once, last, and only to a tree that was verified and tested."""

from add_git.commands.landed import Landings
from add_git.commands.result import Done
from add_git.git import revisions
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import Branch, lanes
from add_git.lanes.lane_work import lane_work, require_evidence, require_predecessors
from add_git.lanes.merged_code import MergedCode
from add_git.lanes.renewal import renew_lane
from add_git.lanes.request import Listener, Request, decide, wait
from add_git.lanes.scratch import Scratch, scratch_worktree
from add_git.lanes.trunk_move import TrunkMove, trunk_move
from add_git.work import remedies, resolver
from add_git.work.order import waiting
from add_git.work.store import DONE, Item, Store


def land(here: Repository, request: Request, listener: Listener) -> Done:
    with trunk_move(here, request, listener) as move:
        return _Landing(move).run()


class _Landing:
    def __init__(self, move: TrunkMove) -> None:
        self.move = move
        self.repo = move.repo
        self.request = move.request
        self.listener = move.listener
        self.trunk = move.trunk

    def run(self) -> Done:
        stores = self.move.stores()
        lane = self._find_lane(stores)
        landed_on = lane and self._landed_on(stores, lane)
        if landed_on:
            self.listener.stage(f"{landed_on} has it already")
        else:
            self._land_or_require_landed(stores, lane)
            landed_on = self.trunk.name
        if self.request.push and landed_on == self.trunk.name:
            self.move.push(self.request.with_options("--push"))
        if lane:
            for line in self.move.remove(lane, landed_on):
                self.listener.stage(line)
        return Done([], facts={"landed": [self._task_id(stores)], "held": [], "trunk": landed_on})

    def _task_id(self, stores: list[Store]) -> str:
        found = resolver.look_up_item(stores, self.request.task)
        if found:
            return found.item.id
        return self.request.task

    def _landed_on(self, stores: list[Store], lane: Branch) -> str:
        """The trunk that has the lane's work already. Most landings are of an open task, and need not ask git."""
        found = resolver.items_of_branch(stores, lane.name)
        may_be_done = any(item.state == DONE or not store.has_receipts for store, item in found)
        if not may_be_done and not self.move.is_behind_remote:
            return ""
        landings = Landings(self.repo, self.move.main, [lane.tip], self.request.plan)
        if not may_be_done and not landings.is_done(lane.name):
            return ""
        return landings.landed_on(lane.name, lane.tip)

    def _land_or_require_landed(self, stores: list[Store], lane: Branch | None) -> None:
        merge_base = lane and self.repo.merge_base(self.trunk.tip, lane.tip)
        if lane and merge_base != lane.tip:
            self._land(lane, merge_base or "")
        else:
            self._require_landed(stores, lane)

    def _find_lane(self, stores: list[Store]) -> Branch | None:
        found = resolver.look_up_item(stores, self.request.task)
        # A task that was planned in its lane is not on the trunk yet.
        names = [store.branch_prefix + self.request.task for store in stores]
        if found:
            names = [found.item.branch]
        for name, lane in lanes(self.repo, stores, self.move.checkouts).items():
            if name in names:
                return lane
        return None

    def _require_landed(self, stores: list[Store], lane: Branch | None) -> None:
        """There is nothing to merge. That is fine if an earlier call has landed the work."""
        store, item = resolver.find_item(stores, self.request.task)
        # Tickets and cards do not say of themselves that they have landed.
        if item.state == DONE or (not store.has_receipts and self._has_landing_commit(item, lane)):
            self.listener.stage(f"{self.trunk.name} has it already")
        elif lane:
            why = f"{lane.name} has no commit that {self.trunk.name} lacks"
            raise wait(why, f"commit the work, then {self.request.again}")
        else:
            raise decide(f"{item.id} has no lane", remedies.for_item("lane", item.id))

    def _has_landing_commit(self, item: Item, lane: Branch | None) -> bool:
        for merge in revisions.merges_into(self.repo, self.trunk.tip):
            if merge.subject == f"Land {item.branch}" and (lane is None or merge.merged == lane.tip):
                return True
        return False

    def _land(self, lane: Branch, merge_base: str) -> None:
        trunk = self.trunk
        self.listener.stage(f"checking {lane.name} and {trunk.name}")
        self.move.require_lane_at_rest(lane)
        self.move.require_trunk_ready()

        self.listener.stage(f"merging with {trunk.name}")
        with scratch_worktree(self.repo, self.move.settings, lane.tip) as scratch:
            if merge_base != trunk.tip:
                self.move.require_no_conflict(lane, scratch.merge(trunk.tip, f"Merge {trunk.name} into {lane.name}"))
            code = MergedCode(scratch, lane, trunk, merge_base)
            code.require_imports(self.request, self.listener)
            if lane.path:
                ignored_receipts.carry(Committed(self.repo, lane.tip), lane.path, scratch.path)
            self._require_evidence(scratch, lane, code)
            landed = scratch.commit_for_trunk(f"Land {lane.name}", trunk.tip, lane.tip)
            self.move.verify(landed, lane, trunk.tip)
            if not lane.path and not self.repo.is_bare:
                ignored_receipts.carry(scratch.committed, scratch.path, self.repo.root)
        self.move.move_to(landed)

    def _require_evidence(self, scratch: Scratch, lane: Branch, code: MergedCode) -> None:
        request = self.request
        work = lane_work(scratch.committed, lane, self.trunk, request)
        require_predecessors(work, lane, self.trunk, request)
        if request.command:
            renew_lane(work, scratch, lane, self.trunk.tip, request, self.listener)
            work = lane_work(scratch.committed, lane, self.trunk, request)

        self.listener.stage("verifying the merged tree")
        predecessors = waiting(work.item, {item.id: item for item in work.store.items})
        if predecessors:
            self.listener.stage(f"warning: {work.item.id} waits for {', '.join(predecessors)}, still open")
        require_evidence(work, request)
        if not request.command:
            code.require_tested(work, request, self.listener)
