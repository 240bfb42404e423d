"""What must hold before the trunk moves, the move, and what follows."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from add_git.base import disk, shell
from add_git.base.errors import Failure
from add_git.base.text import count
from add_git.git import landing, worktrees
from add_git.git.branches import described, forced_off, has_ever_held
from add_git.git.command import GitFailed
from add_git.git.landing import undo_unfinished_move
from add_git.git.repository import Repository, remote_names
from add_git.lanes.branches import Branch, landing_lock, local_trunk, main_worktree, work_in
from add_git.lanes.landed import PULL_REQUEST_PREFIX, Landings
from add_git.lanes.removal import LaneStays, remove_lane
from add_git.lanes.request import Listener, Request, decide, require_ok, wait
from add_git.merge.journal import OUTSIDE
from add_git.merge.sync import refresh_ignored_graphs
from add_git.stores.project import Project
from add_git.verify import profiles
from add_git.verify.verification import Verification
from add_git.work import remedies
from add_git.work.active import Activity
from add_git.work.change import Range
from add_git.work.store import Store


@contextmanager
def trunk_move(here: Repository, request: Request, listener: Listener) -> Iterator["TrunkMove"]:
    """One landing at a time has the trunk."""
    here.require_writable()
    # The current folder may be a lane, which is about to go.
    if request.plan:
        request = request._replace(plan=os.path.realpath(request.plan))
    with disk.lock(landing_lock(here), lambda: listener.stage("waiting for another landing")):
        yield TrunkMove(here, request, listener)


class Overtaken(Exception):
    """Another push reached the remote's trunk first, so what was tested is no longer what would land."""


class TrunkMove:
    def __init__(self, here: Repository, request: Request, listener: Listener) -> None:
        self.checkouts = worktrees.listed(here)
        self.repo = main_worktree(here, self.checkouts)
        self.settings = landing.read_settings(self.repo)
        self.request = request
        self.listener = listener
        self.project = Project(self.repo, request.plan)
        self.main, trunk_tip = local_trunk(self.project)
        self.trunk = Branch(self.repo, self.main.name, trunk_tip, self.checkouts)
        self.tip = trunk_tip
        """The commit onto which the next lane is merged."""
        self._forced_off: set[str] = set()
        """What the remote's trunk has lost. Only a landing that pushes fetches it."""

    @property
    def tip_name(self) -> str:
        """The branch to merge into a lane, to see what the queue saw."""
        if self.request.pr or self.tip != self.trunk.tip:
            return self.main.remote_name
        return self.trunk.name

    @property
    def compiles(self) -> bool:
        """Under `compiled: trunk` a pull request leaves the compiled files alone, as any other branch does."""
        return not self.request.pr or self.project.at_commit(self.tip).settings.compiles(on_trunk=False)

    def fetch(self, branch: str) -> str:
        """The remote's commit of a branch. It is empty if there is no such branch."""
        try:
            return landing.fetch(self.repo, self.remote, branch)
        except GitFailed as error:
            fix = f"see that git fetch {shell.quote(self.remote)} works, then {self.request.again}"
            raise decide(f"git could not fetch {branch} from {self.remote}", fix, *error.details) from None

    def fetch_trunk(self) -> str:
        name = self.trunk.name
        commit = self.fetch(name)
        self.project = self.project.reopened(self.repo)
        self.main = self.main._replace(remote=commit or None, remote_name=f"{self.remote}/{name}")
        self._forced_off = set()
        if commit:
            self._forced_off = forced_off(self.repo, self._remote_ref)
        return commit

    @property
    def _remote_ref(self) -> str:
        return f"refs/remotes/{self.main.remote_name}"

    def stores(self) -> list[Store]:
        return self.project.at_commit(self.tip).present_stores or self.project.present_stores

    @property
    def is_behind_remote(self) -> bool:
        return self.main.is_behind(self.repo)

    @cached_property
    def remote(self) -> str:
        """The one that has the trunk, or else the only one, or else origin."""
        if self.main.remote_name:
            return self.main.remote_name.removesuffix(f"/{self.trunk.name}")
        names = list(remote_names(self.repo))
        if len(names) == 1:
            return names[0]
        return "origin"

    def landings(self, tips: Collection[str]) -> Landings:
        """For a pull request, what only the local trunk has is yet to land."""
        if self.request.pr:
            return Landings(self.project, tips, self.main._replace(local=None))
        return Landings(self.project, tips)

    def require_lane_at_rest(self, lane: Branch) -> None:
        self._undo_unfinished_move(lane)
        self._require_at_rest(lane, work_in(lane))
        self._require_pushed_work(lane)
        self.require_nothing_forced_off(lane)

    def require_nothing_forced_off(self, branch: Branch) -> None:
        """Such a commit may hold a secret, and a push would publish it again."""
        if not self._forced_off:
            return
        own = described(self.repo, branch.tip, self._remote_ref)
        unwanted = [commit for commit in own if commit in self._forced_off]
        if not unwanted:
            return
        newest = unwanted[0]
        why = f"{branch.name} has commits that were forced off {self.main.remote_name}"
        drop = shell.join(["git", "rebase", "--onto", self.main.remote_name, newest])
        fix = f"to drop them, on {branch.name}, {remedies.steps(drop, self.request.again)}"
        forget = shell.join(["git", "reflog", "expire", "--expire=now", self._remote_ref])
        which = f"{count(len(unwanted), 'commit')}, up to {own[newest]}"
        raise decide(why, fix, which, f"to publish them again: {forget}")

    def _require_pushed_work(self, lane: Branch) -> None:
        """Once the task is done on the trunk, nothing would show that a teammate's commit was left out."""
        label = f"{self.remote}/{lane.name}"
        commit = lane.pushed.get(label, lane.tip)
        if commit == lane.tip or has_ever_held(self.repo, lane.name, commit):
            return
        # The remote may still have the branch of an earlier landing.
        landings = Landings(self.project, [commit])
        if landings.own_commits(commit) and not landings.landed_on(lane.name, commit):
            fix = f"in the lane, {shell.join(['git', 'merge', label])}, then {self.request.again}"
            forget = shell.join(["git", "branch", "--delete", "--remotes", label])
            raise decide(f"{label} has commits that {lane.name} lacks", fix, f"to land without them: {forget}")

    def require_trunk_ready(self) -> None:
        if self.request.pr:
            return
        trunk = self.trunk
        self._undo_unfinished_move(trunk)
        self._require_at_rest(trunk, trunk.uncommitted().tracked)
        if self.is_behind_remote and not self.request.push:
            why = f"{trunk.name} is behind {self.main.remote_name}"
            raise wait(why, f"pull on {trunk.name}, then {self.request.again}")

    def _undo_unfinished_move(self, branch: Branch) -> None:
        if branch.path:
            undo_unfinished_move(branch.checkout, self.settings)

    def _require_at_rest(self, branch: Branch, uncommitted: list[str]) -> None:
        again = self.request.again
        if branch.path and worktrees.is_busy(branch.path):
            raise wait(f"{branch.name} is in the middle of a rebase or a merge", f"finish it, then {again}")
        if uncommitted:
            why = f"{branch.name} has uncommitted work in {branch.path}"
            raise decide(why, f"commit or stash it, then {again}", *uncommitted)

    def require_no_conflict(self, lane: Branch, left: dict[str, str]) -> None:
        """`left` is what the merge has left for a person, by path."""
        if not left:
            return
        fix = self.cure_in_lane(remedies.FINISH_MERGE)
        places = [path if why == OUTSIDE else f"{path}: {why}" for path, why in left.items()]
        raise decide(f"{lane.name} conflicts with {self.tip_name}", fix, *places)

    def cure_in_lane(self, *steps: str) -> str:
        """For a fault that shows only on the merged tree."""
        merge = shell.join(["git", "merge", self.tip_name])
        return remedies.steps(f"in the lane, {merge}", *steps, self.request.again)

    @property
    def cure_by_proposing_trunk(self) -> str:
        """For work that has landed only here, and so has no lane that `--pr` could take."""
        branch = PULL_REQUEST_PREFIX + self.trunk.name
        push = shell.join(["git", "push", self.remote, f"{self.trunk.name}:refs/heads/{branch}"])
        return remedies.steps(push, f"open a pull request for {branch}")

    def verify(self, landed: str, lane: Branch, onto: str, to_be_renewed: str = "") -> None:
        """Judge what the lane adds to the commit `onto`. `to_be_renewed` is the path of a task whose run is to come."""
        commit_range = Range(self.trunk.name, onto, onto, self.main.remote)
        commit_range = commit_range._replace(target_ref=self.tip_name)
        activity = Activity(lane.name, here=False)
        verification = Verification(self.project.at_commit(landed), commit_range, activity, on_trunk=self.compiles)
        verdict = verification.verdict(profiles.LAND)
        findings = [
            finding
            for finding in verdict.findings
            if finding.path != to_be_renewed or finding.code not in profiles.CURED_BY_A_RUN
        ]
        verdict = verdict._replace(findings=findings)
        require_ok(verdict, self.listener, "the merged tree does not verify", self.request.again)

    def move_to(self, commit: str) -> None:
        """For a pull request no branch moves."""
        self.tip = commit
        if self.request.pr:
            return
        trunk = self.trunk
        self.listener.stage(f"moving {trunk.name}")
        try:
            trunk.fast_forward(commit, self.settings, self.request.again)
        except Failure as failure:
            if not self.request.push:
                raise
            why = f"it has landed on {self.main.remote_name}, but {trunk.name} could not follow"
            fix = remedies.steps(f"pull on {trunk.name}", "add-git lane --prune")
            raise decide(why, fix, *failure.details) from None
        if trunk.path:
            refresh_ignored_graphs(trunk.checkout)

    def push(self, commit: str, *, if_declined: str) -> None:
        """Move the remote's trunk. `if_declined` is the cure where that is protected. Raises Overtaken."""
        name = self.trunk.name
        self.listener.stage(f"pushing {name} to {self.remote}")
        # Git would not refuse if the remote's trunk was forced back while the tests ran.
        tested_on = self.main.remote or ""
        if self.fetch(name) != tested_on:
            raise Overtaken
        try:
            landing.push(self.repo, self.remote, name, commit)
        except GitFailed as error:
            theirs = self.fetch(name)
            if theirs and not self.repo.holds(commit, theirs):
                raise Overtaken from None
            if landing.was_declined(error):
                why = f"{self.remote} declined the push, as it does if {name} is protected; {name} has not moved"
                raise decide(why, if_declined, *error.details) from None
            fix = f"correct that, then {self.request.again}"
            raise decide(f"the push of {name} failed", fix, *error.details) from None
        self.main = self.main._replace(remote=commit)

    def remove(self, lane: Branch, landed_on: str) -> list[str]:
        """Remove a lane that has landed, if nothing is lost by that, and return what a person should know."""
        try:
            notes = remove_lane(self.repo, lane, self.trunk)
        except LaneStays as reason:
            return [f"landed; the lane stays, since {reason}"]
        return [*notes, f"landed on {landed_on}"]
