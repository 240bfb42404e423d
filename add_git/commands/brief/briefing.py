"""What every form of `brief` returns."""

from typing import NamedTuple

HANDOVER = "handover"
TASK = "task"
FILE = "file"


class Briefing(NamedTuple):
    kind: str
    facts: dict[str, str]
    """Single values, such as the task and its next command. An empty one is not known."""
    parts: dict[str, list[str]]
    """Lists of entries. An entry may have several lines, and is shown whole or not at all."""
    notes: tuple[str, ...] = ()
    """add-git's own words. They hold no text from the repository."""
