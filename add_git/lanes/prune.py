"""`lane --prune`: removing the lanes that have landed."""

from typing import NamedTuple

from add_git import disk
from add_git.commands.landed import Landings
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.judge.project import Project
from add_git.lanes.branches import Branch, landing_lock, lanes, local_trunk, main_worktree
from add_git.lanes.removal import LaneStays, remove_lane


class Pruned(NamedTuple):
    branch: str
    landed_on: str
    removed: bool
    notes: list[str]
    """Why it stays, or else where its ignored files are kept."""


def prune(project: Project) -> list[Pruned]:
    here = project.repo
    stores = project.stores
    with disk.lock(landing_lock(here), lambda: None):
        checkouts = worktrees.listed(here)
        repo = main_worktree(here, checkouts)
        in_main_worktree = project.reopened(repo)
        main, trunk_tip = local_trunk(in_main_worktree)
        trunk = Branch(repo, main.name, trunk_tip, checkouts)
        found = lanes(repo, stores, checkouts).values()
        landings = Landings(in_main_worktree, {lane.tip for lane in found})
        landed_on = {lane: landings.landed_on(lane.name, lane.tip) for lane in found}
        return [_remove(repo, lane, trunk, label) for lane, label in landed_on.items() if label]


def _remove(repo: Repository, lane: Branch, trunk: Branch, landed_on: str) -> Pruned:
    try:
        notes = remove_lane(repo, lane, trunk)
    except LaneStays as reason:
        return Pruned(lane.name, landed_on, removed=False, notes=[str(reason)])
    return Pruned(lane.name, landed_on, removed=True, notes=notes)
