"""Whether a receipt still matches the files of its task's scope."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.load.bundle import Bundle
from add_git.work.scope_digest import Freshness, freshness
from add_git.work.shared_files import without_shared
from add_git.work.view import BundleView

FRESH = "fresh"
STALE = "stale"
UNSCOPED = "unscoped"
NO_RECEIPT = "no-receipt"


class ReceiptState(NamedTuple):
    """A task's latest receipt, and how the scope differs from what that run saw."""

    view: BundleView
    task: Node
    receipt: Receipt | None
    difference: Freshness

    @property
    def bundle(self) -> Bundle:
        return self.view.bundle

    @property
    def state(self) -> str:
        if not self.receipt:
            return NO_RECEIPT
        if not self.difference.is_fresh:
            return STALE
        if not self.task.texts("scope"):
            return UNSCOPED
        return FRESH


def receipt_states(view: BundleView, tasks: Sequence[Node]) -> list[ReceiptState]:
    """The state of each task, with all scopes hashed in one go."""
    bundle = view.bundle
    receipts = [bundle.latest_receipt(task) for task in tasks]
    runs = [(task, receipt) for task, receipt in zip(tasks, receipts, strict=True) if receipt]
    differences = iter(_unseen_by_each(view, runs))
    states = []
    for task, receipt in zip(tasks, receipts, strict=True):
        difference = Freshness([], [], [])
        if receipt:
            difference = next(differences)
        states.append(ReceiptState(view, task, receipt, difference))
    return states


def receipt_state(view: BundleView, task: Node) -> ReceiptState:
    return receipt_states(view, [task])[0]


def unseen_by(receipt: Receipt, view: BundleView, task: Node) -> Freshness:
    """What the task's scope has in this version of the bundle that a run did not see."""
    return _unseen_by_each(view, [(task, receipt)])[0]


def _unseen_by_each(view: BundleView, runs: Sequence[tuple[Node, Receipt]]) -> list[Freshness]:
    tasks = [task for task, _ in runs]
    return without_shared(view, zip(tasks, freshness(view.bundle, runs), strict=True))
