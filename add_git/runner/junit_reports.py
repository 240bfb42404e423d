"""JUnit XML: where a command will write it, and what it says."""

import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn
from xml.parsers import expat

from add_git.errors import Failure

PASSED = "passed"
FAILED = "failed"
SKIPPED = "skipped"

# These are the flags of pytest, gotestsum, PHPUnit, CTest, Deno, Bun, Vitest, Mocha and Node.
_REPORT_FLAG = re.compile(
    r"--(?:junit-?xml|junitfile|log-junit|output-junit|junit-path|reporter-outfile|outputFile(?:\.junit)?"
    r"|test-reporter-destination)|mochaFile"
)
_NOT_FILES = ("", "stdout", "stderr")

# A result is named by the tag of a test case's child, or by CTest's `status` attribute.
_RESULTS = {
    "failure": FAILED,
    "error": FAILED,
    "fail": FAILED,
    "skipped": SKIPPED,
    "notrun": SKIPPED,
    "disabled": SKIPPED,
}


def report_paths(command: Sequence[str]) -> list[str]:
    """The paths that the command's flags name, also within a script such as `sh -c` takes."""
    words = []
    for argument in command:
        words += _words_of(argument)

    paths = []
    for word, next_word in pairwise([*words, ""]):
        flag, equals, path = word.partition("=")
        if not equals:
            path = next_word
        if _REPORT_FLAG.fullmatch(flag) and path not in _NOT_FILES:
            paths.append(path.rstrip(";"))
    return paths


def _words_of(argument: str) -> list[str]:
    """An argument with a report flag in its middle is a shell script, and is split as a shell would split it."""
    is_script = " " in argument and _REPORT_FLAG.search(argument) and not _REPORT_FLAG.match(argument)
    if not is_script:
        return [argument]
    try:
        return shlex.split(argument)
    except ValueError:
        return []


def outcomes(data: bytes) -> list[tuple[str, str]]:
    """Each test's id and its result. Raises Failure if the data is not plain XML."""
    cases: list[tuple[str, str]] = []
    open_tags: list[str] = []
    parser = expat.ParserCreate()

    def open_tag(tag: str, attributes: dict[str, str]) -> None:
        in_test_case = open_tags[-1:] == ["testcase"]
        if tag == "testcase":
            result = _RESULTS.get(attributes.get("status", ""), PASSED)
            cases.append((_test_id(attributes), result))
        elif in_test_case and tag in _RESULTS:
            test, _ = cases.pop()
            cases.append((test, _RESULTS[tag]))
        open_tags.append(tag)

    def close_tag(tag: str) -> None:
        open_tags.pop()

    def refuse_entity(*_: object) -> NoReturn:
        # Entities can expand a small file until it fills the memory.
        raise Failure("it declares an entity", "write plain JUnit XML", line=parser.CurrentLineNumber)

    parser.StartElementHandler = open_tag
    parser.EndElementHandler = close_tag
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Failure(
            f"it is not XML: {error}", "have the runner write JUnit XML", line=parser.CurrentLineNumber
        ) from None
    return [(test, result) for test, result in cases if test]


def _test_id(attributes: dict[str, str]) -> str:
    """The class and the name, on one line. Either may be absent."""
    class_name = attributes.get("classname", "").strip()
    name = attributes.get("name", "").strip()
    test_id = "::".join(part for part in (class_name, name) if part)
    return " ".join(test_id.split())
