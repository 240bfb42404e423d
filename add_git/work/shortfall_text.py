"""What to tell someone whose listed checks did not all pass."""

from collections.abc import Sequence

from add_git.bundle.contract import Check
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.code.reported import ABSENT
from add_git.text import capped
from add_git.work import remedies
from add_git.work.task import Task
from add_git.work.view import BundleView


def details(receipt: Receipt, shortfalls: Sequence[tuple[Check, str]]) -> tuple[str, ...]:
    lines = []
    for check, result in shortfalls:
        lines.append(f"{check.test} {result}")
        lines += reported_names(receipt, check)
    return tuple(lines)


def reported_names(receipt: Receipt, check: Check) -> tuple[str, ...]:
    """The tests that kept a check from passing or, if it names none, those with the nearest names."""
    matches = receipt.reported.matching(check.test)
    if not matches:
        return tuple(f"  nearest: {test}" for test in receipt.nearest(check.test))
    return tuple(capped([f"  failed or did not run: {test}" for test in matches if not receipt.outcomes[test]]))


def cure(view: BundleView, task: Node, shortfalls: Sequence[tuple[Check, str]]) -> str:
    """The same run again would end the same way, so the cure starts with what must change."""
    if not shortfalls:
        first = "add a check under CHECKS for each rule"
    elif any(result == ABSENT for _, result in shortfalls):
        first = "write the missing test, have the command run it, or correct its name under CHECKS"
    else:
        return remedies.steps("make each of these tests run and pass", remedies.run(task))
    return remedies.steps(first, Task(view, task).freeze_cure(), remedies.run(task))
