"""Matching the tests that CHECKS names with the ids that a runner reported."""

from collections.abc import Mapping

from add_git.bundle import contract
from add_git.bundle.contract import Check
from add_git.bundle.node import Node

PASSED, FAILED, ABSENT, AMBIGUOUS = "passed", "did not pass", "was not reported", "matches several tests"


def _name(test: str) -> str:
    # A check's id can hold no space, so `_` stands for one.
    return test.partition("[")[0].rpartition("::")[2].replace(" ", "_")


def _parts(test: str) -> tuple[str, str]:
    """The dotted class and the parameters, of a JUnit id or of a pytest node id."""
    stem, bracket, parameters = test.replace(" ", "_").partition("[")
    owners = stem.split("::")[:-1]
    return ".".join(owner.removesuffix(".py").replace("/", ".") for owner in owners), bracket + parameters


class Reported:
    """Whether each test of a run passed, by the id that the runner gave it."""

    def __init__(self, passed: Mapping[str, bool]) -> None:
        self.passed = passed
        self._by_name: dict[str, list[str]] = {}
        for test in passed:
            self._by_name.setdefault(_name(test), []).append(test)

    def matching(self, test: str) -> list[str]:
        if test in self.passed:
            return [test]
        candidates = self._by_name.get(_name(test), [])
        if "::" not in test and "[" not in test:
            return candidates
        owner, parameters = _parts(test)
        # A runner started in a subfolder reports a shorter class than the node id has.
        return [
            candidate
            for candidate, (other, its_parameters) in zip(candidates, map(_parts, candidates), strict=True)
            if parameters in ("", its_parameters)
            and (not owner or not other or f".{owner}".endswith(f".{other}") or other.endswith(f".{owner}"))
        ]

    def outcome(self, test: str) -> str:
        found = self.matching(test)
        if not found:
            return ABSENT
        if len(found) > 1 and len({_parts(candidate)[0] for candidate in found}) > 1:
            return AMBIGUOUS
        return PASSED if all(map(self.passed.__getitem__, found)) else FAILED

    def shortfalls(self, task: Node) -> list[tuple[Check, str]]:
        """The listed checks that did not pass, with what became of each."""
        return [(check, said) for check in contract.listed_checks(task) if (said := self.outcome(check.test)) != PASSED]


def unproven(task: Node, shortfalls: list[tuple[Check, str]]) -> list[str]:
    """The task's obligations that no passing check covers."""
    lacking = [check for check, _ in shortfalls]
    proven = {referent for check in contract.listed_checks(task) if check not in lacking for referent in check.covers}
    return [referent for referent in contract.obligations(task) if referent not in proven]
