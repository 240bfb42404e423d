"""What a freeze or a gate decided, and who decided it, as `status` and the reviewer's summary show it."""

from typing import NamedTuple

from add_git.bundle import commit_sealed, lifecycle
from add_git.bundle.authority import claimed
from add_git.bundle.node import Node
from add_git.bundle.stamps import RISK_ACCEPTED, Stamp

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


def gate_of(node: Node) -> Decision | None:
    """The verdict that stands. One that a later gate, a reopen or a drop replaced is history."""
    stamp = lifecycle.closing_stamp(node) or lifecycle.standing_gate(node)
    if stamp:
        return decision_of(stamp)
    if node.stamps or node.status == "dropped" or not commit_sealed.verdict(node):
        return None
    return Decision(commit_sealed.verdict(node), commit_sealed.verdict_reason(node))


def decision_of(stamp: Stamp) -> Decision:
    verdict = stamp.outcome
    if lifecycle.is_override(stamp):
        verdict = OVERRIDE
    reason = stamp.text("reason") or stamp.text("override")
    return Decision(verdict, reason, stamp.text("by"), claimed(stamp), stamp.date)
