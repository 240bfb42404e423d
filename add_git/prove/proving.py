"""What every step of one proof shares: what tasks promise, the versions compared, and the runs of the command."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.base.text import capped, decode, encode
from add_git.bundle import contract
from add_git.bundle.commit_sealed import NamedCheck
from add_git.bundle.scope import within
from add_git.git.checkout_files import File, checked_out, is_link_or_submodule
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.source import file_kinds, languages
from add_git.source.file_kinds import is_source_file
from add_git.source.finder import FoundTest, TestFinder, may_hold_tests, test_side
from add_git.source.reader import Asserts
from add_git.source.test_ids import Reported
from add_git.suite.process import NO_LIMITS, CannotStart, Output, Usage, limits_from
from add_git.suite.run import Run, Suite
from add_git.suite.scratch_copy import Copies, Trial, scratch_copies
from add_git.work import remedies
from add_git.work.rule_outcomes import covered_texts
from add_git.work.task import Task
from add_git.work.view import BundleView

PASSED = "passed"
FAILED = "failed"
SKIPPED = "was skipped"
ABSENT = "was not reported"
HUNG = "hung"
NOT_REACHED = "was not reached"
"""Another test ended the run, by failing or by hanging."""


class Check:
    """A listed check, as the tip's source has it."""

    def __init__(self, named: NamedCheck, finder: TestFinder) -> None:
        self.label, self.names, self.covers, self.line = named
        self._finder = finder

    @cached_property
    def tests(self) -> list[FoundTest]:
        return [test for name in self.names for test in self._finder.tests(name)]

    @cached_property
    def files(self) -> list[str]:
        return sorted({path for name in self.names for path in self._finder.files(name)})

    @cached_property
    def asserts(self) -> Asserts:
        """The strongest of its assertions. A test that no reader finds may assert anything."""
        return max(map(self._finder.asserts, self.tests), default=Asserts.SOMETHING)

    @property
    def asserts_nothing(self) -> bool:
        return self.asserts < Asserts.WEAK

    @property
    def names_whole_files(self) -> bool:
        return bool(self.names) and all(map(file_kinds.is_source_file, self.names))

    def renamed(self, tests: list[FoundTest]) -> "Check":
        return Check(NamedCheck(self.label, [test.id for test in tests], self.covers, self.line), self._finder)


class Promise(NamedTuple):
    """What a task promises: its rules, and the checks that cover them."""

    task: Task
    checks: list[Check]

    @classmethod
    def of(cls, task: Task, finder: TestFinder) -> "Promise":
        return cls(task, [Check(named, finder) for named in task.checks])

    @property
    def view(self) -> BundleView:
        return self.task.view

    @property
    def path(self) -> str:
        return self.view.bundle.full(self.task.node.path)

    @property
    def may_rest_on_exit_code(self) -> bool:
        return contract.is_quick(self.task.node)

    @property
    def is_closed_by_the_change(self) -> bool:
        return self.view.change is not None and self.view.change.closes(self.task.node)

    def rules(self) -> dict[str, str]:
        """The text of each thing that a check covers, by its id."""
        texts = covered_texts(self.task.node)
        return {rule: texts.get(rule, "") for check in self.checks for rule in check.covers}

    def quoted_rules(self, check: Check) -> list[str]:
        rules = self.rules()
        return [f"{rule} {rules[rule]}".strip() for rule in check.covers]

    def was_reported(self, check: Check) -> bool:
        """Whether the receipt behind the task's gate names the check's test."""
        receipt = self.task.closing_receipt
        return bool(receipt and any(receipt.reported.matching(name) for name in check.names))

    def cure(self, mend: str) -> str:
        """A done task's verdict was on other files than the mended ones, so it needs a new one."""
        if self.task.node.status != "done":
            return mend
        return remedies.steps(mend, self.task.renew_cure())

    def finding(self, code: str, check: Check, message: str, fix: str, *details: str) -> Finding:
        return self.view.finding(code, self.task.node.path, check.line, message, fix, *details, subject=check.label)


class RunOutcomes:
    """What one run of the command says of each check."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.failed = run.results.failed
        self._tests = Reported(run.results.tests, run.results.known_titles)
        self._parents = Reported(run.results.parents)
        self._outcomes: dict[Check, str] = {}

    @property
    def has_report(self) -> bool:
        return bool(self.run.results.tests)

    def ids(self, check: Check) -> list[str]:
        """The reported tests that the check means."""
        return [test for name in _test_names(check) for test in self._tests.matching(name)]

    def of(self, check: Check) -> str:
        if check not in self._outcomes:
            self._outcomes[check] = self._of_check(check)
        return self._outcomes[check]

    def _of_check(self, check: Check) -> str:
        outcomes = {self._of_name(name) for name in _test_names(check)} or {ABSENT}
        if FAILED in outcomes:
            return FAILED
        # A file may well have a test that is for another platform.
        if check.names_whole_files and PASSED in outcomes:
            return PASSED
        return next(outcome for outcome in (ABSENT, SKIPPED, PASSED) if outcome in outcomes)

    @property
    def passed(self) -> set[str]:
        return self.run.results.passed

    def has_failed_test_of(self, honest: "RunOutcomes") -> bool:
        """A file that cannot be loaded is no test of the honest run."""
        return not self.failed.isdisjoint(honest.run.results.tests)

    def has_only(self, check: Check) -> bool:
        return self.passed <= set(self.ids(check))

    def matching(self, name: str) -> list[str]:
        return self._tests.matching(name)

    def lost_since(self, earlier: "RunOutcomes") -> list[str]:
        """The tests that passed in an earlier run of the same tests, and not in this one."""
        return sorted(earlier.passed - self.passed)

    def by_exit_code(self) -> str:
        if self.run.exit:
            return FAILED
        return PASSED

    def nearest(self, check: Check) -> list[str]:
        return [test for name in check.names for test in self._tests.nearest(name)]

    def _of_name(self, name: str) -> str:
        tests = self._tests.matching(name)
        if tests:
            return self._of_tests(tests)
        parents = self._parents.matching(name)
        if not parents:
            return ABSENT
        if all(self._parents.passed[parent] for parent in parents):
            return PASSED
        return FAILED

    def _of_tests(self, tests: Sequence[str]) -> str:
        if self.failed.intersection(tests):
            return FAILED
        if all(self._tests.passed[test] for test in tests):
            return PASSED
        return SKIPPED


Tests = Sequence[str] | None
"""What `{tests}` stands for. None is the whole suite."""
Files = Mapping[str, File | None]
"""What the scratch copy has in the place of the user's files. None takes a file away."""


class Selection(NamedTuple):
    """The tests that a run in the scratch copy has."""

    tests: Tests
    trimmed: Files = MappingProxyType({})
    """Test files without the tests that are not wanted. That selects with any command."""
    only: Sequence[str] = ()
    """The ids of the tests that are wanted, for a runner that can be given them."""

    def trial(self, files: Files, limits: Usage) -> Trial:
        return Trial({**files, **self.trimmed}, limits, self.tests, self.only)


_EMPTY = File("", is_executable=False)


class Runs:
    """The runs of one worktree's tests. Only those on its own, unbroken code happen there."""

    def __init__(self, tip: WorkingTree, suite: Suite, replay: Run, say: Callable[[str], None], jobs: int = 1) -> None:
        self.tip = tip
        self.suite = suite
        self.say = say
        self.jobs = jobs
        """The most scratch copies that may be used at once."""
        self.replay = RunOutcomes(_uninterrupted(replay))
        """The one run that the user sees, and whose reports are left behind."""
        self._controls: list[tuple[Selection, RunOutcomes]] = []
        self._clean_up = ExitStack()

    def close(self) -> None:
        self._clean_up.close()

    @cached_property
    def copies(self) -> Copies:
        return self._clean_up.enter_context(scratch_copies(self.tip, self.suite, self.jobs))

    def again(self, doing: str, tests: Tests) -> RunOutcomes:
        """In the user's worktree."""
        self.say(doing)
        return self._outcomes(self.suite.run(self.tip, tests, Output.HIDDEN))

    def control(self, selection: Selection, *, anew: bool = False) -> RunOutcomes:
        """Unbroken code in the copy."""
        for earlier, run in self._controls:
            if earlier == selection and not anew:
                return run
        self.say("running the tests in a scratch copy")
        run = self._outcomes(self.copies.run(selection.trial({}, NO_LIMITS)))
        self._controls.insert(0, (selection, run))
        return run

    def slowest_unbroken(self, whole_suite: Selection) -> RunOutcomes:
        """It stands for a control run of any tests, once the copy has been built."""
        if not self._controls:
            self.control(whole_suite)
        unbroken = [self.replay, *(run for _, run in self._controls)]
        return max(unbroken, key=lambda each: each.run.usage.seconds)

    def with_files(self, doing: str, files: Files, selection: Selection, honest: RunOutcomes) -> RunOutcomes:
        """`honest` is a run of unbroken code, from which the limits are taken."""
        self.say(doing)
        limits = limits_from([honest.run.usage], self.replay.run.usage)
        return self._outcomes(self.copies.run(selection.trial(files, limits)))

    def confirming_hang(self, doing: str, selection: Selection, honest: RunOutcomes) -> RunOutcomes | None:
        """Unbroken code, under the limits that a run has just exceeded. None if so does this: the machine is slow."""
        run = self.with_files(doing, {}, selection, honest)
        if run.run.exceeded:
            return None
        return run

    def files_as_in(self, version: Snapshot) -> dict[str, File | None]:
        """What the copy needs in order to hold that version. Links and submodules stay as they are."""
        if version is self.tip:
            return {}
        return self.files_of(version, self.tip.changed_since(version.commit))

    def files_of(self, version: Snapshot, paths: Iterable[str]) -> dict[str, File | None]:
        plain = [path for path in sorted(paths) if not is_link_or_submodule(version, path)]
        return {path: checked_out(version, path) for path in plain if not is_link_or_submodule(self.tip, path)}

    def _outcomes(self, run: Run) -> RunOutcomes:
        return RunOutcomes(_uninterrupted(run))


class Proving:
    """The proof of one change."""

    def __init__(
        self,
        runs: Runs,
        finder: TestFinder,
        base: Committed | None,
        own: Snapshot,
        changed: set[str],
        only: Sequence[str],
    ) -> None:
        self.runs = runs
        self.replay = runs.replay
        self.tip = runs.tip
        self.base = base
        self.own = own
        """The version that the change leads to. It is the tip, unless that has later lanes of a landing too."""
        self.changed = changed
        """The paths that the change alters, outside the bundles."""
        self.only = only
        self.finder = finder
        self.notes: list[str] = []
        self._with_base_files: dict[frozenset[str], RunOutcomes] = {}

    def is_in_this_job(self, path: str) -> bool:
        return _is_in_job(path, self.only)

    def test_side(self, paths: Collection[str]) -> set[str]:
        """A file that the change deletes is judged by what loaded it in the base."""
        deleted = {path for path in paths if not self.own.entry(path)}
        return test_side(self.own, set(paths) - deleted) | test_side(self.base or self.own, deleted)

    def lies_elsewhere(self, check: Check) -> bool:
        """One that is nowhere does not: no job would ever miss it."""
        return bool(self.only and check.files) and not any(map(self.is_in_this_job, check.files))

    def outcome(self, run: RunOutcomes, promise: Promise, check: Check) -> str:
        if promise.may_rest_on_exit_code and not self.replay.has_report:
            return run.by_exit_code()
        return run.of(check)

    @cached_property
    def every_test(self) -> Tests:
        return tests_of_job(self.tip, self.runs.suite, self.only)

    def files_of(self, checks: Sequence[Check]) -> Tests:
        """What `{tests}` stands for in a run of these checks alone."""
        paths = [path for check in checks for path in check.files]
        if not all(check.files for check in checks) or not all(map(may_hold_tests, paths)):
            return self.every_test
        return self.selecting(paths)

    def alone(self, checks: Sequence[Check]) -> Selection:
        """These checks, by name. For a runner that takes none, the other tests that a reader finds are cut out."""
        tests = self.files_of(checks)
        ids = [self.replay.ids(check) for check in checks]
        if self.runs.suite.can_select and all(ids):
            return Selection(tests, only=sorted(set(chain(*ids))))
        wanted = [found for check in checks for found in check.tests]
        # A file that holds code too is needed for the sabotage.
        has_inline_test = any(languages.may_have_inline_tests(found.path) for found in wanted)
        if not self.replay.has_report or not all(check.tests for check in checks) or has_inline_test:
            return Selection(tests)
        own_files = {found.path for found in wanted}
        trimmed = self._emptied_test_files(tests, self.tip, own_files)
        for path in own_files:
            source = self.finder.source(path)
            assert source
            data = source.with_only([found.test for found in wanted if found.path == path])
            if data != source.data:
                trimmed[path] = File(decode(data), is_executable=os.access(self.tip.repo.path(path), os.X_OK))
        return Selection(tests, trimmed)

    def _emptied_test_files(self, tests: Tests, version: Snapshot, kept: Collection[str]) -> dict[str, File | None]:
        """One file that does not load can end a run. A file that a kept one may import stays."""
        if tests is None:
            tests = list(self.tip.files(""))
        others = [path for path in tests if languages.is_named_as_test(path) and path not in kept]
        kept_text = "".join(decode(version.read(path) or b"") for path in kept)
        return {path: _EMPTY for path in others if PurePosixPath(path).stem not in kept_text}

    def selecting(self, paths: Sequence[str]) -> Tests:
        command = self.runs.suite.command
        runnable = {path for path in paths if self.is_in_this_job(path) and command.runner.can_run(path)}
        if not command.selects_tests or not runnable:
            return self.every_test
        return sorted(runnable)

    def with_base_files(self, paths: Collection[str]) -> RunOutcomes:
        """The base's versions of these test files, fixtures or settings, on the new code."""
        assert self.base
        key = frozenset(paths)
        if key not in self._with_base_files:
            files = self.runs.files_as_in(self.own) | self.runs.files_of(self.base, paths)
            for path in key & self.changed_inline_tests:
                files[path] = with_tests_of(path, checked_out(self.own, path), files.get(path))
            doing = f"running the base's {', '.join(capped(sorted(paths)))} on the new code"
            run = self.runs.with_files(doing, files, self._of_base(paths), self.replay)
            if run.run.exceeded:
                # The copy may have had to build everything first, which is no hang.
                honest = self.runs.slowest_unbroken(Selection(self.every_test))
                run = self.runs.with_files(doing, files, self._of_base(paths), honest)
            self._with_base_files[key] = run
        return self._with_base_files[key]

    def _of_base(self, paths: Collection[str]) -> Selection:
        """The base's tests that these files bear on. A fixture or a setting may bear on any."""
        assert self.base
        in_base = [path for path in paths if self.base.entry(path)]
        if in_base and all(map(languages.is_named_as_test, paths)):
            tests = self.selecting(in_base)
            return Selection(tests, self._emptied_test_files(tests, self.base, in_base))
        # The command may name a new test file, so that must be there.
        new = [path for path in paths if languages.is_named_as_test(path) and path not in in_base]
        return Selection(tests_of_job(self.base, self.runs.suite, self.only), dict.fromkeys(new, _EMPTY))

    @cached_property
    def changed_base_files(self) -> TestFinder:
        """It looks in the base's versions of the test files that the change edits or deletes."""
        assert self.base
        return TestFinder(self.base, self.changed_test_files)

    @cached_property
    def changed_test_files(self) -> set[str]:
        return self.test_side(list(filter(may_hold_tests, self.changed))) | self.changed_inline_tests

    @cached_property
    def changed_inline_tests(self) -> set[str]:
        """The source files in which the change edits or deletes some of the base's tests."""
        if not self.base:
            return set()
        paths = set(filter(languages.may_have_inline_tests, self.changed))
        changed = set()
        for path, now in languages.read_sources(self.own, paths - self.test_side(paths)):
            before = languages.read_source(self.base, path)
            if before and before.inline_tests and before.inline_tests != now.inline_tests:
                changed.add(path)
        return changed

    @cached_property
    def base_finder(self) -> TestFinder:
        """It looks in the base's versions of the files that this run speaks for."""
        assert self.base
        test_files = filter(may_hold_tests, self.base.files(""))
        # Some languages keep their tests in the files that they test.
        changed_source = filter(_is_source_outside_graph, self.changed)
        return TestFinder(self.base, filter(self.is_in_this_job, [*test_files, *changed_source]))

    @cached_property
    def on_base(self) -> RunOutcomes | None:
        """None if there is no base, or if the tests could not be run there."""
        if not self.base:
            return None
        if not self.changed:
            return self.replay
        return self._run_on(self.base, "the base")

    @cached_property
    def on_own(self) -> RunOutcomes:
        if self.own is self.tip:
            return self.replay
        return self._run_on(self.own, "the lane without those after it") or self.replay

    def _run_on(self, version: Snapshot, name: str) -> RunOutcomes | None:
        runs = self.runs
        try:
            control = runs.control(Selection(self.every_test))
            if control.lost_since(self.replay) or (control.run.exit and not self.replay.run.exit):
                self.notes.append(f"some tests fail only in the scratch copy, so {name} excuses no failure")
                return None
            tests = Selection(tests_of_job(version, runs.suite, self.only))
            run = runs.with_files(f"running the tests on {name}", runs.files_as_in(version), tests, control)
        except CannotStart:
            run = None
        if run and not run.run.exceeded and (run.has_report or not self.replay.has_report):
            return run
        self.notes.append(f"{name} gave no report, so it excuses no failure")
        return None


def with_tests_of(path: str, code: File | None, tests: File | None) -> File | None:
    """One version of a file, with the inline tests of another in the place of its own."""
    source = code and languages.read(path, encode(code.text))
    if not code or not source:
        return code
    other = tests and languages.read(path, encode(tests.text))
    return code._replace(text=decode(source.with_tests_of(other)))


def tests_of_job(version: Snapshot, suite: Suite, only: Sequence[str]) -> Tests:
    """What `{tests}` stands for in a run of all that this job tests."""
    command = suite.command
    if not command.selects_tests or not (only or command.runner.must_be_given_files):
        return None
    return [path for path in command.test_files(version) if _is_in_job(path, only)] or None


def _is_in_job(path: str, only: Sequence[str]) -> bool:
    return not only or any(within(path, folder) for folder in only)


def _is_source_outside_graph(path: str) -> bool:
    return is_source_file(path) and not languages.is_in_graph(path)


def _test_names(check: Check) -> list[str]:
    if check.names_whole_files:
        return [test.id for test in check.tests]
    return check.names


def _uninterrupted(run: Run) -> Run:
    if run.was_interrupted:
        raise KeyboardInterrupt
    return run
