"""What a task's stamps say of where it stands, and who may add one."""

from collections.abc import Sequence

from add_git.bundle import seals
from add_git.bundle.node import PASS, RISK_ACCEPTED, SEALS, Node, Stamp, latest

PROCESS = "process"
AI_VERIFY = "ai-verify"
PLAN = "plan"
HUMAN = "human"

# From the least authority to the most.
LADDER = (PROCESS, AI_VERIFY, PLAN, HUMAN)

_FLOOR_BY_SENSITIVITY = {
    "": PROCESS,
    "none": PROCESS,
    "mechanical": PROCESS,
    "data": PLAN,
    "architecture": PLAN,
}

WAITS_FOR = ("depends_on", "needs")
PROGRESS = ("todo", "direction", "build", "verify", "done")


def closes(gate: Stamp) -> bool:
    if gate.outcome == RISK_ACCEPTED:
        return bool(gate.text("reason").strip())
    return gate.outcome == PASS


def is_override(stamp: Stamp) -> bool:
    return stamp.act == "done" and bool(stamp.text("override").strip())


def needs_no_receipt(task: Node, gate: Stamp) -> bool:
    return task.word("kind") == "explore" and gate.text("kind").lower() == "sources"


def standing_gate(task: Node) -> Stamp | None:
    """The newest gate, unless a reopen, a drop or a changed seal has come after it."""
    gate = latest(task.stamps, "gate")
    if gate is None or resealed_since(task, gate):
        return None
    if latest(task.stamps[gate.position + 1 :], "reopen", "drop"):
        return None
    return gate


def resealed_since(task: Node, stamp: Stamp) -> bool:
    return any(later.act in SEALS and _moves_seal(task, later) for later in task.stamps[stamp.position + 1 :])


def override(task: Node) -> Stamp | None:
    """The stamp that closed the task over its standing gate."""
    gate = standing_gate(task)
    if gate is None or closes(gate):
        return None
    for stamp in task.stamps[gate.position :]:
        if is_override(stamp):
            return stamp
    return None


def standing_seal(task: Node) -> Stamp | None:
    if task.status == "dropped":
        return None
    return seal_among(task.stamps)


def seal_among(stamps: Sequence[Stamp]) -> Stamp | None:
    """The newest freeze, unless the task was then dropped, or sent back to direction, and not closed again."""
    seal = latest(stamps, *SEALS)
    if seal is None:
        return None
    standing: Stamp | None = seal
    for stamp in stamps[seal.position + 1 :]:
        if _lifts_seal(stamp):
            standing = None
        elif (stamp.act == "gate" and closes(stamp)) or is_override(stamp):
            standing = seal
    return standing


def _lifts_seal(stamp: Stamp) -> bool:
    return stamp.act == "drop" or (stamp.act == "reopen" and stamp.text("to").lower() == "direction")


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
    if task.status == "dropped":
        return None
    gate = standing_gate(task)
    if gate and closes(gate):
        return gate
    return override(task)


# Who may freeze and gate a task


def rank(authority: str) -> int:
    """An authority that we do not know ranks lowest."""
    if authority not in LADDER:
        return 0
    return LADDER.index(authority)


def claimed(stamp: Stamp) -> str:
    return stamp.text("authority").lower() or PROCESS


def is_above_process(stamp: Stamp) -> bool:
    return rank(claimed(stamp)) > rank(PROCESS)


def sensitivity_floor(sensitivity: str) -> str:
    """The least authority that may sign. `security`, and any word that we do not know, needs a person."""
    return _FLOOR_BY_SENSITIVITY.get(sensitivity, HUMAN)
