"""What a JUnit XML report says."""

from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from add_git.errors import Failure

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


@dataclass
class Case:
    id: str
    result: str
    took_no_time: bool
    is_top_level: bool
    """Jest puts a space before the title of a test that is in no `describe`."""
    is_todo: bool = False
    """Node runs such a test and reports its failure, but does not count it."""


@dataclass
class Suite:
    attributes: dict[str, str]
    cases: list[Case] = field(default_factory=list)
    """Its own cases, without those of the suites within it."""
    all_passed: bool = True
    """This counts the suites within it too."""


@dataclass
class Report:
    suites: list[Suite] = field(default_factory=list)
    root_name: str = ""
    is_from_node: bool = False

    @property
    def cases(self) -> list[Case]:
        found = []
        for suite in self.suites:
            found += suite.cases
        return found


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
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Failure(
            f"it is not XML: {error}", "have the runner write JUnit XML", line=parser.CurrentLineNumber
        ) from None
    return reader.report


class _Reader:
    def __init__(self) -> None:
        outside_any_suite = Suite({})
        self.report = Report([outside_any_suite])
        self._open_suites = [outside_any_suite]
        self._open_tags: list[str] = []
        self._case = _case({})

    def open_tag(self, tag: str, attributes: dict[str, str]) -> None:
        in_test_case = self._open_tags[-1:] == ["testcase"]
        if tag == "testsuites":
            self.report.root_name = attributes.get("name", "")
        elif tag == "testsuite":
            self._open_suites.append(Suite(attributes))
            self.report.suites.append(self._open_suites[-1])
        elif tag == "testcase":
            self._case = _case(attributes)
        elif in_test_case and tag in _RESULTS:
            self._add_result(tag, attributes)
        self._open_tags.append(tag)

    def _add_result(self, tag: str, attributes: dict[str, str]) -> None:
        case = self._case
        case.is_todo |= tag == "skipped" and attributes.get("type") == "todo"
        if case.is_todo:
            case.result = SKIPPED
        elif case.result != FAILED:
            case.result = _RESULTS[tag]

    def close_tag(self, tag: str) -> None:
        self._open_tags.pop()
        if tag == "testsuite":
            closed = self._open_suites.pop()
            self._open_suites[-1].all_passed &= closed.all_passed
        elif tag == "testcase" and self._case.id:
            self._open_suites[-1].cases.append(self._case)
            self._open_suites[-1].all_passed &= self._case.result == PASSED

    def comment(self, text: str) -> None:
        """Node ends its report with a summary in comments."""
        if text.strip().startswith("duration_ms "):
            self.report.is_from_node = True


def _case(attributes: dict[str, str]) -> Case:
    result = _RESULTS.get(attributes.get("status", "")) or _RESULTS.get(attributes.get("result", ""), PASSED)
    name = attributes.get("name", "")
    return Case(
        id=case_id(attributes.get("classname", ""), name),
        result=result,
        took_no_time=not attributes.get("time", "").strip("0."),
        is_top_level=name.startswith(" "),
    )


def case_id(class_name: str, name: str) -> str:
    """The class and the name, on one line. Either may be absent."""
    parts = [class_name.strip(), name.strip()]
    return " ".join("::".join(filter(None, parts)).split())
