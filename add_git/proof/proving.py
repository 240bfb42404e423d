"""What every step of one `prove` shares."""

from collections.abc import Sequence
from functools import cached_property

from add_git.bundle.commit_sealed import is_source_file
from add_git.bundle.scope import within
from add_git.code import languages
from add_git.code.finder import TestFinder, may_hold_tests
from add_git.git.checkout_files import checked_out, swappable
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.proof.promises import Check, Promise
from add_git.proof.run_outcomes import NOT_RUN, RunOutcomes
from add_git.proof.suite import Suite
from add_git.runner.process import CannotStart


class Proving:
    def __init__(
        self, tip: WorkingTree, base: Committed | None, changed: set[str], suite: Suite, only: Sequence[str]
    ) -> None:
        self.tip = tip
        self.base = base
        self.changed = changed
        """The paths in which HEAD differs from the base, outside the bundles."""
        self.suite = suite
        self.only = only
        self.finder = TestFinder(tip)
        self.selected: list[str] = []
        """What `{tests}` stood for in the replay."""
        self.replay = RunOutcomes(NOT_RUN)
        self.notes: list[str] = []
        self._control_runs: dict[tuple[str, ...], RunOutcomes] = {}

    def is_in_this_job(self, path: str) -> bool:
        return not self.only or any(within(path, folder) for folder in self.only)

    def lies_elsewhere(self, check: Check) -> bool:
        """One that is nowhere does not: no job would ever miss it."""
        return bool(self.only and check.files) and not any(map(self.is_in_this_job, check.files))

    def outcome(self, run: RunOutcomes, promise: Promise, check: Check) -> str:
        if promise.may_rest_on_exit_code and self.suite.runs and not self.replay.has_report:
            return run.by_exit_code()
        return run.of(check)

    def files_of(self, checks: Sequence[Check]) -> list[str]:
        """What `{tests}` stands for in a run of these checks alone."""
        if not self.suite.command.selects_tests or not all(check.files for check in checks):
            return self.selected
        return sorted({path for check in checks for path in check.files if self.is_in_this_job(path)})

    def control_run(self, doing: str, tests: Sequence[str]) -> RunOutcomes:
        """Tasks whose checks lie in the same files share one."""
        if tuple(tests) not in self._control_runs:
            self._control_runs[tuple(tests)] = self.suite.again(doing, tests)
        return self._control_runs[tuple(tests)]

    @cached_property
    def changed_base_files(self) -> TestFinder:
        """It looks in the base's versions of the test files that the change edits or deletes."""
        assert self.base
        return TestFinder(self.base, filter(may_hold_tests, self.changed))

    @cached_property
    def base_finder(self) -> TestFinder:
        """It looks in the base's versions of the files that this run speaks for."""
        assert self.base
        test_files = self.selected
        if not self.suite.command.selects_tests:
            test_files = list(filter(may_hold_tests, self.base.files("")))
        # Some languages keep their tests in the files that they test.
        changed_source = [path for path in self.changed if may_hold_tests(path) or _is_source_without_reader(path)]
        return TestFinder(self.base, filter(self.is_in_this_job, [*test_files, *changed_source]))

    @cached_property
    def on_base(self) -> RunOutcomes | None:
        """None if there is no base, or if the tests could not be run there."""
        if not self.base:
            return None
        if not self.changed:
            return self.replay
        files = {path: checked_out(self.base, path) for path in swappable(self.tip, self.base, self.changed)}
        gone = [path for path in files if may_hold_tests(path) and not self.tip.entry(path)]
        tests = [path for path in [*self.selected, *gone] if self.base.entry(path) and self.is_in_this_job(path)]
        try:
            run = self.suite.with_files("running the tests on the base", files, tests, self.replay)
        except CannotStart:
            run = None
        if run and not run.execution.has_hung and (run.has_report or not self.replay.has_report):
            return run
        self.notes.append("the base gave no report, so it excuses no failure")
        return None


def _is_source_without_reader(path: str) -> bool:
    return is_source_file(path) and not languages.language_of(path)
