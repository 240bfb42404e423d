"""Who may freeze and gate a task."""

from add_git.bundle.stamps import Stamp

LADDER = PROCESS, AI_VERIFY, PLAN, HUMAN = "process", "ai-verify", "plan", "human"
_FLOORS = {"": PROCESS, "none": PROCESS, "mechanical": PROCESS, "data": PLAN, "architecture": PLAN}


def rank(authority: str) -> int:
    return LADDER.index(authority) if authority in LADDER else 0


def claimed(stamp: Stamp) -> str:
    return stamp.text("authority").lower() or PROCESS


def sensitivity_floor(sensitivity: str) -> str:
    """`security`, and any word that we do not know, needs a person."""
    return _FLOORS.get(sensitivity, HUMAN)
