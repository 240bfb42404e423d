"""Who may freeze and gate a task."""

from add_git.bundle.stamps import Stamp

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
