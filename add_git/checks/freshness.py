"""Whether each task's latest receipt still matches its scope."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.stamps import latest
from add_git.checks import remedies
from add_git.checks.case import Case
from add_git.checks.finding import Finding
from add_git.load.bundle import Bundle
from add_git.load.hasher import Freshness, freshness

FRESH, STALE, UNSCOPED, NO_RECEIPT = "fresh", "stale", "unscoped", "no-receipt"


class Standing(NamedTuple):
    """How a task's latest receipt stands."""

    bundle: Bundle
    task: Node
    receipt: Receipt | None
    difference: Freshness

    @property
    def state(self) -> str:
        if not self.receipt:
            return NO_RECEIPT
        if not self.difference.is_fresh:
            return STALE
        return FRESH if self.task.texts("scope") else UNSCOPED


def standings(bundle: Bundle, tasks: list[Node]) -> list[Standing]:
    receipts = {task.path: bundle.latest_receipt(task) for task in tasks}
    runs = [(task, receipt) for task in tasks if (receipt := receipts[task.path])]
    differences = {task.path: found for (task, _), found in zip(runs, freshness(bundle, runs), strict=True)}
    return [
        Standing(bundle, task, receipts[task.path], differences.get(task.path, Freshness([], [], []))) for task in tasks
    ]


def stale(case: Case) -> Iterator[Finding]:
    tasks = [task for task in case.tasks if not task.is_withdrawn]
    for _, task, receipt, difference in standings(case.bundle, tasks):
        if receipt and not difference.is_fresh:
            run = latest(task.stamps, "run")
            line = run.line if run else task.line("scope")
            message = f"{receipt.name} no longer matches the scope"
            yield case.finding("receipt_stale", task.path, line, message, remedies.run(task), *difference.lines())
