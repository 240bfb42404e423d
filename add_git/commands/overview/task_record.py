"""What a node has on record: its freeze, its run, its gate, and who last acted on it."""

from typing import NamedTuple

from add_git.bundle import commit_sealed, contract, lifecycle
from add_git.bundle.authority import claimed
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.stamps import RISK_ACCEPTED, Stamp
from add_git.work import red_checks
from add_git.work.rule_outcomes import RuleStatus, rules_of
from add_git.work.view import BundleView

OVERRIDE = "override of the gate"


class Decision(NamedTuple):
    """A freeze or a gate. A commit-sealed task has no stamp to say who made it, or when."""

    verdict: str
    reason: str
    by: str = ""
    authority: str = ""
    day: str = ""

    @property
    def accepts_a_risk(self) -> bool:
        return self.verdict in (RISK_ACCEPTED, OVERRIDE)


class TaskRecord(NamedTuple):
    goal: str
    rules: list[RuleStatus]
    freeze: Decision | None
    receipt: Receipt | None
    gate: Decision | None
    is_commit_sealed: bool
    on_base: dict[str, str]
    """What each check did on the base's code, if this clone has seen that."""


def task_record(view: BundleView, task: Node, receipt: Receipt | None) -> TaskRecord:
    freeze = None
    seal = lifecycle.standing_seal(task)
    if seal:
        freeze = _decision(seal)
    rules = rules_of(task, receipt)
    is_commit_sealed = commit_sealed.has_shape(task)
    on_base = red_checks.recalled(view, task)
    return TaskRecord(contract.goal(task), rules, freeze, receipt, gate_of(task), is_commit_sealed, on_base)


def gate_of(node: Node) -> Decision | None:
    """The verdict that stands. One that a later gate, a reopen or a drop replaced is history."""
    stamp = lifecycle.closing_stamp(node) or lifecycle.standing_gate(node)
    if stamp:
        return _decision(stamp)
    if node.stamps or node.status == "dropped" or not commit_sealed.verdict(node):
        return None
    return Decision(commit_sealed.verdict(node), commit_sealed.verdict_reason(node))


def _decision(stamp: Stamp) -> Decision:
    verdict = stamp.outcome
    if lifecycle.is_override(stamp):
        verdict = OVERRIDE
    reason = stamp.text("reason") or stamp.text("override")
    return Decision(verdict, reason, stamp.text("by"), claimed(stamp), stamp.date)


def last_signer(task: Node) -> str:
    """A run is stamped in the name of a process, which is nobody's."""
    for stamp in reversed(task.stamps):
        name = stamp.text("by")
        if name and not name.startswith("process:"):
            return name
    return ""


def last_stamped(task: Node) -> str:
    return max((stamp.date for stamp in task.stamps), default="")
