"""Dropping a task that was done takes back its gate, and so needs the authority of its floor."""

from add_git.bundle import authority
from add_git.bundle.authority import PROCESS, rank
from add_git.bundle.node import Node
from add_git.bundle.stamps import latest
from add_git.load.change import Change


def drops_done_task(change: Change, task: Node) -> bool:
    """To archive a task counts, since an archived task may be deleted as a dropped one may."""
    return task.is_withdrawn and change.was_done(task)


def ends_with_drop(task: Node) -> bool:
    return bool(task.stamps) and task.stamps[-1].act == "drop"


def authority_of_drop(change: Change, task: Node) -> str:
    """What the change's own drop claims. A claim with no name, or a status with no stamp, is only process."""
    stamp = latest(task.stamps, "drop")
    if stamp is None or not change.is_new(task, stamp) or not stamp.text("by").strip():
        return PROCESS
    return authority.claimed(stamp)


def is_below_floor(change: Change, task: Node, least: str) -> bool:
    return drops_done_task(change, task) and rank(authority_of_drop(change, task)) < rank(least)
