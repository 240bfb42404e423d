"""Who has each lane, here or on a remote, and whether it awaits merging."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from add_git.commands.landed import Landings
from add_git.git import worktrees
from add_git.git.branch_work import BranchTip, branch_tips
from add_git.git.repository import Repository
from add_git.judge.project import Project
from add_git.work import resolver
from add_git.work.store import DONE, OPEN, Store

IN_PROGRESS = "in-progress"
AWAITS_MERGE = "awaits-merge"
LANDED = "landed"


class LaneState(NamedTuple):
    branch: str
    ref: str
    """The copy of the branch that is furthest on, such as `task/price` or `origin/task/price`."""
    is_local: bool
    """Whether this clone has the branch as its own too."""
    path: str
    """Its worktree, if it has one."""
    owner: str
    """The author of its newest commit. It is empty until there is one."""
    state: str
    landed_on: str
    is_done_on_trunk: bool
    day: str
    """That of its newest commit. It is empty until there is one."""


def lane_states(project: Project, stores: Sequence[Store]) -> list[LaneState]:
    repo = project.repo
    copies = _copies_by_branch(repo, stores)
    if not copies:
        return []
    landings = Landings(project, {copy.commit for each in copies.values() for copy in each})
    paths = {checkout.branch: checkout.path for checkout in worktrees.listed(repo)}
    states = []
    for branch, each in sorted(copies.items()):
        tip = furthest(each, landings)
        owner = ""
        day = ""
        if landings.own_commits(tip.commit):
            owner = tip.author
            day = tip.day
        landed_on = landings.landed_on(branch, tip.commit)
        state = LANDED
        if not landed_on:
            state = _state_before_landing(stores, tip)
        is_local = any(not copy.remote for copy in each)
        path = paths.get(branch, "")
        is_done = landings.is_done(branch)
        states.append(LaneState(branch, tip.label, is_local, path, owner, state, landed_on, is_done, day))
    return states


def furthest(copies: Sequence[BranchTip], landings: Landings) -> BranchTip:
    """The local branch, or else origin's, unless another copy has all its commits and more."""
    best, *others = sorted(copies, key=lambda copy: (bool(copy.remote), copy.remote != "origin"))
    for other in others:
        has_more = landings.own_commits(other.commit) > landings.own_commits(best.commit)
        if has_more and not landings.landed_on(other.name, other.commit):
            best = other
    return best


def _copies_by_branch(repo: Repository, stores: Sequence[Store]) -> dict[str, list[BranchTip]]:
    copies = defaultdict(list)
    for tip in branch_tips(repo, {prefix for store in stores for prefix in store.branch_prefixes}):
        copies[tip.name].append(tip)
    return {branch: each for branch, each in copies.items() if not _is_left_on_remote(stores, each)}


def _is_left_on_remote(stores: Sequence[Store], copies: Sequence[BranchTip]) -> bool:
    """A remote may keep the branches of hundreds of finished tasks."""
    if not all(copy.remote for copy in copies):
        return False
    return any(found.item.state != OPEN for found in resolver.items_of_branch(stores, copies[0].name))


def _state_before_landing(stores: Sequence[Store], tip: BranchTip) -> str:
    """A ticket or a card has no verdict that would say that its work is finished."""
    at_tip = [store.at(tip.commit) for store in stores if store.has_receipts]
    found = resolver.items_of_branch([store for store in at_tip if store], tip.name)
    if any(each.item.state == DONE for each in found):
        return AWAITS_MERGE
    return IN_PROGRESS
