"""The lanes and the trunk as branches: the worktree of each, who has it, and whether it awaits merging."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from add_git.base.errors import Failure, Refusal
from add_git.git import landing, uncommitted, worktrees
from add_git.git.branches import BranchTip, branch_tips
from add_git.git.command import GitFailed
from add_git.git.landing import LandingSettings, fast_forward_checkout
from add_git.git.repository import Repository
from add_git.git.worktrees import Worktree
from add_git.lanes.landed import Landings
from add_git.lanes.request import decide, wait
from add_git.stores.project import Project
from add_git.suite.furnish import is_by_product
from add_git.work import resolver
from add_git.work.store import DONE, OPEN, Store, lane_prefixes
from add_git.work.trunk import Trunk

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
    tip: str
    base: str | None
    """Where it parts from the trunk."""

    @property
    def worktree(self) -> str:
        """Its path, unless a remote's copy is further on than what is checked out there."""
        if self.ref == self.branch:
            return self.path
        return ""


class Branch:
    """A lane or the trunk as a local branch, with the worktree that has it."""

    def __init__(self, repo: Repository, name: str, tip: str, checkouts: Sequence[Worktree]) -> None:
        self._repo = repo
        self.name = name
        self.tip = tip
        self.path = ""
        """It is empty if no worktree has the branch."""
        self.missing_path = ""
        """Where git expects its worktree, if that folder is not there."""
        self.pushed: dict[str, str] = {}
        """For a lane, the commit of each remote's copy as last fetched, by a name such as `origin/task/price`."""
        for checkout in checkouts:
            if checkout.branch == name and os.path.isdir(checkout.path):
                self.path = checkout.path
            elif checkout.branch == name:
                self.missing_path = checkout.path

    @cached_property
    def checkout(self) -> Repository:
        if self.path == self._repo.root:
            return self._repo
        return Repository(self.path)

    def has_moved(self) -> bool:
        return self._repo.objects.ref_target(f"refs/heads/{self.name}") != self.tip

    def uncommitted(self) -> uncommitted.Uncommitted:
        if not self.path:
            return uncommitted.Uncommitted([], [], [])
        return uncommitted.uncommitted(self.checkout)

    def forget_missing_worktree(self) -> None:
        """Git would not check the branch out again, and moving it would put that worktree's index out of step."""
        if not self.missing_path:
            return
        if not worktrees.forget_missing(self._repo, self.missing_path):
            why = f"the worktree of {self.name} is not at {self.missing_path}, and it is locked or has unsaved work"
            raise Refusal(why, "put it back or, if it has moved, git worktree repair <its new path>")
        self.missing_path = ""

    def fast_forward(self, commit: str, settings: LandingSettings, again: str) -> None:
        """Move the branch and its worktree, and never over a person's work. `again` is the command that resumes."""
        if commit == self.tip:
            return
        if not self._is_as_it_was():
            raise wait(f"{self.name} has moved meanwhile", again)
        self.forget_missing_worktree()
        try:
            if self.path:
                fast_forward_checkout(self.checkout, settings, self.tip, commit)
            else:
                landing.move_branch(self._repo, self.name, self.tip, commit)
        except GitFailed as error:
            raise decide(f"git would not move {self.name}", f"correct that, then {again}", *error.details) from None
        self.tip = commit
        if self.has_moved() and not self._repo.holds(f"refs/heads/{self.name}", commit):
            raise wait(f"{self.name} does not hold the commit that git was to move it to", again)

    def _is_as_it_was(self) -> bool:
        if self.path:
            return landing.checked_out(self.checkout) == (self.tip, f"refs/heads/{self.name}")
        return not self.has_moved()


def lanes(repo: Repository, stores: Sequence[Store], checkouts: Sequence[Worktree]) -> dict[str, Branch]:
    """Every local branch that is named like a lane, by its name."""
    tips = branch_tips(repo, lane_prefixes(stores))
    found = {tip.name: Branch(repo, tip.name, tip.commit, checkouts) for tip in tips if not tip.remote}
    for tip in tips:
        if tip.remote and tip.name in found:
            found[tip.name].pushed[tip.label] = tip.commit
    return found


def local_trunk(project: Project) -> tuple[Trunk, str]:
    """The trunk, and the commit of its local branch."""
    main = project.trunk
    if not main.local:
        fix = "create it, or set `trunk` in .add-git.yaml"
        raise Failure(f"there is no local branch `{main.name}` to be the trunk", fix)
    return main, main.local


def main_worktree(here: Repository, checkouts: Sequence[Worktree]) -> Repository:
    """The current folder may be a lane that is about to go."""
    if checkouts[0].path == here.root:
        return here
    return Repository(checkouts[0].path)


def landing_lock(repo: Repository) -> str:
    return os.path.join(repo.common_dir, "add-git-land.lock")


def work_in(lane: Branch) -> list[str]:
    """The uncommitted paths that a person could miss, which leaves out what only running the tests has left."""
    found = lane.uncommitted()
    return [*found.tracked, *(path for path in found.untracked if not is_by_product(lane.path, path))]


def lane_states(project: Project, stores: Sequence[Store]) -> list[LaneState]:
    """Who has each lane, here or on a remote, and whether it awaits merging."""
    repo = project.repo
    copies = _copies_by_branch(repo, stores)
    if not copies:
        return []
    landings = Landings(project, {copy.commit for each in copies.values() for copy in each})
    paths = {checkout.branch: checkout.path for checkout in worktrees.listed(repo) if os.path.isdir(checkout.path)}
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
        base = landings.base(tip.commit)
        states.append(
            LaneState(branch, tip.label, is_local, path, owner, state, landed_on, is_done, day, tip.commit, base)
        )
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
    for tip in branch_tips(repo, lane_prefixes(stores)):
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
