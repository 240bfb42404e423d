"""`land`: the trunk moves once, last, and only to a tree that was verified and tested."""

import os
from functools import cached_property

from add_git import disk, shell
from add_git.commands.landed import Landings
from add_git.commands.result import Done
from add_git.compile.save import refresh_ignored_graphs
from add_git.git import landing, revisions, worktrees
from add_git.git.checkout_move import undo_unfinished_move
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.judge import profiles
from add_git.judge.verification import Verification
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import Branch, landing_lock, lanes, local_trunk, main_worktree, work_in
from add_git.lanes.lane_work import lane_work, require_evidence, require_predecessors
from add_git.lanes.merged_code import MergedCode
from add_git.lanes.removal import LaneStays, remove_lane
from add_git.lanes.renewal import renew_lane
from add_git.lanes.request import Listener, Request, decide, wait
from add_git.lanes.scratch import Scratch, scratch_worktree
from add_git.load.change import Range
from add_git.work import remedies, resolver
from add_git.work.active import Activity
from add_git.work.all_stores import every_store
from add_git.work.order import waiting
from add_git.work.store import DONE, Item, Store


def land(here: Repository, request: Request, listener: Listener) -> Done:
    # The current folder may be the lane, which is about to go.
    if request.plan:
        request = request._replace(plan=os.path.realpath(request.plan))
    with disk.lock(landing_lock(here), lambda: listener.stage("waiting for another landing")):
        return _Landing(here, request, listener).run()


class _Landing:
    def __init__(self, here: Repository, request: Request, listener: Listener) -> None:
        self.checkouts = worktrees.listed(here)
        self.repo = main_worktree(here, self.checkouts)
        self.settings = landing.read_settings(self.repo)
        self.request = request
        self.listener = listener
        self.main, trunk_tip = local_trunk(self.repo, request.plan)
        self.trunk = Branch(self.repo, self.main.name, trunk_tip, self.checkouts)

    def run(self) -> Done:
        stores = every_store(Committed(self.repo, self.trunk.tip), self.request.plan, required=False)
        if not stores:
            stores = every_store(WorkingTree(self.repo), self.request.plan)
        lane = self._find_lane(stores)
        landed_on = lane and self._landed_on(stores, lane)
        if landed_on:
            self.listener.stage(f"{landed_on} has it already")
        else:
            self._land_or_require_landed(stores, lane)
            landed_on = self.trunk.name
        if self.request.push and landed_on == self.trunk.name:
            self._push()
        if lane:
            self._remove(lane, landed_on)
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
        if not may_be_done and not self._is_behind_remote:
            return ""
        landings = Landings(self.repo, self.main, [lane.tip], self.request.plan)
        if not may_be_done and not landings.is_done(lane.name):
            return ""
        return landings.landed_on(lane.name, lane.tip)

    @cached_property
    def _is_behind_remote(self) -> bool:
        return self.main.remote is not None and not self.repo.holds(self.trunk.tip, self.main.remote)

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
        for name, lane in lanes(self.repo, stores, self.checkouts).items():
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
        for branch in (lane, trunk):
            if branch.path:
                undo_unfinished_move(branch.checkout, self.settings)
        self._require_at_rest(lane, work_in(lane.uncommitted()))
        self._require_at_rest(trunk, trunk.uncommitted().tracked)
        self._require_trunk_up_to_date()

        self.listener.stage(f"merging with {trunk.name}")
        with scratch_worktree(self.repo, self.settings, lane.tip) as scratch:
            if merge_base != trunk.tip:
                self._merge(scratch, lane)
            code = MergedCode(scratch, lane, trunk, merge_base)
            code.require_imports(self.request, self.listener)
            if lane.path:
                ignored_receipts.carry(Committed(self.repo, lane.tip), lane.path, scratch.path)
            self._require_evidence(scratch, lane, code)
            landed = scratch.commit_for_trunk(f"Land {lane.name}", trunk.tip, lane.tip)
            self._verify(landed, lane)
            if not lane.path and not self.repo.is_bare:
                ignored_receipts.carry(scratch.committed, scratch.path, self.repo.root)

        self.listener.stage(f"moving {trunk.name}")
        trunk.fast_forward(landed, self.settings, self.request.again)
        if trunk.path:
            refresh_ignored_graphs(trunk.checkout)

    def _require_at_rest(self, branch: Branch, uncommitted: list[str]) -> None:
        again = self.request.again
        if branch.path and worktrees.is_busy(branch.path):
            raise wait(f"{branch.name} is in the middle of a rebase or a merge", f"finish it, then {again}")
        if uncommitted:
            why = f"{branch.name} has uncommitted work in {branch.path}"
            raise decide(why, f"commit or stash it, then {again}", *uncommitted)

    def _require_trunk_up_to_date(self) -> None:
        trunk = self.trunk
        if self._is_behind_remote:
            why = f"{trunk.name} is behind {self.main.remote_name}"
            raise wait(why, f"pull on {trunk.name}, then {self.request.again}")

    def _merge(self, scratch: Scratch, lane: Branch) -> None:
        trunk = self.trunk
        left = scratch.merge(trunk.tip, f"Merge {trunk.name} into {lane.name}")
        if left:
            merge = shell.join(["git", "merge", trunk.name])
            fix = f"in the lane, {merge}, then settle it and commit, then {self.request.again}"
            places = [f"{path}: {why}" for path, why in left.items()]
            raise decide(f"{lane.name} conflicts with {trunk.name}", fix, *places)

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

    def _verify(self, landed: str, lane: Branch) -> None:
        commit_range = Range(self.trunk.name, self.trunk.tip, self.trunk.tip, self.main.remote)
        commit_range = commit_range._replace(target_ref=self.trunk.name)
        activity = Activity(lane.name, here=False, plan=self.request.plan)
        verification = Verification(Committed(self.repo, landed), commit_range, activity, on_trunk=True)
        verdict = verification.verdict(profiles.LAND)
        self.listener.verified(verdict)
        if not verdict.ok:
            raise decide("the merged tree does not verify", f"fix that in the lane, then {self.request.again}")

    def _push(self) -> None:
        name = self.trunk.name
        remote = self.main.remote_name.removesuffix(f"/{name}") or "origin"
        self.listener.stage(f"pushing {name} to {remote}")
        try:
            landing.push(self.repo, remote, name)
        except GitFailed as error:
            fix = f"pull on {name}, then {self.request.with_options('--push')}"
            raise wait("it has landed here, but the push was refused", fix, *error.details) from None

    def _remove(self, lane: Branch, landed_on: str) -> None:
        try:
            notes = remove_lane(self.repo, lane, self.trunk)
        except LaneStays as reason:
            self.listener.stage(f"landed; the lane stays, since {reason}")
            return
        for line in [*notes, f"landed on {landed_on}"]:
            self.listener.stage(line)
