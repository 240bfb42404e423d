"""What one run of the command says of each check."""

from collections.abc import Sequence

from add_git.code.reported import Reported
from add_git.proof.promises import Check
from add_git.runner.suite import Run

PASSED = "passed"
FAILED = "failed"
SKIPPED = "was skipped"
ABSENT = "was not reported"
HUNG = "hung"
NOT_REACHED = "was not reached"
"""Another test ended the run, by failing or by hanging."""


class RunOutcomes:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.failed = run.results.failed
        self._tests = Reported(run.results.tests, run.results.known_titles)
        self._parents = Reported(run.results.parents)

    @property
    def has_report(self) -> bool:
        return bool(self.run.results.tests)

    def ids(self, check: Check) -> list[str]:
        """The reported tests that the check means."""
        return [test for name in _test_names(check) for test in self._tests.matching(name)]

    def of(self, check: Check) -> str:
        outcomes = {self._of_name(name) for name in _test_names(check)} or {ABSENT}
        if FAILED in outcomes:
            return FAILED
        # A file may well have a test that is for another platform.
        if check.names_whole_files and PASSED in outcomes:
            return PASSED
        return next(outcome for outcome in (ABSENT, SKIPPED, PASSED) if outcome in outcomes)

    def only_failed_to_load(self, check: Check, honest: "RunOutcomes") -> bool:
        """pytest reports a file that it cannot load as a test with the file's name, which a check may have too."""
        tests = self.ids(check)
        return bool(tests) and all("::" not in test and test not in honest.run.results.tests for test in tests)

    @property
    def passed(self) -> set[str]:
        return {test for test, has_passed in self.run.results.tests.items() if has_passed}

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


def _test_names(check: Check) -> list[str]:
    if check.names_whole_files:
        return [test.id for test in check.tests]
    return check.names
