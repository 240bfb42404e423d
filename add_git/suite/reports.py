"""What the reports of one run say of each test. They are JUnit XML, or the records of a plugin."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from add_git.base.errors import Failure
from add_git.base.text import capped, count
from add_git.source import test_ids
from add_git.source.finder import SourceTitles
from add_git.source.test_ids import Reported
from add_git.suite.command import words_of

PASSED = "passed"
FAILED = "failed"
SKIPPED = "skipped"

# A result is named by the tag of a test case's child, by CTest's `status` or by GoogleTest's `result`.
_RESULTS = {
    "failure": FAILED,
    "error": FAILED,
    "fail": FAILED,
    "skipped": SKIPPED,
    "notrun": SKIPPED,
    "disabled": SKIPPED,
    "suppressed": SKIPPED,
}
# XML forbids these, but some reporters pass on the colour codes in a test's output.
_CONTROL_CODE = re.compile(rb"(?:\x1b|&#27;|&#x1[bB];)(?:\[[0-9;]*m)?|[\x01-\x08\x0b\x0c\x0e-\x1f]")
_NODE_FAILURES = re.compile(r"fail (\d+)")


@dataclass
class Case:
    id: str
    result: str
    took_no_time: bool = False
    is_top_level: bool = False
    """Jest puts a space before the title of a test that is in no `describe`."""
    is_todo: bool = False
    """Node runs such a test and reports its failure, but does not count it."""
    did_not_load: bool = False
    """It stands for a file or a package whose tests could not be started."""
    file: str = ""
    group: str = ""
    """For Node, the outermost test or `describe` that holds it."""


@dataclass
class CaseGroup:
    attributes: dict[str, str]
    cases: list[Case] = field(default_factory=list)
    """Its own cases, without those of the suites within it."""
    all_passed: bool = True
    has_failure: bool = False
    """These two count the suites within it too."""


@dataclass
class Report:
    suites: list[CaseGroup] = field(default_factory=list)
    root_name: str = ""
    is_from_node: bool = False
    counted_failures: int = 0
    """By Node's summary."""
    parents: list[Case] = field(default_factory=list)
    """Node's tests that have subtests, and its `describe` blocks."""

    @property
    def cases(self) -> list[Case]:
        found = []
        for suite in self.suites:
            found += suite.cases
        return found


class Results(NamedTuple):
    tests: dict[str, bool]
    """Whether each test passed. One that is reported more than once must have passed each time."""
    parents: dict[str, bool]
    """Node reports a test that has subtests only as a suite. It passed if they all did."""
    known_titles: frozenset[str]
    """Titles that tell where a test's own starts in a name that Jest joined."""
    failed: frozenset[str]
    """The tests that failed. The others that did not pass were skipped."""
    did_not_load: bool = False
    """Some code or test file did not compile or load."""
    files: Mapping[str, str] = MappingProxyType({})
    """The file of each test, from the root of the worktree, where the runner tells."""

    @property
    def passed(self) -> set[str]:
        return {test for test, has_passed in self.tests.items() if has_passed}

    def reported(self) -> Reported:
        return Reported(self.parents | self.tests, self.known_titles)


def read(data: bytes) -> Report:
    """Raises Failure if the data is not plain XML."""
    reader = _Reader()
    parser = expat.ParserCreate()

    def refuse_entity(*_: object) -> NoReturn:
        # Entities can expand a small file until it fills the memory.
        raise Failure("it declares an entity", "write plain JUnit XML", line=parser.CurrentLineNumber)

    parser.StartElementHandler = reader.open_tag
    parser.EndElementHandler = reader.close_tag
    parser.CommentHandler = reader.comment
    parser.EntityDeclHandler = refuse_entity
    if b"\0" not in data[:4]:
        # In UTF-16, which has a zero there, such a byte is half of a character.
        data = _CONTROL_CODE.sub(b"", data)
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Failure(
            f"it is not XML: {error}", "have the runner write JUnit XML", line=parser.CurrentLineNumber
        ) from None
    report = reader.report
    if report.is_from_node:
        _add_node_parents(report)
    if report.root_name == "vitest tests":
        _correct_vitest(report)
    return report


def read_records(data: bytes) -> Report:
    """One line of JSON for each result. A run that was ended may leave half a line."""
    report = report_of([])
    for line in data.splitlines():
        with suppress(ValueError):
            record = json.loads(line)
            case = _case({"classname": record.get("owner", ""), "name": record["name"]})
            case.result = record["result"]
            case.did_not_load = record.get("did_not_load", False)
            case.file = record["file"]
            case.group = record.get("group", "")
            if record.get("is_parent"):
                report.parents.append(case)
            else:
                report.suites[0].cases.append(case)
    return report


def report_of(cases: list[Case]) -> Report:
    return Report([CaseGroup({}, cases)])


def discredit(
    reports: Sequence[Report], command: Sequence[str], source_titles: Callable[[], SourceTitles]
) -> list[str]:
    """Mark as skipped the cases that a report shows as passed although they never ran, and return a note on them.

    Jest's `test.todo` and `pytest --setup-only` write such cases. Only the suite's own count leaves them out.
    """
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


def results_of(reports: Sequence[Report], source_titles: Callable[[], SourceTitles]) -> Results:
    cases = []
    for report in reports:
        cases += report.cases
    parents = _all_passed(parent for report in reports for parent in report.parents)
    failed = frozenset(case.id for case in cases if case.result == FAILED)
    did_not_load = any(case.did_not_load for case in cases)
    return Results(_all_passed(cases), parents, _known_titles(cases, source_titles), failed, did_not_load)


class _Reader:
    def __init__(self) -> None:
        outside_any_suite = CaseGroup({})
        self.report = Report([outside_any_suite])
        self._open_suites = [outside_any_suite]
        self._open_tags: list[str] = []
        self._case = _case({})

    def open_tag(self, tag: str, attributes: dict[str, str]) -> None:
        in_test_case = self._open_tags[-1:] == ["testcase"]
        if tag == "testsuites":
            self.report.root_name = attributes.get("name", "")
        elif tag == "testsuite":
            self._open_suites.append(CaseGroup(attributes))
            self.report.suites.append(self._open_suites[-1])
        elif tag == "testcase":
            self._case = _case(attributes)
        elif in_test_case and tag in _RESULTS:
            self._add_result(tag, attributes)
        self._open_tags.append(tag)

    def _add_result(self, tag: str, attributes: dict[str, str]) -> None:
        case = self._case
        case.did_not_load |= tag == "error" and attributes.get("message") == "collection failure"
        case.is_todo |= tag == "skipped" and attributes.get("type") == "todo"
        if case.is_todo:
            case.result = SKIPPED
        elif case.result != FAILED:
            case.result = _RESULTS[tag]

    def close_tag(self, tag: str) -> None:
        self._open_tags.pop()
        if tag == "testsuite":
            closed = self._open_suites.pop()
            self._open_suites[-1].has_failure |= closed.has_failure
            self._open_suites[-1].all_passed &= closed.all_passed
        elif tag == "testcase" and self._case.id:
            self._open_suites[-1].cases.append(self._case)
            self._open_suites[-1].all_passed &= self._case.result == PASSED
            self._open_suites[-1].has_failure |= self._case.result == FAILED

    def comment(self, text: str) -> None:
        """Node ends its report with a summary in comments."""
        if text.strip().startswith("duration_ms "):
            self.report.is_from_node = True
        failures = _NODE_FAILURES.fullmatch(text.strip())
        if failures:
            self.report.counted_failures = int(failures[1])


def _case(attributes: dict[str, str]) -> Case:
    result = _RESULTS.get(attributes.get("status", "")) or _RESULTS.get(attributes.get("result", ""), PASSED)
    name = attributes.get("name", "")
    return Case(
        id=case_id(attributes.get("classname", ""), name),
        result=result,
        took_no_time=not attributes.get("time", "").strip("0."),
        is_top_level=name.startswith(" "),
        file=attributes.get("file", ""),
    )


def case_id(class_name: str, name: str) -> str:
    """The class and the name, on one line. Either may be absent."""
    parts = [class_name.strip(), name.strip()]
    return " ".join("::".join(filter(None, parts)).split())


def _is_mocha_dry_run(command: Sequence[str]) -> bool:
    """Mocha reports and counts every test of a dry run as passed."""
    words = words_of(command)
    return "--dry-run" in words and any("mocha" in word for word in words)


def _surplus(report: Report, suite: CaseGroup) -> int:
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


def _uncounted(suite: CaseGroup, surplus: int, source_titles: Callable[[], SourceTitles]) -> list[Case]:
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
    todo = [case for case in instant if test_ids.known_title(test_ids.parse(case.id), source_titles().todo)]
    if len(todo) >= surplus:
        return todo
    return instant


def _add_node_parents(report: Report) -> None:
    """A parent's own failure shows only in the summary, which does not say whose it is. Then none has passed."""
    suites = [suite for suite in report.suites if suite.attributes.get("name")]
    explained = sum(case.result == FAILED for case in report.cases) + sum(suite.has_failure for suite in suites)
    has_hidden_failure = report.counted_failures > explained
    for suite in suites:
        has_passed = suite.all_passed and not has_hidden_failure
        report.parents.append(Case(case_id("test", suite.attributes["name"]), PASSED if has_passed else SKIPPED))
    if has_hidden_failure:
        report.suites[0].cases.append(Case("a test that has subtests", FAILED))


def _correct_vitest(report: Report) -> None:
    """Under --bail it shows a test that it never reached as passed in no time. A file that fails is named as a test."""
    has_failure = any(case.result == FAILED for case in report.cases)
    for suite in report.suites:
        file = suite.attributes.get("name", "")
        for case in suite.cases:
            case.file = file
            case.did_not_load = case.result == FAILED and case.id == case_id(file, file) and len(suite.cases) == 1
            if has_failure and case.result == PASSED and case.took_no_time:
                case.result = SKIPPED


def _all_passed(cases: Iterable[Case]) -> dict[str, bool]:
    passed: dict[str, bool] = {}
    for case in cases:
        passed[case.id] = passed.get(case.id, True) and case.result == PASSED
    return passed


def _known_titles(cases: Sequence[Case], source_titles: Callable[[], SourceTitles]) -> frozenset[str]:
    top_level = set()
    needs_source = False
    for case in cases:
        test = test_ids.parse(case.id)
        if test.is_joined and case.is_top_level:
            top_level.add(test_ids.canonical(test.name))
        elif test.is_joined and " " in test.name:
            needs_source = True
    if needs_source:
        return source_titles().every | top_level
    return frozenset(top_level)
