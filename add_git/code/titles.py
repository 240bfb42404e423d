"""The names by which a person may call a test, given the id that its runner reported."""

import re
from collections.abc import Collection
from typing import NamedTuple

# What a runner adds to a function's name for one of its cases.
_CASE = re.compile(
    r"""(?P<function>[^\s(\[]+)(?:
        \[.*\]                      # pytest, JUnit 4
        | \(.*\)(?:\ ?\[.*)?        # Gradle, JUnit 5, .NET
        | \ with\ data\ set\ .+     # PHPUnit
        | \ \(\w+=.*\)              # a subtest of unittest
    )""",
    re.VERBOSE,
)
# What stands between a test's own title and the groups that hold it.
_DESCRIBE = re.compile(" [>\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}] ")
_MODULE = re.compile(r"::|\.")
_SUBTEST = re.compile("/")
_SPACE = re.compile(" ")

_QUALIFIED_FUNCTION = re.compile(r"[\w+]+(?:(?:::|\.)[\w+]+)+")
_GO_SUBTEST = re.compile(r"(?:Test|Example|Fuzz|Benchmark)\w*/")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")


class ReportedId(NamedTuple):
    owner: str
    """The class, the package or the file. It may be empty."""
    name: str

    @property
    def is_joined(self) -> bool:
        """Jest gives both as the titles of the `describe` blocks and of the test, with only spaces between."""
        return self.owner == self.name


def parse(test: str) -> ReportedId:
    half = test[: len(test) // 2 - 1]
    if test == f"{half}::{half}":
        return ReportedId(half, half)
    owner, separator, name = test.partition("::")
    is_within_parameters = owner.count("[") > owner.count("]")
    if not separator or is_within_parameters:
        return ReportedId("", test)
    return ReportedId(owner, name)


def canonical(name: str) -> str:
    """One spelling for a name, since a check may have `_` for a space, and a receipt cannot keep every quote."""
    name = _DESCRIBE.sub(" ", " ".join(name.replace("_>_", " ").split()))
    # Node 20 escapes a double quote twice.
    name = name.replace("&quot;", "'").replace('"', "'")
    return name.replace("\N{REVERSE SOLIDUS OPERATOR}", "\\").replace(" ", "_")


def names(test: ReportedId, known_titles: Collection[str]) -> list[ReportedId]:
    """The test's own title and each longer name for it, with what owns the test under that name."""
    if test.is_joined:
        title = known_title(test, known_titles) or test.name
        return [ReportedId("", name) for name in endings(test.name) if len(name) >= len(title)]
    is_in_describe = _DESCRIBE.search(test.name) and not _CASE.fullmatch(test.name)
    if is_in_describe or _SCRIPT.search(test.owner):
        return [test._replace(name=name) for name in _endings(test.name, _DESCRIBE)]
    found = _function_names(test)
    # Mocha gives the title as the class, where Node gives the word "test".
    if test.owner not in ("", "test") and test.name.endswith(f" {test.owner}"):
        found += [ReportedId("", name) for name in endings(test.name) if len(name) >= len(test.owner)]
    return found


def _function_names(test: ReportedId) -> list[ReportedId]:
    if _GO_SUBTEST.match(test.name):
        return [test._replace(name=name) for name in _endings(test.name, _SUBTEST)]
    function = test.name
    case = _CASE.fullmatch(test.name)
    if case:
        function = case["function"]
    found = [test, test._replace(name=function)]
    if _QUALIFIED_FUNCTION.fullmatch(function):
        *modules, last = _MODULE.split(function)
        found.append(ReportedId(_with_modules(test.owner, modules), last))
    # Gradle's `name()` and JUnit's `name(String)` stand for all their cases, and `name[1]` for one.
    own = found[-1]
    suffix = test.name.removeprefix(function)
    found.append(own._replace(name=own.name + suffix))
    if suffix.startswith("("):
        found.append(own._replace(name=own.name + suffix.partition(")")[0] + ")"))
    return found


def _with_modules(owner: str, modules: list[str]) -> str:
    """A .NET name repeats its class, where a Rust name goes on from its crate."""
    path = ".".join(modules)
    if not owner or f".{path}".endswith(f".{owner}"):
        return path
    return f"{owner}.{path}"


def known_title(test: ReportedId, known_titles: Collection[str]) -> str:
    """The longest of the titles that a joined name ends with, or the empty string."""
    for ending in endings(test.name):
        if canonical(ending) in known_titles:
            return ending
    return ""


def endings(name: str) -> list[str]:
    """The name, and what is left of it as each word is taken from its start."""
    return _endings(name, _SPACE)


def _endings(name: str, separator: re.Pattern[str]) -> list[str]:
    return [name, *(name[match.end() :] for match in separator.finditer(name))]
