"""What a run leaves unproven of a task."""

from add_git.bundle import contract
from add_git.bundle.contract import Check
from add_git.bundle.node import Node
from add_git.code.reported import PASSED, Reported


def shortfalls(task: Node, reported: Reported) -> list[tuple[Check, str]]:
    """The listed checks that did not pass, with the outcome of each."""
    found = []
    for check in contract.listed_checks(task):
        outcome = reported.outcome(check.test)
        if outcome != PASSED:
            found.append((check, outcome))
    return found


def unproven(task: Node, shortfalls: list[tuple[Check, str]]) -> list[str]:
    """The task's obligations that no passing check covers."""
    not_passed = {check.line for check, _ in shortfalls}
    proven = set()
    for check in contract.listed_checks(task):
        if check.line not in not_passed:
            proven.update(check.covers)
    return [referent for referent in contract.obligations(task) if referent not in proven]
