"""`land`: the trunk moves only to a tree that verifies, on which the command was green, and whose lanes are proven.

`land TASK` is a queue of one. Each round merges the waiting lanes, and then lands or holds at least one of them.
With `--pr` the rounds move no branch, and their result is pushed at the end.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any, NamedTuple

from add_git.base import shell
from add_git.base.errors import Failure
from add_git.base.text import capped, count
from add_git.git.repository import Repository
from add_git.lanes.batch import Batch, Merged, Merger, scratch_worktree
from add_git.lanes.branches import Branch
from add_git.lanes.pull_request import Proposed, open_pull_request, push_branch
from add_git.lanes.queued import Held, Queued, gated_lanes, named_lane
from add_git.lanes.removal import carry_ignored_receipts
from add_git.lanes.request import Listener, Request, Stop, decide, require_ok, wait
from add_git.lanes.trials import Trial, Trials, count_green, mending_lanes
from add_git.lanes.trunk_move import Overtaken, TrunkMove, trunk_move
from add_git.prove.prove import prove_landing
from add_git.prove.proving import Runs
from add_git.suite.run import Run
from add_git.tasks.editor import Done
from add_git.verify import reports
from add_git.work import remedies
from add_git.work.remedies import TestCommand
from add_git.work.task import Task

_MAX_PUSHES_LOST = 5


class Landing(NamedTuple):
    trunk: str
    landed: list[str]
    proposed: Proposed
    held: list[Held]
    red_on_trunk: list[str]
    """The tests that failed without any lane."""
    flaky: list[str]
    runs: int
    failure: Failure | None
    """What stopped the whole queue. It is no lane's fault."""


def land(here: Repository, request: Request, listener: Listener) -> Landing:
    with trunk_move(here, request, listener) as move:
        queue = _Queue(move)
        try:
            queue.run()
        except Failure as failure:
            # What has landed must still be told.
            return queue.result(failure)
        finally:
            queue.trials.tidy()
        return queue.result(None)


class _Queue:
    def __init__(self, move: TrunkMove) -> None:
        self.move = move
        self.request = move.request
        self.listener = move.listener
        self.trials = Trials(move)
        self.landed_on = move.trunk.name
        self.waiting: list[Queued] = []
        self.landed: list[str] = []
        self.accepted: list[Sequence[Queued]] = []
        """For a pull request, the lanes that each round has let through."""
        self.proposed = Proposed()
        self.held: list[Held] = []
        self.red_on_trunk: list[str] = []

    def result(self, failure: Failure | None) -> Landing:
        flaky = sorted(self.trials.flaky)
        runs = self.trials.suite.runs
        return Landing(self.landed_on, self.landed, self.proposed, self.held, self.red_on_trunk, flaky, runs, failure)

    def run(self) -> None:
        if self.request.pr:
            self._propose()
        elif self.request.push:
            self._land_on_remote()
        else:
            self._fill()
            self._play_rounds()

    def _land_on_remote(self) -> None:
        move = self.move
        for _ in range(_MAX_PUSHES_LOST):
            move.fetch_trunk()
            try:
                self._start_from_both_trunks()
                self._fill()
                self._play_rounds()
                self._level_trunks()
            except Overtaken:
                self.listener.stage(f"another push reached {move.main.remote_name} first; merging and testing again")
                self.waiting = []
                self.held = []
            else:
                return
        raise wait(f"other pushes reached {move.main.remote_name} first, {_MAX_PUSHES_LOST} times", self.request.again)

    def _start_from_both_trunks(self) -> None:
        """The local trunk stays where it is until the push has gone through."""
        move = self.move
        local = move.trunk
        remote = move.main.remote
        move.require_nothing_forced_off(local)
        if not remote or not move.is_behind_remote:
            move.tip = local.tip
        elif move.repo.holds(remote, local.tip):
            move.tip = remote
        else:
            with scratch_worktree(move, remote) as scratch:
                left = scratch.merge(local.tip, f"Merge {local.name} into {move.main.remote_name}")
            if left:
                fix = f"pull on {local.name}, then {self.request.again}"
                raise decide(f"{local.name} conflicts with {move.main.remote_name}", fix, *left)
            move.tip = scratch.tip

    def _level_trunks(self) -> None:
        """Where no lane has moved them now, an earlier call may have moved only one of the two."""
        move = self.move
        is_refused = bool(self.request.task and self.held)
        if is_refused or move.trunk.tip == move.main.remote:
            return
        move.require_trunk_ready()
        if move.tip != move.main.remote:
            self._require_green_trunk()
            move.push(move.tip, if_declined=move.cure_by_proposing_trunk)
        if move.tip != move.trunk.tip:
            move.move_to(move.tip)

    def _require_green_trunk(self) -> None:
        move = self.move
        trunk = move.trunk.name
        if not self.request.command:
            if move.is_behind_remote:
                why = f"no run has seen {trunk} merged with {move.main.remote_name}"
                raise decide(why, self.request.with_command)
            return
        alone = self.trials.confirmed([])
        if alone.problem:
            self.red_on_trunk = sorted(alone.failed)
            fix = f"correct the command, or correct {trunk}, then {self.request.again}"
            raise decide(f"{trunk} was not pushed, since {alone.problem}", fix, self._where_it_ran)

    def _propose(self) -> None:
        move = self.move
        name = move.trunk.name
        start = move.fetch_trunk()
        if not start:
            push = shell.join(["git", "push", move.remote, name])
            raise decide(f"{move.remote} has no branch {name}", remedies.steps(push, self.request.again))
        if not move.repo.holds(start, move.trunk.tip):
            ahead = f"{name} has commits that {move.main.remote_name} lacks"
            self.listener.stage(f"warning: {ahead}; only those that a lane has too are proposed")
        move.tip = start
        self._fill()
        self._play_rounds()
        if len(self.accepted) > 1:
            # A lane of a later round may have made the PASS of an earlier one stale.
            self.waiting = list(chain(*self.accepted))
            self.accepted = []
            move.tip = start
            self._play_rounds()

        lanes = list(chain(*self.accepted))
        if lanes:
            pull = push_branch(move, lanes)
            self.proposed = Proposed([queued.task for queued in lanes], pull.head)
            self.proposed = self.proposed._replace(link=open_pull_request(move, pull))

    def _play_rounds(self) -> None:
        move = self.move
        while self.waiting:
            with scratch_worktree(move, move.tip) as scratch:
                self._play_round(Merger(move, scratch, self.held))

    def _fill(self) -> None:
        move = self.move
        if self.request.task:
            found = named_lane(move)
            if found.queued:
                move.require_trunk_ready()
        else:
            move.require_trunk_ready()
            found = gated_lanes(move)
        self.waiting += found.queued
        self.held += found.held
        for task, lane, trunk in found.landed:
            if task in self.landed:
                continue
            self.landed_on = trunk
            self._say_of(task, f"{trunk} has it already")
            self._finish(task, lane)
        for queued in found.queued:
            with self._held_on_failure(queued):
                move.require_lane_at_rest(queued.lane)

    def _play_round(self, merger: Merger) -> None:
        batch = merger.merge(self.waiting)
        lanes = batch.merged
        if not lanes or not self.request.command or not self.trials.confirmed(lanes).problem:
            self._land_first(len(lanes), batch, merger)
            return

        on_trunk = self.trials.confirmed([])
        self._require_report(self.trials.once(lanes), on_trunk)
        if on_trunk.problem:
            self._mend_trunk(on_trunk, batch, merger)
            return

        green = count_green(self.trials, lanes)
        with_culprit = self.trials.confirmed(lanes[: green + 1])
        if not with_culprit.problem:
            self._land_first(green + 1, batch, merger)
        elif self._land_first(green, batch, merger):
            self._blame(lanes[green], with_culprit)

    def _require_report(self, whole: Trial, on_trunk: Trial) -> None:
        """It is no lane's fault if the command never says which tests it ran."""
        if whole.run and whole.run.is_green and not whole.has_report and not on_trunk.has_report:
            why = f"the command reported no test, so {whole.problem}"
            with_report = self.request._replace(reports=["<report>"], command=()).with_command
            raise decide(why, f"give the test runner itself, such as pytest; or name a JUnit report: {with_report}")

    def _mend_trunk(self, on_trunk: Trial, batch: Batch, merger: Merger) -> None:
        """The trunk alone is red, and so is the whole batch."""
        with_all = self.trials.once(batch.merged)
        self.red_on_trunk = sorted(on_trunk.failed)
        self._land_first(0, batch, merger)
        first = batch.merged[:1]
        # A test that fails is the lane's own, if the trunk has none.
        if on_trunk.has_no_tests and self.trials.confirmed(first).failed:
            self._blame(first[0], self.trials.confirmed(first))
            return
        mending = mending_lanes(self.trials, merger, self.waiting)
        if mending:
            self._land(mending, merger)
            return
        trunk = self.move.trunk.name
        why = f"on {trunk} alone {on_trunk.problem}, and no lane was found to mend that"
        fix = f"correct the command, or correct {trunk}, there or in a lane, then {self.request.again}"
        not_landed = f"not landed: {', '.join(capped([queued.task for queued in self.waiting]))}"
        with_lanes = f"with all of them, {with_all.problem}"
        raise decide(why, fix, not_landed, with_lanes, self._where_it_ran)

    def _blame(self, culprit: Merged, trial: Trial) -> None:
        why = f"merged with {self.move.tip_name}, {trial.problem}"
        fix = self.move.cure_in_lane("make it pass", _finish_again(culprit))
        self._hold(culprit.queued, decide(why, fix, self._where_it_ran))

    @property
    def _where_it_ran(self) -> str:
        cure = "add it there, or name it in .worktreeinclude"
        return f"the command ran in {self.trials.folder}; if that only lacks an ignored file, {cure}"

    def _land_first(self, number: int, batch: Batch, merger: Merger) -> bool:
        """Land so many lanes of the batch, and hold those that could not be merged with them."""
        if number and not self._land(batch.merged[:number], merger):
            return False
        for held, position in batch.stopped:
            if position <= number:
                self._hold(held, held.failure)
        return True

    def _land(self, lanes: Sequence[Merged], merger: Merger) -> bool:
        """Move the trunk, unless one of these lanes is held after all: the others alone are no tested tree."""
        move = self.move
        scratch = merger.scratch
        green = Trial("")
        if self.request.command:
            green = self.trials.once(lanes)
        scratch.go_back(lanes[-1].commit)
        renewals = []
        if green.run:
            self._hold_flaky(lanes, green.run)
            renewals = self._renew(lanes, green, merger)
        if green.run and self._are_waiting(lanes):
            self._hold_unproven(lanes, green.run, scratch.tip)
        for merged in self._still_waiting(lanes):
            with self._held_on_failure(merged.queued):
                self._require_unmoved(merged)
        if not self._are_waiting(lanes):
            return False

        if self.request.push:
            move.push(scratch.tip, if_declined=self.request._replace(push=False, pr=True).again)
        has_own_receipts = any(merged.needs_receipt or not merged.queued.lane.path for merged in lanes)
        if has_own_receipts and not move.repo.is_bare:
            carry_ignored_receipts(scratch.committed, scratch.path, move.repo.root)
        if not self.request.command:
            self.listener.stage("with no command, nothing is proven: this rests on the lane's receipt")
        move.move_to(scratch.tip)
        self.trials.trunk_has_moved(green)
        for done in renewals:
            self.listener.verb_done(done)
        for merged in lanes:
            self.waiting.remove(merged.queued)
        if self.request.pr:
            self.accepted.append([merged.queued for merged in lanes])
            return True
        self.landed_on = move.trunk.name
        for merged in lanes:
            self._finish(merged.queued.task, merged.queued.lane)
        return True

    def _hold_flaky(self, lanes: Sequence[Merged], green: Run) -> None:
        reported = green.results.reported()
        for merged in lanes:
            own_tests = {test for name in merged.work.check_names for test in reported.matching(name)}
            flaky = sorted(own_tests & self.trials.flaky)
            if flaky:
                why = f"its own check is flaky: {', '.join(capped(flaky))} failed, and then passed on the same tree"
                fix = remedies.steps("in the lane, make it pass every time", _finish_again(merged), self.request.again)
                self._hold(merged.queued, decide(why, fix))

    def _renew(self, lanes: Sequence[Merged], green: Trial, merger: Merger) -> list[Done]:
        renewals = []
        for merged in self._still_waiting(lanes):
            if not merged.needs_receipt:
                continue
            before = merger.scratch.tip
            try:
                renewals += merger.renew(merged, green.observed[merged.queued.lane.name])
            except Failure as failure:
                self._hold(merged.queued, failure)
                merger.scratch.go_back(before)
        return renewals

    def _hold_unproven(self, lanes: Sequence[Merged], green: Run, renewed: str) -> None:
        tree = self.trials.check_out(lanes)
        with closing(Runs(tree, self.trials.suite, green, self.listener.stage)) as runs:
            for merged in lanes:
                commit = merged.commit
                # Only a task that is closed is proven, and a lane that was named may have been gated just now.
                if self.request.task:
                    commit = renewed
                with self._held_on_failure(merged.queued):
                    verdict = prove_landing(runs, merged.onto, commit, merged.queued.lane.name)
                    require_ok(verdict, self.listener, "its proof fails", self.request.again)

    def _require_unmoved(self, merged: Merged) -> None:
        """A commit that came during the run may be a correction, or a new verdict."""
        lane = merged.queued.lane
        path = merged.work.item.path
        if lane.has_moved():
            raise wait(f"{lane.name} has moved meanwhile", self.request.again)
        if path in lane.uncommitted().tracked:
            raise decide(
                f"{path} has changed in the lane meanwhile", f"commit or restore it, then {self.request.again}"
            )

    def _still_waiting(self, lanes: Sequence[Merged]) -> list[Merged]:
        return [merged for merged in lanes if merged.queued in self.waiting]

    def _are_waiting(self, lanes: Sequence[Merged]) -> bool:
        return len(self._still_waiting(lanes)) == len(lanes)

    @contextmanager
    def _held_on_failure(self, queued: Queued) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self._hold(queued, failure)

    def _hold(self, which: Queued | Held, failure: Failure) -> None:
        self.waiting = [queued for queued in self.waiting if queued.lane is not which.lane]
        self.held.append(Held(which.task, which.lane, failure))

    def _finish(self, task: str, lane: Branch | None) -> None:
        self.landed.append(task)
        if lane:
            for line in self.move.remove(lane, self.landed_on):
                self._say_of(task, line)

    def _say_of(self, task: str, line: str) -> None:
        if not self.request.task:
            line = f"{task}: {line}"
        self.listener.stage(line)


# The result, for people and for programs.


def warning_lines(landing: Landing) -> list[str]:
    lines = []
    if landing.red_on_trunk:
        lines.append(f"warning: {landing.trunk} alone failed {', '.join(capped(landing.red_on_trunk))}")
    if landing.flaky:
        lines.append(f"warning: flaky, since a second run passed: {', '.join(capped(landing.flaky))}")
    return lines


def queue_lines(landing: Landing) -> list[str]:
    lines = []
    for held in landing.held:
        lines.append(f"held {held.task}: {_reason(held)}")
        lines += [f"    {detail}" for detail in capped(held.failure.details)]
        if held.failure.fix:
            lines.append(f"  fix: {held.failure.fix}")
    tally = f"{len(landing.landed)} landed, {len(landing.held)} held, {count(landing.runs, 'run')} of the command"
    if landing.proposed.tasks:
        tally = f"{len(landing.proposed.tasks)} proposed, {tally}"
    return [*lines, tally]


def proposal_lines(landing: Landing) -> list[str]:
    tasks, branch, link = landing.proposed
    if not tasks:
        return []
    lines = [f"pushed {branch}, with {', '.join(capped(tasks))}"]
    if link:
        lines.append(f"pull request: {link}")
    return [*lines, "once it is merged: git fetch, then add-git lane --prune"]


def facts(landing: Landing) -> dict[str, Any]:
    return {
        "landed": landing.landed,
        "proposed": list(landing.proposed.tasks),
        "branch": landing.proposed.branch or None,
        "pull_request": landing.proposed.link or None,
        "held": [_held_keys(held) for held in landing.held],
        "trunk": landing.trunk,
        "red_on_trunk": landing.red_on_trunk,
        "flaky": landing.flaky,
        "runs": landing.runs,
    }


def _held_keys(held: Held) -> dict[str, Any]:
    failure = held.failure
    findings = []
    if isinstance(failure, Stop):
        findings = [reports.finding_keys(finding) for finding in failure.findings]
    keys = {"task": held.task, "reason": _reason(held), "fix": failure.fix}
    return {**keys, "details": failure.details, "findings": findings}


def _reason(held: Held) -> str:
    if isinstance(held.failure, Stop):
        return held.failure.why
    return held.failure.message


def _finish_again(merged: Merged) -> str:
    state = merged.work.receipt_state
    if state:
        return Task(state.view, state.task).renew_cure()
    return TestCommand().after(remedies.for_item("finish", merged.queued.task))
