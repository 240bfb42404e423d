"""Cases that a report shows as passed although they never ran.

Jest's `test.todo` and `pytest --setup-only` write such cases. Only the suite's own count leaves them out.
"""

from collections.abc import Callable, Sequence

from add_git.code import titles
from add_git.code.script_titles import SourceTitles
from add_git.runner import report_flags
from add_git.runner.junit_reports import PASSED, SKIPPED, Case, Report, Suite
from add_git.text import capped, count


def discredit(
    reports: Sequence[Report], command: Sequence[str], source_titles: Callable[[], SourceTitles]
) -> list[str]:
    """Mark those cases as skipped, and return a note that names them."""
    is_dry_run = _is_mocha_dry_run(command)
    unrun = []
    for report in reports:
        for suite in report.suites:
            if is_dry_run:
                unrun += suite.cases
            else:
                unrun += _uncounted(suite, _surplus(report, suite), source_titles)
    if not unrun:
        return []
    for case in unrun:
        case.result = SKIPPED
    names = capped([case.id for case in unrun])
    return [f"the report does not show that {count(len(unrun), 'test')} ran:", *(f"    {name}" for name in names)]


def _is_mocha_dry_run(command: Sequence[str]) -> bool:
    """Mocha reports and counts every test of a dry run as passed."""
    words = report_flags.words_of(command)
    return "--dry-run" in words and any("mocha" in word for word in words)


def _surplus(report: Report, suite: Suite) -> int:
    """How many more cases the suite lists than it counts."""
    counted = suite.attributes.get("tests", "")
    # Maven's Surefire leaves nested classes and reruns out of its count.
    is_from_surefire = "surefire" in suite.attributes.get("xsi:noNamespaceSchemaLocation", "")
    if not counted.isdecimal() or is_from_surefire:
        return 0
    listed = len(suite.cases)
    # pytest lists a test twice if its teardown fails too, or if a plugin runs it again.
    if report.root_name == "pytest tests" or suite.attributes.get("name") == "pytest":
        listed = len({case.id for case in suite.cases})
    return listed - int(counted)


def _uncounted(suite: Suite, surplus: int, source_titles: Callable[[], SourceTitles]) -> list[Case]:
    """The fewest cases that are sure to hold those that did not run."""
    if surplus <= 0:
        return []
    passed = [case for case in suite.cases if case.result == PASSED]
    instant = [case for case in passed if case.took_no_time]
    if len(instant) < surplus:
        return passed
    if len(instant) == surplus:
        return instant
    # A quick test takes no time either, so only the source can tell it from a todo.
    todo = [case for case in instant if titles.known_title(titles.parse(case.id), source_titles().todo)]
    if len(todo) >= surplus:
        return todo
    return instant
