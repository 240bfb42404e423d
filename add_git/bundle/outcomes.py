"""Matching the tests that CHECKS names with the ids that a runner reported."""

from collections.abc import Mapping

from add_git.bundle import contract
from add_git.bundle.node import Node

PASSED, FAILED, ABSENT, AMBIGUOUS = "passed", "did not pass", "was not reported", "matches several tests"


def _parts(test: str) -> tuple[str, str, str]:
    """The dotted class, the name and the parameters, of a JUnit id or of a pytest node id."""
    # A check's id can hold no space, so `_` stands for one.
    stem, bracket, parameters = test.replace(" ", "_").partition("[")
    *owners, name = stem.split("::")
    return ".".join(owner.removesuffix(".py").replace("/", ".") for owner in owners), name, bracket + parameters


def matching(test: str, reported: Mapping[str, bool]) -> list[str]:
    if test in reported:
        return [test]
    owner, name, parameters = _parts(test)
    # A runner started in a subfolder reports a shorter class than the node id has.
    return [
        candidate
        for candidate in reported
        if name in candidate.replace(" ", "_")
        and (other := _parts(candidate))[1] == name
        and parameters in ("", other[2])
        and (not owner or not other[0] or f".{owner}".endswith(f".{other[0]}") or other[0].endswith(f".{owner}"))
    ]


def outcome(test: str, reported: Mapping[str, bool]) -> str:
    found = matching(test, reported)
    if not found:
        return ABSENT
    if len({_parts(candidate)[0] for candidate in found}) > 1:
        return AMBIGUOUS
    return PASSED if all(reported[candidate] for candidate in found) else FAILED


def unproven(task: Node, reported: Mapping[str, bool]) -> list[str]:
    """The task's obligations that no passing check covers."""
    passing = (check for check in contract.listed_checks(task) if outcome(check.test, reported) == PASSED)
    proven = {referent for check in passing for referent in check.covers}
    return [referent for referent in contract.obligations(task) if referent not in proven]
