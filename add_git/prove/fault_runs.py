"""Running the tests on each fault of a change, and seeing whether one notices. It needs no bundle."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from add_git.base import progress
from add_git.base.errors import Failure
from add_git.base.text import capped, count
from add_git.prove.faults import (
    FAULT_UNNOTICED,
    NOTICED,
    UNNOTICED,
    UNTRIED,
    UNVIABLE,
    Bounds,
    ChangedLines,
    FaultReport,
    Outcome,
    files_of_tried_faults,
    most_telling_first,
    unloadable,
    with_faults,
)
from add_git.source import import_graph, reach
from add_git.source.faults import EMPTIED, Fault
from add_git.source.finder import TestFinder, may_hold_tests
from add_git.suite.process import NO_LIMITS, Usage, limits_from
from add_git.suite.run import Run, Suite
from add_git.suite.scratch_copy import Copies, Trial

_HANG = "a hang"
_THE_COMMAND = "the command"


class _Tests:
    """Some of the tests, and what they need in order to be trusted."""

    def __init__(self, trial: Trial, passing: set[str], jobs: int) -> None:
        self.trial = trial
        self.passing = passing
        """Their ids. It is empty if the command reports no tests."""
        self.jobs = jobs
        self.is_trusted = False
        """They have passed on unbroken code in the copies, so a failure of theirs shows something."""
        self.exit_with_0 = True
        """On unbroken code. A threshold on coverage, for one, fails any selection."""

    def trust(self, trial: Trial, jobs: int) -> None:
        self.trial = trial
        self.jobs = jobs
        self.is_trusted = True


class FaultRuns:
    """Each fault meets the likeliest tests first. Only one that they miss meets all the tests that reach the change.

    Once the time is up no run starts, whether on a fault or on unbroken code. What that leaves open stays untried.
    """

    def __init__(
        self,
        change: ChangedLines,
        suite: Suite,
        green: Run,
        every_file: Sequence[str] | None,
        copies: Copies,
        bounds: Bounds,
        say: Callable[[str], None],
    ) -> None:
        """`green` is the run in the user's worktree, in which `{tests}` stood for `every_file`."""
        self._every_file = every_file
        self._change = change
        self._suite = suite
        self._green = green
        self._copies = copies
        self._bounds = bounds
        self._say = say
        self._passing = green.results.passed
        self._outcomes = dict.fromkeys(change.faults[bounds.shard - 1 :: bounds.shards], Outcome(UNTRIED))
        self._of_other_shards = len(change.faults) - len(self._outcomes)
        self._chosen = most_telling_first(list(self._outcomes))[: bounds.max_faults]
        self._unloaded: set[str] = set()
        self._settled = 0
        self._rebuilds = 0
        self._start = time.monotonic()

    def take_as_known(self, outcomes: Mapping[Fault, Outcome]) -> None:
        self._outcomes.update(outcomes)
        self._chosen = [fault for fault in self._chosen if fault not in outcomes]

    def report(self, blocking: Collection[str]) -> FaultReport:
        """`blocking` has the codes that would fail the proof. With any, more runs are spent on being sure."""
        if self._chosen and not self._is_out_of_time:
            self._say(f"trying {count(len(self._chosen), 'fault')}")
            progress.tell("trying faults", 0, len(self._chosen))
            try:
                self._try_all(blocking)
            finally:
                progress.tell("trying faults", len(self._chosen), len(self._chosen))
        why = "--max-runs"
        if self._is_out_of_time:
            why = "--max-time"
        report = self._change.report(self._outcomes, self._unloaded, f"beyond {why}")
        return report._replace(left_to_others=self._of_other_shards, is_by_exit_code=not self._passing)

    def _try_all(self, blocking: Collection[str]) -> None:
        every_fault = FAULT_UNNOTICED in blocking
        waiting = self._chosen
        reaching = self._all_tests()
        # The import graph can miss a test, such as one that starts the code as a program. That must not block.
        if not blocking:
            reaching = self._reaching_tests(reaching)
        likely = self._likely_tests(reaching)
        if likely and self._can_trust(likely):
            waiting = self._try(waiting, likely, is_last=False)
        else:
            # The first run in a copy may have to build everything, so it cannot be one with a limit.
            self._require_trust(reaching)

        waiting = self._without_unloaded(waiting, reaching)
        self._try([fault for fault in waiting if fault.kind == EMPTIED], reaching, is_last=True)
        in_lines = [fault for fault in waiting if fault.kind != EMPTIED]
        if not every_fault:
            in_lines = self._without_untested(in_lines)
        self._try(in_lines, reaching, is_last=True)
        if blocking:
            self._confirm([fault for fault in self._outcomes if every_fault or fault.kind == EMPTIED], reaching)

    def _confirm(self, faults: list[Fault], tests: _Tests) -> None:
        """A test may fail by chance, or on what an earlier fault left behind. So it must pass, and then fail again."""
        noticed = [fault for fault in faults if self._outcomes[fault].by not in (None, _HANG)]
        if not noticed:
            return
        names = {self._outcomes[fault].by for fault in noticed}
        noticing = {test for test in self._passing if test in names}
        again = _Tests(tests.trial._replace(only=sorted(noticing)), noticing, tests.jobs)
        self._outcomes.update(dict.fromkeys(noticed, Outcome(UNTRIED)))
        self._settled -= len(noticed)
        if self._can_trust(again):
            noticed = self._try(noticed, again, is_last=False)
        else:
            self._require_trust(tests)
        self._try(noticed, tests, is_last=True)

    def _without_unloaded(self, faults: list[Fault], tests: _Tests) -> list[Fault]:
        """Where a file's first fault goes unnoticed, one run shows whether any test loads the file at all."""
        loaded = files_of_tried_faults(self._outcomes)
        first_faults: dict[str, Fault] = {}
        for fault in sorted(faults, key=lambda fault: fault.kind != EMPTIED):
            if fault.path not in loaded:
                first_faults.setdefault(fault.path, fault)
        self._try(list(first_faults.values()), tests, is_last=True)
        self._find_unloaded([each for each in first_faults.values() if self._outcomes[each].name == UNNOTICED], tests)

        others = [fault for fault in faults if fault != first_faults.get(fault.path)]
        for fault in others:
            if fault.path in self._unloaded:
                self._settle(fault, Outcome(UNNOTICED))
        return [fault for fault in others if fault.path not in self._unloaded]

    def _find_unloaded(self, unnoticed: list[Fault], tests: _Tests) -> None:
        waiting = deque(unnoticed)
        paths = (fault.path for fault in self._while_there_is_time(waiting))
        trials = ((path, tests.trial._replace(files=unloadable(self._change.files, [path]))) for path in paths)
        for path, run in self._copies.run_all(trials, tests.jobs):
            if self._outcome(run, tests).name == UNNOTICED:
                self._unloaded.add(path)
        # No time was left for these. Only an emptied function is told as untested either way.
        self._outcomes.update({fault: Outcome(UNTRIED) for fault in waiting if fault.kind != EMPTIED})

    def _without_untested(self, faults: list[Fault]) -> list[Fault]:
        """Where no test notices that a function was emptied, a smaller fault in it would say nothing new."""
        emptied = [fault for fault in self._outcomes if fault.kind == EMPTIED]
        untested = {fault.function_place for fault in emptied if self._outcomes[fault].name == UNNOTICED}
        for fault in faults:
            if fault.function_place in untested:
                del self._outcomes[fault]
                self._settled += 1
        return [fault for fault in faults if fault in self._outcomes]

    def _try(self, faults: list[Fault], tests: _Tests, *, is_last: bool) -> list[Fault]:
        """Returns those that these tests did not notice. Unless the tests are the last, those stay untried."""
        missed = set()
        waiting = deque(faults)
        while waiting and not self._is_out_of_time:
            for fault, outcome in self._outcomes_of(waiting, tests):
                if outcome.name == UNNOTICED:
                    missed.add(fault)
                if outcome.name != UNNOTICED or is_last:
                    self._settle(fault, outcome)
        return [fault for fault in faults if fault in missed]

    def _outcomes_of(self, waiting: deque[Fault], tests: _Tests) -> Iterator[tuple[Fault, Outcome]]:
        """Takes faults from `waiting`, and puts back those whose runs turn out to show nothing."""
        doubtful: dict[Fault, Run] = {}

        def trials() -> Iterator[tuple[Fault, Trial]]:
            for fault in self._while_there_is_time(waiting):
                yield fault, tests.trial._replace(files=with_faults(self._change.files, [fault]))
                # Tests that are not trusted yet are checked at their first failure, while there is time for that.
                if doubtful and not tests.is_trusted:
                    return

        for fault, run in self._copies.run_all(trials(), tests.jobs):
            outcome = self._outcome(run, tests)
            if outcome.name == UNNOTICED or (tests.is_trusted and not run.exceeded):
                yield fault, outcome
            else:
                doubtful[fault] = run

        if doubtful and self._are_due_to_the_faults(doubtful, tests):
            yield from ((fault, self._outcome(run, tests)) for fault, run in doubtful.items())
        else:
            waiting.extendleft(reversed(doubtful))

    def _outcome(self, run: Run, tests: _Tests) -> Outcome:
        if run.was_interrupted:
            raise KeyboardInterrupt
        if run.exceeded:
            return Outcome(NOTICED, _HANG)
        # A runner may run more tests than it was given, and stop at a failure among those.
        failed = sorted(run.results.failed & self._passing)
        if failed:
            return Outcome(NOTICED, failed[0])
        if not tests.passing and run.exit:
            return Outcome(NOTICED, _THE_COMMAND)
        if all(test in run.results.tests for test in tests.passing) and not run.results.did_not_load:
            if run.exit and tests.exit_with_0:
                return Outcome(NOTICED, _THE_COMMAND)
            return Outcome(UNNOTICED)
        return Outcome(UNVIABLE)

    def _settle(self, fault: Fault, outcome: Outcome) -> None:
        self._outcomes[fault] = outcome
        self._settled += 1
        progress.tell("trying faults", self._settled, len(self._chosen))

    def _while_there_is_time(self, waiting: deque[Fault]) -> Iterator[Fault]:
        while waiting and not self._is_out_of_time:
            yield waiting.popleft()

    @property
    def _is_out_of_time(self) -> bool:
        most = self._bounds.max_seconds
        return most is not None and time.monotonic() - self._start > most

    # Runs on unbroken code.

    def _are_due_to_the_faults(self, failed: Mapping[Fault, Run], tests: _Tests) -> bool:
        """If not, the tests are given higher limits or another way to run, and the faults must meet them again."""
        hung = [fault for fault, run in failed.items() if run.exceeded]
        if hung and not self._is_quick_unbroken(hung[0].path, tests):
            return False
        if tests.is_trusted or self._pass_unbroken(tests, tests.jobs):
            return True
        self._find_a_way_to_pass(tests)
        return False

    def _is_quick_unbroken(self, path: str, tests: _Tests) -> bool:
        """A slow machine or a rebuild is no hang. If unbroken code that is rebuilt just now is slow, limits rise."""
        if self._is_out_of_time:
            return False
        # Some build caches go by a file's content, so each rebuild needs another.
        self._rebuilds += 1
        file = self._change.files[path]
        rebuilt = {path: file._replace(text=file.text + "\n" * self._rebuilds)}
        usage = self._copies.run(tests.trial._replace(files=rebuilt, limits=NO_LIMITS)).usage
        limits = tests.trial.limits
        if 2 * usage.seconds < limits.seconds and usage.memory < limits.memory:
            return True
        tests.trial = tests.trial._replace(limits=self._limits([usage]))
        return False

    def _can_trust(self, tests: _Tests) -> bool:
        return self._pass_unbroken(tests, tests.jobs) or self._pass_one_at_a_time(tests)

    def _require_trust(self, tests: _Tests) -> None:
        if not self._pass_unbroken(tests, tests.jobs):
            self._find_a_way_to_pass(tests)

    def _pass_unbroken(self, tests: _Tests, jobs: int) -> bool:
        """In so many copies at once. If they do, they are trusted, and run that way from now on."""
        if self._is_out_of_time:
            return False
        runs = self._copies.run_in_each(tests.trial._replace(limits=NO_LIMITS), jobs)
        tests.exit_with_0 = not any(run.exit for run in runs)
        if any(self._outcome(run, tests).name != UNNOTICED for run in runs):
            return False
        tests.trust(tests.trial._replace(limits=self._limits([run.usage for run in runs])), jobs)
        return True

    def _pass_one_at_a_time(self, tests: _Tests) -> bool:
        if tests.jobs == 1 or not self._pass_unbroken(tests, 1):
            return False
        self._say("the tests do not pass side by side, so they run one at a time")
        return True

    def _find_a_way_to_pass(self, tests: _Tests) -> None:
        """They take turns. Or else the whole suite stands in for them, and those that fail in a copy are left out."""
        if self._pass_one_at_a_time(tests) or self._is_out_of_time:
            return
        whole_suite = Trial({}, NO_LIMITS, self._every_file)
        run = self._copies.run(whole_suite)
        failing = self._passing - run.results.passed
        if failing >= tests.passing:
            why = f"the tests pass here, but not in the scratch copy {self._copies.root}"
            raise Failure(why, self._copies.advice, *run.notes)
        if failing:
            names = ", ".join(capped(sorted(failing)))
            self._change.notes.append(f"these tests fail in the scratch copy, and so were left out: {names}")
        self._passing -= failing
        tests.passing -= failing
        tests.exit_with_0 = not run.exit
        tests.trust(whole_suite._replace(limits=self._limits([run.usage])), jobs=1)

    def _limits(self, usages: Sequence[Usage]) -> Usage:
        return limits_from(usages, self._green.usage)

    # Choosing the tests.

    def _all_tests(self) -> _Tests:
        trial = Trial({}, self._limits([self._green.usage]), self._every_file, first_failure=True)
        return _Tests(trial, set(self._passing), min(self._bounds.jobs, len(self._chosen)))

    def _reaching_tests(self, tests: _Tests) -> _Tests:
        """Those in the files that the import graph says reach the change, and those whose file is not known."""
        if not self._suite.can_select:
            return tests
        selection = reach.select(import_graph.build(self._change.tip), {fault.path for fault in self._chosen})
        others = set(selection.every_test).difference(selection.to_run())
        files = self._green.results.files
        chosen = {test for test in self._passing if files.get(test) not in others}
        if chosen and chosen != set(self._green.results.tests):
            return _Tests(tests.trial._replace(only=sorted(chosen)), chosen, tests.jobs)
        return tests

    def _likely_tests(self, reaching: _Tests) -> _Tests | None:
        """Those that the change wrote or edited, and those that call a changed function by name."""
        if not self._suite.can_select:
            return None
        change = self._change
        finder = TestFinder(change.tip, [*filter(may_hold_tests, change.tip.files("")), *change.tests, *change.files])
        found = list(change.written_tests(finder))

        names = {name for fault in self._chosen for name in fault.function.split(".") if name}
        files = sorted({path for name in names for path in finder.files_mentioning(name)})
        found += [each for each in finder.tests_in(files) if names & each.test.outside_calls]

        reported = self._green.results.reported()
        ids = [test for each in found for test in reported.matching(each.id) if test in reaching.passing]
        likely = list(dict.fromkeys(ids))
        saves_time = 0 < 2 * len(likely) <= len(reaching.passing)
        if not saves_time:
            return None
        return _Tests(reaching.trial._replace(only=likely), set(likely), reaching.jobs)
