"""JUnit XML: where a command will write it, and what it says."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NoReturn
from xml.parsers import expat

from add_git.errors import Failure

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"

# pytest, gotestsum, PHPUnit, CTest, Deno, Bun, Vitest, Mocha and Node.
_FLAG = re.compile(
    r"--(?:junit-?xml|junitfile|log-junit|output-junit|junit-path|reporter-outfile|outputFile(?:\.junit)?"
    r"|test-reporter-destination)|mochaFile"
)
# By a test case's child, or by CTest's `status`.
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
    for word in command:
        with suppress(ValueError):
            words += shlex.split(word) if " " in word and not _FLAG.match(word) and _FLAG.search(word) else [word]
    pairs = ((*word.partition("="), following) for word, following in pairwise([*words, ""]))
    paths = (value if equals else following for flag, equals, value, following in pairs if _FLAG.fullmatch(flag))
    return [path.rstrip(";") for path in paths if path not in ("", "stdout", "stderr")]


def outcomes(data: bytes) -> list[tuple[str, str]]:
    """Each test's id, and its result. Raises Failure."""
    found: list[tuple[str, str]] = []
    open_tags: list[str] = []
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag == "testcase":
            test = "::".join(filter(None, (attributes.get(key, "").strip() for key in ("classname", "name"))))
            found.append((" ".join(test.split()), _RESULTS.get(attributes.get("status", ""), PASSED)))
        elif tag in _RESULTS and open_tags[-1:] == ["testcase"]:
            found[-1] = found[-1][0], _RESULTS[tag]
        open_tags.append(tag)

    def refuse(*_: object) -> NoReturn:
        raise Failure("it declares an entity", "write plain JUnit XML", line=parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: open_tags.pop()
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Failure(
            f"it is not XML: {error}", "have the runner write JUnit XML", line=parser.CurrentLineNumber
        ) from None
    return [case for case in found if case[0]]
