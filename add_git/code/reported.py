"""Matching the name that a person gives a test with the ids that a runner reported."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property

from add_git.code import titles

PASSED = "passed"
FAILED = "did not pass"
ABSENT = "was not reported"

_MAX_NEAREST = 3
# What a person writes between a class or a file and the name of its test.
_AFTER_OWNER = re.compile(r"::|[.#]| > |_>_")
_WITHIN_OWNER = re.compile(r"\.py::|::|[/\\$+]")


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
        self._known_titles = {titles.canonical(title) for title in known_titles}

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        """For each name, the ids of the tests that it may mean, and the owner of each."""
        found: dict[str, list[tuple[str, str]]] = {}
        for test in self.passed:
            for owner, name in set(titles.names(titles.parse(test), self._known_titles)):
                found.setdefault(titles.canonical(name), []).append((test, owner))
        return found

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """Where a joined name has no known title, any ending of it may be the title."""
        found: dict[str, list[str]] = {}
        for test in self.passed:
            parsed = titles.parse(test)
            if parsed.is_joined and not titles.known_title(parsed, self._known_titles):
                for ending in titles.endings(parsed.name):
                    found.setdefault(titles.canonical(ending), []).append(test)
        return found

    def matching(self, test: str) -> list[str]:
        """The reported ids that a check's test may mean."""
        if test in self.passed:
            return [test]
        name = titles.canonical(test)
        found = [reported for reported, _ in self._by_name.get(name, [])]
        found = found or self._matching_with_owner(test) or self._by_ending.get(name, [])
        if self._whole_names_first:
            found = [reported for reported in found if _whole_name(reported) == name] or found
        return list(dict.fromkeys(found))

    def _matching_with_owner(self, test: str) -> list[str]:
        """The check may start with a class or a file, and any of its separators may be the one that ends it."""
        found = []
        for separator in _AFTER_OWNER.finditer(test):
            named_owner = _dotted(test[: separator.start()])
            name = titles.canonical(test[separator.end() :])
            for reported, owner in self._by_name.get(name, []):
                # Only after `::` is it certain that an owner was meant, and not the start of a title.
                has_no_owner = not owner and separator[0] == "::"
                if has_no_owner or _may_be_same_owner(named_owner, _dotted(owner)):
                    found.append(reported)
        return found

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

        own_name = titles.canonical(test.rpartition("::")[2])
        ids = {name: tests[0][0] for name, tests in self._by_name.items()}
        ids |= {name: tests[0] for name, tests in self._by_ending.items() if name not in ids}
        close = get_close_matches(own_name, ids, n=_MAX_NEAREST * 3)
        close = close or get_close_matches(own_name, ids, n=_MAX_NEAREST * 3, cutoff=0)
        return list(dict.fromkeys(ids[name] for name in close))[:_MAX_NEAREST]


def _whole_name(test: str) -> str:
    return titles.canonical(titles.parse(test).name.partition("[")[0])


def _dotted(owner: str) -> str:
    """One spelling for a class, a package and the file of a pytest node id."""
    return titles.canonical(_WITHIN_OWNER.sub(".", owner.removesuffix(".py")))


def _may_be_same_owner(named: str, reported: str) -> bool:
    """A runner that starts in another folder reports a shorter or a longer owner than the check names."""
    if not named or not reported:
        return False
    return f".{named}".endswith(f".{reported}") or reported.endswith(f".{named}")
