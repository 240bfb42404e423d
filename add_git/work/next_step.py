"""Where each task stands, and what comes next."""

from typing import NamedTuple

from add_git.bundle import commit_sealed, lifecycle
from add_git.bundle.edges import edges
from add_git.bundle.node import Node
from add_git.bundle.stamps import HARD_STOP
from add_git.checks.floors import floor
from add_git.load.change import Change
from add_git.work import readiness, remedies
from add_git.work.freshness import ReceiptState, receipt_states
from add_git.work.view import BundleView


class Progress(NamedTuple):
    standing: ReceiptState
    beat: str
    waits_for: list[str]
    """Predecessors that are not done."""
    blockers: list[str]
    next: str


def progress(view: BundleView, change: Change | None, tasks: list[Node]) -> list[Progress]:
    return [_of(view, change, standing) for standing in receipt_states(view.bundle, tasks)]


def _of(view: BundleView, change: Change | None, standing: ReceiptState) -> Progress:
    task, bundle = standing.task, view.bundle
    if not task.is_open_task and readiness.is_closed(view, task):
        return Progress(standing, task.status, [], [], "")
    earlier = (bundle.node(edge.target(bundle.has)) for edge in edges(task.path, task.values, lifecycle.WAITS_FOR))
    waits_for = [*dict.fromkeys(node.slug for node in earlier if node and node.is_open_task)]
    if commit_sealed.has_checks(task) and not task.stamps:
        sealed = any(mark.is_seal for mark in view.seal_commits.get(task.slug, []))
        return Progress(standing, task.status, waits_for, [], remedies.mark(task, "verify" if sealed else "freeze"))
    least = floor(view, task, change)
    if unsealed := next(readiness.to_close(task, least), None):
        unwritten = list(readiness.to_freeze(task))
        blockers = [f"line {each.line}: {each.message}" for each in unwritten]
        if not blockers and lifecycle.standing_seal(task):
            blockers = [unsealed.message]
        return Progress(standing, "todo" if task.status == "todo" else "direction", waits_for, blockers, unsealed.fix)
    obstacles = list(readiness.to_pass(view, standing))
    gate = lifecycle.standing_gate(task)
    stopped = [f"HARD-STOP: {gate.text('reason')}"] if gate and gate.outcome == HARD_STOP else []
    blockers = stopped + [each.message for each in obstacles if standing.receipt]
    if not obstacles:
        return Progress(standing, "verify", waits_for, blockers, remedies.gate(task, least))
    command = standing.receipt.arguments if standing.receipt and obstacles[0].fix == remedies.run(task) else []
    return Progress(standing, "build", waits_for, blockers, remedies.rerun(task, command) or obstacles[0].fix)
