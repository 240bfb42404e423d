"""What a task's stamps say of where it stands."""

from add_git.bundle import seals
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, RISK_ACCEPTED, SEALS, Stamp, latest

WAITS_FOR = ("depends_on", "needs")
PROGRESS = ("todo", "direction", "build", "verify", "done")


def closes(gate: Stamp) -> bool:
    return gate.outcome == PASS or (gate.outcome == RISK_ACCEPTED and bool(gate.text("reason").strip()))


def is_override(stamp: Stamp) -> bool:
    return stamp.act == "done" and bool(stamp.text("override").strip())


def needs_no_receipt(task: Node, gate: Stamp) -> bool:
    return task.word("kind") == "explore" and gate.text("kind").lower() == "sources"


def standing_gate(task: Node) -> Stamp | None:
    """The newest gate, unless a reopen, a drop or a changed seal has come after it."""
    gate = latest(task.stamps, "gate")
    later = task.stamps[gate.position + 1 :] if gate else []
    lapsed = gate and (resealed_since(task, gate) or any(stamp.act in ("reopen", "drop") for stamp in later))
    return None if lapsed else gate


def resealed_since(task: Node, stamp: Stamp) -> bool:
    return any(_moves_seal(task, later) for later in task.stamps[stamp.position + 1 :] if later.act in SEALS)


def override(task: Node) -> Stamp | None:
    """The stamp that closed the task over its standing gate."""
    gate = standing_gate(task)
    return next(filter(is_override, task.stamps[gate.position :]), None) if gate and not closes(gate) else None


def standing_seal(task: Node) -> Stamp | None:
    """The newest freeze, unless the task has since been dropped, or sent back to direction and not closed again."""
    seal = latest(task.stamps, *SEALS)
    holds = task.status != "dropped"
    for stamp in task.stamps[seal.position + 1 :] if seal and holds else []:
        if stamp.act == "drop" or (stamp.act == "reopen" and stamp.text("to").lower() == "direction"):
            holds = False
        elif (stamp.act == "gate" and closes(stamp)) or is_override(stamp):
            holds = True
    return seal if holds else None


def _moves_seal(task: Node, stamp: Stamp) -> bool:
    earlier = latest(task.stamps[: stamp.position], *SEALS)
    if not earlier:
        return False
    # Where a digest is lacking, only the contract as it stands can show that nothing moved.
    if not earlier.text("direction"):
        return True
    if all(stamp.text(key) == earlier.text(key) for key in ("direction", "binding")):
        return False
    return not (seals.matches(task, earlier) and seals.matches(task, stamp))


def closing_stamp(task: Node) -> Stamp | None:
    """The gate or the override by which the task is, or may be, done."""
    gate = standing_gate(task) if task.status != "dropped" else None
    return gate if gate and closes(gate) else gate and override(task)
