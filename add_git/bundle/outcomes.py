"""Matching the tests that CHECKS names with the ids that a runner reported."""

from collections.abc import Mapping

from add_git.bundle import contract
from add_git.bundle.contract import Check
from add_git.bundle.node import Node

PASSED = "passed"
FAILED = "did not pass"
ABSENT = "was not reported"
AMBIGUOUS = "matches several tests"


class Reported:
    """Whether each test of a run passed, by the id that the runner gave it."""

    def __init__(self, passed: Mapping[str, bool]) -> None:
        self.passed = passed
        self._by_name: dict[str, list[str]] = {}
        for test in passed:
            self._by_name.setdefault(_name(test), []).append(test)

    def matching(self, test: str) -> list[str]:
        """The reported ids that a check's test may mean."""
        if test in self.passed:
            return [test]
        candidates = self._by_name.get(_name(test), [])
        is_bare_name = "::" not in test and "[" not in test
        if is_bare_name:
            return candidates

        class_name = _class_name(test)
        parameters = _parameters(test)
        if parameters:
            candidates = [candidate for candidate in candidates if _parameters(candidate) == parameters]
        return [candidate for candidate in candidates if _may_be_same_class(class_name, _class_name(candidate))]

    def outcome(self, test: str) -> str:
        found = self.matching(test)
        if not found:
            return ABSENT
        if len(found) > 1 and len(set(map(_class_name, found))) > 1:
            return AMBIGUOUS
        for reported in found:
            if not self.passed[reported]:
                return FAILED
        return PASSED

    def shortfalls(self, task: Node) -> list[tuple[Check, str]]:
        """The listed checks that did not pass, with the outcome of each."""
        found = []
        for check in contract.listed_checks(task):
            outcome = self.outcome(check.test)
            if outcome != PASSED:
                found.append((check, outcome))
        return found


def unproven(task: Node, shortfalls: list[tuple[Check, str]]) -> list[str]:
    """The task's obligations that no passing check covers."""
    not_passed = [check for check, _ in shortfalls]
    proven = set()
    for check in contract.listed_checks(task):
        if check not in not_passed:
            proven.update(check.covers)
    return [referent for referent in contract.obligations(task) if referent not in proven]


def _name(test: str) -> str:
    """The test's own name, without its class and its parameters."""
    name = test.partition("[")[0].rpartition("::")[2]
    # A check's id can hold no space, so `_` stands for one, here and in the other parts.
    return name.replace(" ", "_")


def _class_name(test: str) -> str:
    """The dotted class of a JUnit id or of a pytest node id."""
    owners = test.partition("[")[0].split("::")[:-1]
    dotted = ".".join([owner.removesuffix(".py") for owner in owners])
    return dotted.replace("/", ".").replace(" ", "_")


def _parameters(test: str) -> str:
    _, bracket, rest = test.partition("[")
    return bracket + rest.replace(" ", "_")


def _may_be_same_class(named: str, reported: str) -> bool:
    """A runner that starts in another folder reports a shorter or a longer class than the check names."""
    if not named or not reported:
        return True
    return f".{named}".endswith(f".{reported}") or reported.endswith(f".{named}")
