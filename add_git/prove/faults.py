"""Putting a fault into each changed function and statement, and seeing whether a test notices. It needs no bundle."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from add_git.base import progress
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import capped, count, decode, encode
from add_git.git.checkout_files import File, checked_out
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.source import import_graph, reach
from add_git.source.faults import EMPTIED, Fault, can_have_faults, faults_of
from add_git.source.file_kinds import is_beside_the_product, is_source_file
from add_git.source.finder import FoundTest, TestFinder, may_hold_tests, test_side
from add_git.source.reader import Asserts
from add_git.suite.process import NO_LIMITS, Usage, limits_from
from add_git.suite.run import Run, Suite
from add_git.suite.scratch_copy import Copies, Trial

_Key = TypeVar("_Key")

NOTICED, UNNOTICED, UNVIABLE, UNTRIED = "noticed", "unnoticed", "unviable", "untried"
FAULT_UNNOTICED, CODE_UNTESTED = "fault_unnoticed", "code_untested"

# No language in which faults are made can load a file that holds only this.
UNLOADABLE = ")(\n"
_MOST_JOBS = 4
_HANG = "a hang"
_THE_COMMAND = "the command"
# A comment in the first ten lines.
_GENERATED = re.compile(rb"(?:.*\n){0,9}?(?:\xef\xbb\xbf)?[ \t]*(?:#|//|/?\*).*(?:DO NOT EDIT|@generated)")


class Bounds(NamedTuple):
    max_faults: int | None = None
    max_seconds: float | None = None
    shard: int = 1
    shards: int = 1
    jobs: int = 1


def default_jobs() -> int:
    """Each copy costs a build, and many runners use several cores themselves."""
    return min(os.cpu_count() or 1, _MOST_JOBS)


class Outcome(NamedTuple):
    name: str
    by: str | None = None
    """The test that noticed."""


class FaultReport(NamedTuple):
    outcomes: dict[Fault, Outcome]
    unloaded: set[str]
    """The changed files that no test loads."""
    lines_without_fault: int
    files_without_fault: int
    """Those that cannot be parsed, or are in a language that has no faults."""
    exempt: list[str]
    """The places where the change says `add-git: no fault`."""
    notes: list[str]
    why_untried: str
    left_to_others: int = 0
    """The faults of other shards and other CI jobs."""
    is_by_exit_code: bool = False
    """The command reports no tests, so a compiler or a linter may be what noticed."""

    def those(self, outcome: str) -> list[Fault]:
        return [fault for fault, each in self.outcomes.items() if each.name == outcome]


class ChangedLines:
    """The faults that a change's code can be given."""

    def __init__(self, base: Snapshot, tip: WorkingTree, changed: Collection[str]) -> None:
        self.base = base
        self.tip = tip
        present = {path for path in changed if tip.entry(path)}
        self.tests = test_side(tip, present)
        self.files: dict[str, File] = {}
        self.faults: list[Fault] = []
        self.code_lines: set[tuple[str, int]] = set()
        self.syntax: dict[str, Mapping[int, str]] = {}
        self.exempt: list[str] = []
        self.notes: list[str] = []
        code = sorted(filter(is_source_file, present - self.tests))
        beside = list(filter(is_beside_the_product, code))
        if beside:
            self.notes.append(f"build scripts, build output and examples get no fault: {', '.join(capped(beside))}")
        code = [path for path in code if path not in beside]
        generated = _generated_files(base, tip, code, changed)
        if generated:
            self.notes.append(f"generated files get no fault: {', '.join(capped(sorted(generated)))}")
        code = [path for path in code if path not in generated]
        moved = _moved_files(base, tip, changed)
        others = [path for path in code if not can_have_faults(path)]
        self._files_without_fault = len(others)
        for path in filter(can_have_faults, code):
            self._add(path, moved.get(path) or path)
        if others:
            self.notes.append(f"no fault can be made in the language of {', '.join(capped(others))}")

    def _add(self, path: str, path_in_base: str) -> None:
        file = checked_out(self.tip, path)
        if file is None:
            return
        found = faults_of(path, self.base.read(path_in_base), encode(file.text))
        if found.problem:
            self.notes.append(f"{path} got no fault, since it {found.problem}")
            self._files_without_fault += 1
        self.files[path] = file
        self.syntax[path] = found.syntax
        self.faults += sorted([*found.emptied, *found.in_lines], key=lambda fault: fault.line)
        self.code_lines.update((path, line) for line in found.code_lines)
        self.exempt += [f"{path}:{line}" for line in sorted(found.exempt_lines)]

    def written_tests(self, finder: TestFinder) -> Iterator[FoundTest]:
        """Those that are new or edited."""
        for path in sorted([*self.tests, *self.files]):
            source = finder.source(path)
            if source:
                earlier = self.base.read(path) or b""
                written = [test for test in source.tests if source.data[test.start : test.end] not in earlier]
                yield from (FoundTest(path, test) for test in written)

    def with_fault(self, fault: Fault) -> dict[str, File | None]:
        return self.with_text(fault.path, decode(fault.applied(encode(self.files[fault.path].text))))

    def with_text(self, path: str, text: str) -> dict[str, File | None]:
        return {path: self.files[path]._replace(text=text)}

    def report(self, outcomes: dict[Fault, Outcome], unloaded: set[str], why_untried: str) -> FaultReport:
        lines = len(self.code_lines - {(fault.path, fault.line) for fault in self.faults})
        return FaultReport(outcomes, unloaded, lines, self._files_without_fault, self.exempt, self.notes, why_untried)

    def untried(self, why: str) -> FaultReport:
        return self.report(dict.fromkeys(self.faults, Outcome(UNTRIED)), set(), why)


def _generated_files(base: Snapshot, tip: WorkingTree, paths: Sequence[str], changed: Collection[str]) -> set[str]:
    """By a comment or by `linguist-generated`. A change cannot spare a file of the base by marking it."""
    generated = set()
    for path in paths:
        versions = [version for version in (tip, base) if version.entry(path)]
        if all(_GENERATED.match(version.read(path) or b"") for version in versions):
            generated.add(path)
    changes_attributes = any(path.rpartition("/")[2] == ".gitattributes" for path in changed)
    if paths and not changes_attributes:
        words = tip.repo.git.records("check-attr", "-z", "--stdin", "linguist-generated", stdin="\0".join(paths))
        generated.update(path for path, value in zip(words[::3], words[2::3], strict=True) if value in ("set", "true"))
    return generated


def _moved_files(base: Snapshot, tip: Snapshot, changed: Collection[str]) -> dict[str, str]:
    """For a new file, the deleted one that had its bytes or else its name. To move code does not change it."""
    deleted = sorted(path for path in changed if not tip.entry(path))
    by_blob = {base.blob(path): path for path in deleted}
    by_name = {path.rpartition("/")[2]: path for path in deleted}
    new = [path for path in changed if not base.entry(path)]
    return {path: by_blob.get(tip.blob(path)) or by_name.get(path.rpartition("/")[2], path) for path in new}


def findings(report: FaultReport, *, every_fault: bool) -> Iterator[Finding]:
    """Without `every_fault`, the faults within code that is wholly untested are not told one by one."""
    for path in sorted(report.unloaded):
        line = min(fault.line for fault in report.outcomes if fault.path == path)
        fix = "add a test that uses it; if the tests load a built or installed copy, have the command build it"
        yield Finding(CODE_UNTESTED, path, line, "no test loads this file", fix)
    for fault in report.those(UNNOTICED):
        is_told_already = fault.path in report.unloaded
        if fault.kind == EMPTIED and not is_told_already:
            message = f"no test noticed that {fault.function or 'this function'} was emptied"
            fix = "add a test that calls it and asserts what it does"
            yield Finding(CODE_UNTESTED, fault.path, fault.line, message, fix, fault.function)
        if every_fault or not (fault.kind == EMPTIED or is_told_already):
            yield _unnoticed_finding(fault)


def weakly_noticed(change: ChangedLines, report: FaultReport, green: Run) -> Iterator[Finding]:
    """One for each function whose faults were all noticed, but only by weak tests that the change wrote or edited."""
    if not report.those(NOTICED):
        return
    finder = TestFinder.with_inline_tests(change.tip)
    reported = green.results.reported()
    weak: set[str] = set()
    called_by_exact_tests: set[str] = set()
    for each in change.written_tests(finder):
        asserts = finder.asserts(each)
        if asserts == Asserts.WEAK:
            weak.update(reported.matching(each.id))
        elif asserts == Asserts.SOMETHING:
            called_by_exact_tests |= each.test.outside_calls

    by_function: dict[tuple[str, int], list[Fault]] = {}
    for fault in [*report.those(NOTICED), *report.those(UNNOTICED)]:
        by_function.setdefault(_function_of(fault), []).append(fault)
    for faults in by_function.values():
        first = faults[0]
        tests = {report.outcomes[fault].by for fault in faults}
        if tests <= weak and first.function.rpartition(".")[2] not in called_by_exact_tests:
            name = first.function or "this code"
            message = f"the tests that noticed the faults in {name} assert only that a value is there, or its type"
            fix = "have one compare a result with the value that it should be"
            details = tuple(sorted(weak & tests))
            finding = Finding(FAULT_UNNOTICED, first.path, first.line, message, fix, details=details)
            # A test may rightly ask only that the code does not crash, so this never blocks.
            yield finding._replace(is_always_shown=True, is_advice=True)


def untried_findings(report: FaultReport, codes: Collection[str]) -> Iterator[Finding]:
    """For the faults that might have led to one of these codes. Each file has its own, since a waiver goes by path."""
    tried = _files_of_tried_faults(report.outcomes)
    for code in codes:
        by_file: dict[str, list[Fault]] = {}
        for fault in report.those(UNTRIED):
            if code == FAULT_UNNOTICED or fault.kind == EMPTIED or fault.path not in tried:
                by_file.setdefault(fault.path, []).append(fault)
        for path, untried in by_file.items():
            message = f"{count(len(untried), 'fault')} went untried, {report.why_untried}"
            fix = "have the command pass a test, and raise --max-time or --max-runs; in CI, split the work with --shard"
            yield Finding(code, path, untried[0].line, message, fix, "untried")


def _files_of_tried_faults(outcomes: dict[Fault, Outcome]) -> set[str]:
    return {fault.path for fault, outcome in outcomes.items() if outcome.name != UNTRIED}


def _unnoticed_finding(fault: Fault) -> Finding:
    diff = [
        *(f"- {line}" for line in fault.before.split("\n")),
        *(f"+ {line}" for line in fault.after.split("\n")),
    ]
    fix = "assert what this line does; or, if no test should, mark it with the comment `add-git: no fault`"
    message = "no test noticed this fault"
    return Finding(FAULT_UNNOTICED, fault.path, fault.line, message, fix, details=tuple(diff), is_always_shown=True)


class _Tests:
    """Some of the tests, and what they need in order to be trusted."""

    def __init__(self, trial: Trial, passing: set[str], jobs: int) -> None:
        self.trial = trial
        self.passing = passing
        """Their ids. It is empty if the command reports no tests."""
        self.jobs = jobs
        self.is_trusted = False
        self.exit_with_0 = True
        """On unbroken code. A threshold on coverage, for one, fails any selection."""


class FaultRuns:
    """Each fault meets the likeliest tests first. Only one that they miss meets all the tests that reach the change."""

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
        self._passing = {test for test, has_passed in green.results.tests.items() if has_passed}
        self._outcomes = dict.fromkeys(change.faults[bounds.shard - 1 :: bounds.shards], Outcome(UNTRIED))
        self._of_other_shards = len(change.faults) - len(self._outcomes)
        self._chosen = _most_telling_first(list(self._outcomes))[: bounds.max_faults]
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
        if likely and self._trust(likely):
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
        if self._trust(again):
            noticed = self._try(noticed, again, is_last=False)
        else:
            self._require_trust(tests)
        self._try(noticed, tests, is_last=True)

    def _without_unloaded(self, faults: list[Fault], tests: _Tests) -> list[Fault]:
        """Where a file's first fault goes unnoticed, one run shows whether any test loads the file at all."""
        loaded = _files_of_tried_faults(self._outcomes)
        first_faults: dict[str, Fault] = {}
        for fault in sorted(faults, key=lambda fault: fault.kind != EMPTIED):
            if fault.path not in loaded:
                first_faults.setdefault(fault.path, fault)
        self._try(list(first_faults.values()), tests, is_last=True)
        faults = [fault for fault in faults if fault != first_faults.get(fault.path)]

        doubtful = [path for path, fault in first_faults.items() if self._outcomes[fault].name == UNNOTICED]
        trials = ((path, tests.trial._replace(files=self._change.with_text(path, UNLOADABLE))) for path in doubtful)
        for path, run in self._copies.run_all(trials, tests.jobs):
            if self._outcome(run, tests).name == UNNOTICED:
                self._unloaded.add(path)
        for fault in faults:
            if fault.path in self._unloaded:
                self._settle(fault, Outcome(UNNOTICED))
        return [fault for fault in faults if fault.path not in self._unloaded]

    def _without_untested(self, faults: list[Fault]) -> list[Fault]:
        """Where no test notices that a function was emptied, a smaller fault in it would say nothing new."""
        emptied = [fault for fault in self._outcomes if fault.kind == EMPTIED]
        untested = {_function_of(fault) for fault in emptied if self._outcomes[fault].name == UNNOTICED}
        for fault in faults:
            if _function_of(fault) in untested:
                del self._outcomes[fault]
                self._settled += 1
        return [fault for fault in faults if fault in self._outcomes]

    def _try(self, faults: list[Fault], tests: _Tests, *, is_last: bool) -> list[Fault]:
        """Returns those that these tests did not notice."""
        missed = set()
        doubtful: dict[Fault, Run] = {}
        trials = ((fault, tests.trial._replace(files=self._change.with_fault(fault))) for fault in faults)
        for fault, run in self._copies.run_all(self._while_there_is_time(trials), tests.jobs):
            outcome = self._outcome(run, tests)
            if outcome.name == UNNOTICED and not is_last:
                missed.add(fault)
            elif outcome.name == UNNOTICED or (tests.is_trusted and not run.exceeded):
                self._settle(fault, outcome)
            else:
                doubtful[fault] = run

        # A failure shows something only if the same tests pass on unbroken code.
        if doubtful and not tests.is_trusted and not self._require_trust(tests):
            return self._try(list(doubtful), tests, is_last=is_last)
        hung = [fault for fault, run in doubtful.items() if run.exceeded]
        if hung and self._has_raised_the_limits(hung[0].path, tests):
            missed.update(self._try(hung, tests, is_last=is_last))
            doubtful = {fault: run for fault, run in doubtful.items() if not run.exceeded}
        for fault, run in doubtful.items():
            self._settle(fault, self._outcome(run, tests))
        return [fault for fault in faults if fault in missed]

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

    def _while_there_is_time(self, trials: Iterator[tuple[_Key, Trial]]) -> Iterator[tuple[_Key, Trial]]:
        for trial in trials:
            if self._is_out_of_time:
                return
            yield trial

    @property
    def _is_out_of_time(self) -> bool:
        most = self._bounds.max_seconds
        return most is not None and time.monotonic() - self._start > most

    # Runs on unbroken code.

    def _trust(self, tests: _Tests) -> bool:
        """Whether the tests pass in the copies. They run side by side only if they pass that way."""
        for jobs in dict.fromkeys([tests.jobs, 1]):
            runs = self._copies.run_in_each(tests.trial._replace(limits=NO_LIMITS), jobs)
            tests.exit_with_0 = not any(run.exit for run in runs)
            if all(self._outcome(run, tests).name == UNNOTICED for run in runs):
                if jobs < tests.jobs:
                    self._say("the tests do not pass side by side, so they run one at a time")
                tests.jobs = jobs
                tests.trial = tests.trial._replace(limits=self._limits([run.usage for run in runs]))
                tests.is_trusted = True
                return True
        return False

    def _require_trust(self, tests: _Tests) -> bool:
        """Leave out the tests that fail only in a copy. Returns whether the tests were right as they were."""
        jobs = tests.jobs
        if self._trust(tests):
            return tests.jobs == jobs
        every_test = Trial({}, NO_LIMITS, self._every_file)
        run = self._copies.run(every_test)
        failing = {test for test in self._passing if not run.results.tests.get(test)}
        if failing >= tests.passing:
            why = f"the tests pass here, but not in the scratch copy {self._copies.root}"
            raise Failure(why, self._copies.advice, *run.notes)
        if failing:
            names = ", ".join(capped(sorted(failing)))
            self._change.notes.append(f"these tests fail in the scratch copy, and so were left out: {names}")
        self._passing -= failing
        tests.passing -= failing
        tests.exit_with_0 = not run.exit
        tests.trial = every_test._replace(limits=self._limits([run.usage]))
        tests.jobs = 1
        tests.is_trusted = True
        return False

    def _has_raised_the_limits(self, path: str, tests: _Tests) -> bool:
        """A slow machine or a rebuild is no hang. Unbroken code that is rebuilt just now shows what a run takes."""
        # Some build caches go by a file's content, so each rebuild needs another.
        self._rebuilds += 1
        text = self._change.files[path].text + "\n" * self._rebuilds
        run = self._copies.run(tests.trial._replace(files=self._change.with_text(path, text), limits=NO_LIMITS))
        limits = tests.trial.limits
        is_far_within = 2 * run.usage.seconds < limits.seconds and run.usage.memory < limits.memory
        if not is_far_within:
            tests.trial = tests.trial._replace(limits=self._limits([run.usage]))
        return not is_far_within

    def _limits(self, usages: Sequence[Usage]) -> Usage:
        seconds = max(usage.seconds for usage in usages)
        return limits_from(Usage(seconds, max(usage.memory for usage in [self._green.usage, *usages])))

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


def _function_of(fault: Fault) -> tuple[str, int]:
    return fault.path, fault.function_line


def _most_telling_first(faults: list[Fault]) -> list[Fault]:
    """A wrong value for each function comes first, since most other faults crash, which even a weak test notices."""
    wrong_values = {_function_of(fault): fault for fault in faults if fault.is_wrong_value and fault.function}
    others = [fault for fault in faults if fault != wrong_values.get(_function_of(fault))]
    return [*_spread(list(wrong_values.values())), *_spread(others)]


def _spread(faults: list[Fault]) -> list[Fault]:
    """In an order of which every beginning is spread evenly over the change: the first, the middle, the quarters."""
    digits = len(faults).bit_length()
    order = sorted(range(len(faults)), key=lambda number: f"{number:0{digits}b}"[::-1])
    return [faults[number] for number in order]
