"""Removing a lane that has landed. One that has anything that the trunk lacks stays."""

import os

from add_git import disk
from add_git.git import landing, worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import Branch, work_in


def remove_lane(repo: Repository, lane: Branch, trunk: Branch) -> str:
    """Returns why the lane stays. That is empty if it is gone."""
    if lane.path and os.path.samefile(lane.path, repo.root):
        return "the main worktree has it"
    has_more = f"it has work that {trunk.name} lacks: {lane.path or lane.name}"
    uncommitted = lane.uncommitted()
    if lane.has_moved() or work_in(uncommitted):
        return has_more
    if lane.path and (worktrees.is_busy(lane.path) or _has_clashing_receipts(repo, lane, trunk)):
        return has_more

    for bytecode in uncommitted.untracked:
        disk.remove(os.path.join(lane.path, bytecode))
    try:
        if lane.path:
            worktrees.remove(repo, lane.path)
        else:
            worktrees.prune(repo)
    except GitFailed as error:
        return f"git would not remove it: {' '.join(error.details)}"
    landing.delete_branch(repo, lane.name, lane.tip)
    return ""


def _has_clashing_receipts(repo: Repository, lane: Branch, trunk: Branch) -> bool:
    """Copy the receipts that git ignores to the trunk's checkout, and say whether any could not be copied."""
    if repo.is_bare and not trunk.path:
        return False
    return bool(ignored_receipts.carry(Committed(repo, lane.tip), lane.path, trunk.path or repo.root))
