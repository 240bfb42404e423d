"""Whether each task's latest receipt still matches its scope."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.stamps import latest
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle
from add_git.work import remedies
from add_git.work.scope_digest import Freshness, freshness
from add_git.work.view import BundleView

FRESH, STALE, UNSCOPED, NO_RECEIPT = "fresh", "stale", "unscoped", "no-receipt"


class ReceiptState(NamedTuple):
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


def receipt_states(bundle: Bundle, tasks: list[Node]) -> list[ReceiptState]:
    receipts = {task.path: bundle.latest_receipt(task) for task in tasks}
    runs = [(task, receipt) for task in tasks if (receipt := receipts[task.path])]
    differences = {task.path: found for (task, _), found in zip(runs, freshness(bundle, runs), strict=True)}
    return [
        ReceiptState(bundle, task, receipts[task.path], differences.get(task.path, Freshness([], [], [])))
        for task in tasks
    ]


def stale(view: BundleView) -> Iterator[Finding]:
    tasks = [task for task in view.tasks if not task.is_withdrawn]
    for _, task, receipt, difference in receipt_states(view.bundle, tasks):
        if receipt and not difference.is_fresh:
            run = latest(task.stamps, "run")
            line = run.line if run else task.line("scope")
            message = f"{receipt.name} no longer matches the scope"
            yield view.finding("receipt_stale", task.path, line, message, remedies.run(task), *difference.lines())
