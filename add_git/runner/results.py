"""What all the reports of one run say together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from add_git.code import titles
from add_git.code.reported import Reported
from add_git.code.script_titles import SourceTitles
from add_git.runner.junit_reports import FAILED, PASSED, Case, Report, case_id


class Results(NamedTuple):
    tests: dict[str, bool]
    """Whether each test passed. One that is reported more than once must have passed each time."""
    parents: dict[str, bool]
    """Node reports a test that has subtests only as a suite. It passed if they all did."""
    known_titles: frozenset[str]
    """Titles that tell where a test's own starts in a name that Jest joined."""
    failed: frozenset[str]
    """The tests that failed. The others that did not pass were skipped."""

    def reported(self) -> Reported:
        return Reported(self.parents | self.tests, self.known_titles)


def results_of(reports: Sequence[Report], source_titles: Callable[[], SourceTitles]) -> Results:
    cases = []
    for report in reports:
        cases += report.cases
    tests: dict[str, bool] = {}
    for case in cases:
        tests[case.id] = tests.get(case.id, True) and case.result == PASSED
    failed = frozenset(case.id for case in cases if case.result == FAILED)
    return Results(tests, _parents(reports), _known_titles(cases, source_titles), failed)


def _parents(reports: Sequence[Report]) -> dict[str, bool]:
    parents: dict[str, bool] = {}
    for report in reports:
        if not report.is_from_node:
            continue
        for suite in report.suites:
            if suite.attributes.get("name"):
                parent = case_id("test", suite.attributes["name"])
                parents[parent] = parents.get(parent, True) and suite.all_passed
    return parents


def _known_titles(cases: Sequence[Case], source_titles: Callable[[], SourceTitles]) -> frozenset[str]:
    top_level = set()
    needs_source = False
    for case in cases:
        test = titles.parse(case.id)
        if test.is_joined and case.is_top_level:
            top_level.add(titles.canonical(test.name))
        elif test.is_joined and " " in test.name:
            needs_source = True
    if needs_source:
        return source_titles().every | top_level
    return frozenset(top_level)
