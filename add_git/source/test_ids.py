"""Matching the names that people give tests with the ids that runners report."""

import glob
import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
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
# In the title of `test.each`, or in a template string. A title is spelled with `_` for a space by then.
_PLACEHOLDER = re.compile(r"%[sdifjoOp#$]|\$\{[^}]*\}|\$[A-Za-z0-9#][A-Za-z0-9.]*")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")


PASSED = "passed"
FAILED = "did not pass"
ABSENT = "was not reported"
_MAX_NEAREST = 3
# What a person writes between a class or a file and the name of its test.
_AFTER_OWNER = re.compile(r"::|[.#]| > |_>_")
_WITHIN_OWNER = re.compile(r"\.py::|::|[/\\$+]")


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


def without_parameters(test: str) -> str:
    owner, name = parse(test)
    return f"{owner}::{name.partition('[')[0]}"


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


def known_title(test: ReportedId, known_titles: Collection[str]) -> str:
    """The longest of the titles that a joined name ends with, or the empty string."""
    for ending in endings(test.name):
        if canonical(ending) in known_titles:
            return ending
    return ""


def endings(name: str) -> list[str]:
    """The name, and what is left of it as each word is taken from its start."""
    return _endings(name, _SPACE)


class Reported:
    """Whether each test of a run passed, by the id that the runner gave it."""

    def __init__(
        self, passed: Mapping[str, bool], known_titles: Collection[str] = (), *, whole_names_first: bool = False
    ) -> None:
        """`known_titles` say where a test's own title starts in the names that Jest joins with spaces.

        With `whole_names_first`, a name that is all of some test's does not also mean those in a `describe`.
        """
        self._whole_names_first = whole_names_first
        self.passed = passed
        self._known_titles = frozenset(map(canonical, known_titles))

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        """For each name, the ids of the tests that it may mean, and the owner of each."""
        found: dict[str, list[tuple[str, str]]] = {}
        for test in self.passed:
            for owner, name in _canonical_names(test, self._known_titles):
                found.setdefault(name, []).append((test, owner))
        return found

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """Where a joined name has no known title, any ending of it may be the title."""
        found: dict[str, list[str]] = {}
        for test in self.passed:
            parsed = parse(test)
            if parsed.is_joined and not known_title(parsed, self._known_titles):
                for ending in endings(parsed.name):
                    found.setdefault(canonical(ending), []).append(test)
        return found

    def matching(self, test: str) -> list[str]:
        """The reported ids that a check's test may mean."""
        if test in self.passed:
            return [test]
        name = canonical(test)
        found = [reported for reported, _ in self._by_name.get(name, [])]
        found = found or self._matching_with_owner(test) or self._by_ending.get(name, [])
        found = found or self._matching_template(test) or self._by_describe.get(name, [])
        if self._whole_names_first:
            found = [reported for reported in found if _whole_name(reported) == name] or found
        return list(dict.fromkeys(found))

    def _matching_with_owner(self, test: str) -> list[str]:
        """The check may start with a class or a file, and any of its separators may be the one that ends it."""
        found = []
        for separator in _AFTER_OWNER.finditer(test):
            named_owner = _dotted(test[: separator.start()])
            name = canonical(test[separator.end() :])
            for reported, owner in self._by_name.get(name, []):
                # Only after `::` is it certain that an owner was meant, and not the start of a title.
                has_no_owner = not owner and separator[0] == "::"
                if has_no_owner or _may_be_same_owner(named_owner, _dotted(owner)):
                    found.append(reported)
        return found

    def _matching_template(self, test: str) -> list[str]:
        """A title such as `turns %i into %i` stands for all the cases that were made from it."""
        fixed_parts = _PLACEHOLDER.split(canonical(test))
        # With no word of its own it would match every test.
        if len(fixed_parts) == 1 or not any(map(str.isalnum, "".join(fixed_parts))):
            return []
        template = "*".join(map(glob.escape, fixed_parts))
        found = [
            reported for name in self._by_name if fnmatchcase(name, template) for reported, _ in self._by_name[name]
        ]
        return found + [
            reported for name in self._by_ending if fnmatchcase(name, template) for reported in self._by_ending[name]
        ]

    @cached_property
    def _by_describe(self) -> dict[str, list[str]]:
        """The title of a `describe` stands for all the tests in it."""
        found: dict[str, list[str]] = {}
        for test in self.passed:
            for title in self._describes(parse(test)):
                found.setdefault(canonical(title), []).append(test)
        return found

    def _describes(self, test: ReportedId) -> list[str]:
        if not test.is_joined:
            groups = _DESCRIBE.split(test.name)[:-1]
            # Mocha gives the `describe` as the owner, where Node gives the word "test".
            if " " in test.name and test.owner != "test" and not _SCRIPT.search(test.owner):
                return [test.owner]
            return [*groups, " ".join(groups)] if groups else []
        title = known_title(test, self._known_titles)
        if title:
            return [test.name.removesuffix(title)]
        # Jest does not say where a `describe` ends, and this title is computed. It may start at any word.
        words = test.name.split()[:-1]
        return [" ".join(words[:end]) for end in range(1, len(words) + 1)]

    def outcome(self, test: str) -> str:
        """Every test that the name may mean must have passed."""
        found = self.matching(test)
        if not found:
            return ABSENT
        if all(self.passed[reported] for reported in found):
            return PASSED
        return FAILED

    def nearest(self, test: str) -> list[str]:
        """The reported ids that are most like a name that matches none."""
        # Only a refusal needs this, so the hooks do not import it as they start.
        from difflib import get_close_matches

        own_name = canonical(test.rpartition("::")[2])
        ids = {name: tests[0][0] for name, tests in self._by_name.items()}
        ids |= {name: tests[0] for name, tests in self._by_ending.items() if name not in ids}
        close = get_close_matches(own_name, ids, n=_MAX_NEAREST * 3)
        close = close or get_close_matches(own_name, ids, n=_MAX_NEAREST * 3, cutoff=0)
        return list(dict.fromkeys(ids[name] for name in close))[:_MAX_NEAREST]


# Each run of a proof reports the same tests again.
@lru_cache(maxsize=100_000)
def _canonical_names(test: str, known_titles: frozenset[str]) -> tuple[tuple[str, str], ...]:
    return tuple((owner, canonical(name)) for owner, name in set(names(parse(test), known_titles)))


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


def _endings(name: str, separator: re.Pattern[str]) -> list[str]:
    return [name, *(name[match.end() :] for match in separator.finditer(name))]


def _whole_name(test: str) -> str:
    return canonical(parse(test).name.partition("[")[0])


def _dotted(owner: str) -> str:
    """One spelling for a class, a package and the file of a pytest node id."""
    return canonical(_WITHIN_OWNER.sub(".", owner.removesuffix(".py")))


def _may_be_same_owner(named: str, reported: str) -> bool:
    """A runner that starts in another folder reports a shorter or a longer owner than the check names."""
    if not named or not reported:
        return False
    return f".{named}".endswith(f".{reported}") or reported.endswith(f".{named}")
