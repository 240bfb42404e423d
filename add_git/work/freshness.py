"""Whether a receipt still matches the files of its task's scope."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.load.bundle import Bundle
from add_git.work.scope_digest import Freshness, freshness

FRESH = "fresh"
STALE = "stale"
UNSCOPED = "unscoped"
NO_RECEIPT = "no-receipt"


class ReceiptState(NamedTuple):
    """A task's latest receipt, and how the scope differs from what that run saw."""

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
        if not self.task.texts("scope"):
            return UNSCOPED
        return FRESH


def receipt_states(bundle: Bundle, tasks: Sequence[Node]) -> list[ReceiptState]:
    """The state of each task, with all scopes hashed in one go."""
    receipts = [bundle.latest_receipt(task) for task in tasks]
    runs = [(task, receipt) for task, receipt in zip(tasks, receipts, strict=True) if receipt]
    differences = iter(freshness(bundle, runs))
    states = []
    for task, receipt in zip(tasks, receipts, strict=True):
        difference = Freshness([], [], [])
        if receipt:
            difference = next(differences)
        states.append(ReceiptState(bundle, task, receipt, difference))
    return states


def receipt_state(bundle: Bundle, task: Node) -> ReceiptState:
    return receipt_states(bundle, [task])[0]


def unseen_by(receipt: Receipt, bundle: Bundle, task: Node) -> Freshness:
    """What the task's scope has in this version of the bundle that a run did not see."""
    return freshness(bundle, [(task, receipt)])[0]
