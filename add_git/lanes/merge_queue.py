"""`land --all`: every gated lane, with one run of the command, and a search for the culprit if that is red."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git import shell
from add_git.commands.landed import Landings
from add_git.commands.result import Done
from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.lanes import ignored_receipts, queue_blame
from add_git.lanes.branches import Branch, lanes
from add_git.lanes.queue_batch import Batch, Merged
from add_git.lanes.queue_blame import Split
from add_git.lanes.queue_order import Queued, gated_item, in_order
from add_git.lanes.queue_runs import Run, Runs
from add_git.lanes.request import Listener, Request, Stop, decide, wait
from add_git.lanes.scratch import Scratch, scratch_worktree
from add_git.lanes.trunk_move import TrunkMove, trunk_move
from add_git.text import capped
from add_git.work import remedies, resolver
from add_git.work.floor import floor
from add_git.work.store import DONE, Item


class Held(NamedTuple):
    item: Item
    failure: Failure


class QueueResult(NamedTuple):
    trunk: str
    landed: list[str]
    held: list[Held]
    red_on_trunk: list[str]
    """The tests that failed without any lane."""
    runs: int
    failure: Failure | None
    """What stopped the whole queue. It is no lane's fault."""


def land_all(here: Repository, request: Request, listener: Listener) -> QueueResult:
    with trunk_move(here, request, listener) as move:
        queue = _Queue(move)
        try:
            queue.run()
        except Failure as failure:
            # What has landed must still be told.
            return queue.result(failure)
        return queue.result(None)


class _Queue:
    def __init__(self, move: TrunkMove) -> None:
        self.move = move
        self.request = move.request
        self.listener = move.listener
        self.runs = Runs(move)
        self.waiting: list[Queued] = []
        self.landed: list[str] = []
        self.held: list[Held] = []
        self.red_on_trunk: set[str] = set()

    def result(self, failure: Failure | None) -> QueueResult:
        red = sorted(self.red_on_trunk)
        return QueueResult(self.move.trunk.name, self.landed, self.held, red, self.runs.count, failure)

    def run(self) -> None:
        move = self.move
        move.require_trunk_ready()
        self.waiting = in_order(move.repo, self._gated_lanes())
        for queued in list(self.waiting):
            try:
                move.require_lane_at_rest(queued.lane)
            except Failure as failure:
                self._hold(queued, failure)
        while self.waiting:
            with scratch_worktree(move.repo, move.settings, move.trunk.tip, for_trunk=True) as scratch:
                self._land_some(scratch)
        if self.request.push:
            move.push(self.request.again)

    def _gated_lanes(self) -> list[Queued]:
        """Those that have landed are removed on the way, since a kill may have come just after the trunk moved."""
        move = self.move
        stores = move.stores()
        found = lanes(move.repo, stores, move.checkouts).values()
        landings = Landings(move.repo, move.main, {lane.tip for lane in found}, self.request.plan)
        gated = []
        not_done = []
        for lane in found:
            on_trunk = resolver.items_of_branch(stores, lane.name)
            done = [each for each in on_trunk if each.item.state == DONE]
            if done and landings.landed_on(lane.name, lane.tip):
                self._finish(lane, done[0].item)
                continue
            # A ticket that the trunk has as done says nothing of what its branch has gained since.
            has_no_verdict = bool(done) and not done[0].store.has_receipts
            item = None
            if landings.own_commits(lane.tip) and not has_no_verdict:
                try:
                    item = gated_item(move.repo, lane.name, lane.tip, self.request.plan)
                except Failure as failure:
                    self._hold_unreadable(lane, [each.item for each in on_trunk], failure)
                    continue
            if item is None:
                not_done.append(lane.name)
            elif not landings.landed_on(lane.name, lane.tip):
                gated.append(Queued(lane, item))
        if not_done:
            self.listener.stage(f"not done, and so not queued: {', '.join(capped(not_done))}")
        return gated

    def _hold_unreadable(self, lane: Branch, on_trunk: Sequence[Item], failure: Failure) -> None:
        """Its work may well be done, so the queue must not pass over it and report success."""
        if on_trunk:
            self.held.append(Held(on_trunk[0], failure))
        else:
            self.listener.stage(f"warning: {lane.name} cannot be read: {failure.message}")

    def _hold(self, queued: Queued, failure: Failure) -> None:
        self.waiting.remove(queued)
        self.held.append(Held(queued.item, failure))

    def _finish(self, lane: Branch, item: Item) -> None:
        self.landed.append(item.id)
        for line in self.move.remove(lane, self.move.trunk.name):
            self.listener.stage(f"{item.id}: {line}")

    def _land_some(self, scratch: Scratch) -> None:
        """Each call lands or holds at least one lane."""
        batch = Batch(self.move, scratch)
        batch.merge(self.waiting, [held.item for held in self.held])
        split = self._split(batch.merged)
        good = batch.merged[: split.good]
        if good and not self._land(batch, scratch, good, split.run):
            return
        for stopped in batch.stopped:
            if stopped.position <= split.good:
                self._hold(stopped.queued, stopped.failure)
        if split.objection:
            culprit = batch.merged[split.good]
            self._hold(culprit.queued, self._blame(culprit, split.objection))

    def _split(self, batch: Sequence[Merged]) -> Split:
        if not batch:
            return Split(0, Run())
        whole = self.runs.of_batch(batch)
        if whole.is_green:
            return Split(len(batch), whole)
        return queue_blame.split(batch, whole, self._run_on_trunk(), self.runs.of_batch)

    def _run_on_trunk(self) -> Run:
        trunk = self.move.trunk.name
        run = self.runs.of_trunk()
        if not run.is_green and not queue_blame.names_its_failures(run):
            why = f"on {trunk} alone {queue_blame.what_went_wrong(run)}, and no report shows which tests still pass"
            fix = f"correct {trunk} or the command, or install what it lacks in {self.runs.worktree.path}"
            raise decide(why, f"{fix}, then {self.request.again}")
        if run.unreached:
            why = f"on {trunk} alone the command stops at a failure, which could hide one that a lane brings"
            fix = f"correct {trunk}, or have the command run every test, as with pytest --maxfail=0"
            raise decide(why, f"{fix}, then {self.request.again}", *capped(run.unreached))
        self.red_on_trunk |= run.results.failed
        return run

    def _blame(self, culprit: Merged, objection: str) -> Stop:
        trunk = self.move.trunk.name
        steps = [f"in the lane, {shell.join(['git', 'merge', trunk])}", "make it pass"]
        state = culprit.work.receipt_state
        if state:
            steps.append(remedies.renew(state.task, floor(state.view, state.task)))
        fix = remedies.steps(*steps, "commit", self.request.again)
        place = f"the command ran in {self.runs.worktree.path}; if that only lacks something, add it there"
        return decide(f"merged with {trunk}, {objection}", fix, place)

    def _land(self, batch: Batch, scratch: Scratch, good: Sequence[Merged], run: Run) -> bool:
        """Move the trunk, unless one of these lanes turns out not to be ready: the rest are no tested tree."""
        move = self.move
        scratch.go_back(good[-1].commit)
        renewals = []
        for merged in good:
            before = scratch.tip
            try:
                self._require_unmoved(merged.queued)
                renewals += self._renew_if_stale(batch, merged, run)
            except Failure as failure:
                self._hold(merged.queued, failure)
                scratch.go_back(before)
        if any(merged.queued not in self.waiting for merged in good):
            return False

        has_own_receipts = any(merged.needs_receipt or not merged.queued.lane.path for merged in good)
        if has_own_receipts and not move.repo.is_bare:
            ignored_receipts.carry(scratch.committed, scratch.path, move.repo.root)
        move.move_to(scratch.tip)
        for done in renewals:
            self.listener.verb_done(done)
        for merged in good:
            self.waiting.remove(merged.queued)
            self._finish(merged.queued.lane, merged.queued.item)
        return True

    def _require_unmoved(self, queued: Queued) -> None:
        """A commit that came during the run may be a correction, or a new verdict."""
        if queued.lane.has_moved():
            raise wait(f"{queued.lane.name} has moved meanwhile", self.request.again)
        if queued.item.path in queued.lane.uncommitted().tracked:
            why = f"{queued.item.path} has changed in the lane meanwhile"
            raise decide(why, f"commit or restore it, then {self.request.again}")

    def _renew_if_stale(self, batch: Batch, merged: Merged, run: Run) -> list[Done]:
        if not merged.needs_receipt:
            return []
        if not run.is_green:
            alone = self.request._replace(task=merged.queued.item.id).without_options
            why = f"it needs a new receipt, and the command is red on {self.move.trunk.name} itself"
            raise wait(why, f"{alone} -- <a command that runs its checks>")
        return batch.renew(merged, run.observed[merged.queued.lane.name])
