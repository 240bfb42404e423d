"""Landing a lane: the trunk moves once, last, and only to a tree that was verified and tested."""

import os
from shlex import quote

from add_git import disk
from add_git.git import worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.judge import profiles, store_checks
from add_git.judge.verification import Verification
from add_git.lanes import ignored_receipts, renewal
from add_git.lanes.branches import fast_forward, uncommitted, untracked_bytecode
from add_git.lanes.lane import Lane, lanes, local_trunk
from add_git.lanes.scratch import scratch
from add_git.lanes.stops import Request, decide, stage, wait
from add_git.load.change import Range
from add_git.report import terminal
from add_git.report.findings_text import finding_lines
from add_git.resolve import stage_compiled
from add_git.work import active
from add_git.work.active import Activity
from add_git.work.bundle_store import BundleStore
from add_git.work.store import DONE


def land(here: Repository, request: Request) -> None:
    # The current folder may be the lane, which is about to go.
    request = request._replace(plan=request.plan and os.path.realpath(request.plan))
    repo = Repository(worktrees.listed(here)[0].path)
    with disk.lock(os.path.join(repo.common_dir, "add-git-land.lock"), lambda: stage("waiting for another landing")):
        _Landing(repo, request).run()


class _Landing:
    def __init__(self, repo: Repository, request: Request) -> None:
        self.repo, self.request = repo, request
        self.main, tip = local_trunk(repo, request.plan)
        checkout = next((tree.path for tree in worktrees.listed(repo) if tree.branch == self.main.name), "")
        self.trunk = Lane(self.main.name, tip, checkout)

    def run(self) -> None:
        repo, request, trunk = self.repo, self.request, self.trunk
        stores = store_checks.every_store(Committed(repo, trunk.tip), request.plan, required=False)
        stores = stores or store_checks.every_store(WorkingTree(repo), request.plan)
        found = active.look_up(stores, request.name)
        # A task that was planned in its lane is not on the trunk yet.
        branches = [found.item.branch] if found else [store.branch_prefix + request.name for store in stores]
        lane = next((lane for lane in lanes(repo, stores) if lane.branch in branches), None)
        if lane and not repo.holds(trunk.tip, lane.tip):
            lane = self._merge(lane)
        else:
            store, item = active.need(stores, request.name)
            # Tickets and cards do not say of themselves that they have landed.
            if item.state == DONE or (not isinstance(store, BundleStore) and self._has_landed(item.branch, lane)):
                stage(f"{trunk.branch} has it already")
            elif lane:
                why = f"{lane.branch} has no commit that {trunk.branch} lacks"
                raise wait(why, f"commit the work, then {request.again}")
            else:
                raise decide(f"{item.id} has no lane", f"add-git lane {quote(item.id)}")
        if request.push:
            self._push()
        if lane:
            self._remove(lane)

    def _has_landed(self, branch: str, lane: Lane | None) -> bool:
        merges = self.repo.git.text("log", "--first-parent", "--merges", "--format=%P %s", self.trunk.tip, "--")
        return any(line.endswith(f"{lane.tip if lane else ''} Land {branch}") for line in merges.split("\n"))

    def _merge(self, lane: Lane) -> Lane:
        repo, request, trunk = self.repo, self.request, self.trunk
        stage(f"checking {lane.branch} and {trunk.branch}")
        for each in (lane, trunk):
            if each.path and worktrees.is_busy(each.path):
                raise wait(f"{each.branch} is in the middle of a rebase or a merge", f"finish it, then {request.again}")
            if dirty := uncommitted(each, untracked=each is lane):
                why = f"{each.branch} has uncommitted work in {each.path}"
                raise decide(why, f"commit or stash it, then {request.again}", *dirty)
        if self.main.remote and not repo.holds(trunk.tip, self.main.remote):
            why = f"{trunk.branch} is behind {self.main.remote_name}"
            raise wait(why, f"pull on {trunk.branch}, then {request.again}")
        stage(f"merging with {trunk.branch}")
        with scratch(repo, lane.tip) as bench:
            if left := bench.merge(trunk.tip, f"Merge {trunk.branch} into {lane.branch}"):
                fix = f"in the lane, git merge {quote(trunk.branch)}, then settle it and commit, then {request.again}"
                places = (f"{path}: {why}" for path, why in left.items())
                raise decide(f"{lane.branch} conflicts with {trunk.branch}", fix, *places)
            ignored_receipts.carry(lane.path or bench.path, bench.path)
            if request.command:
                lane = renewal.renew(repo, bench, lane, request)
            stage("verifying the merged tree")
            renewal.require(bench, lane, trunk, request)
            if not request.command and bench.tip != lane.tip:
                stage(f"its receipt still holds; no test was run with what {trunk.branch} changed outside its scope")
            landed = bench.commit(f"Land {lane.branch}", [trunk.tip, lane.tip], on_trunk=True)
            self._verify(landed, lane)
            if not lane.path and not repo.is_bare:
                ignored_receipts.carry(bench.path, repo.root)
        stage(f"moving {trunk.branch}")
        fast_forward(repo, trunk, landed, request.again)
        if trunk.path:
            stage_compiled.refresh_ignored(Repository(trunk.path))
        return lane

    def _verify(self, landed: str, lane: Lane) -> None:
        commit_range = Range(self.trunk.branch, self.trunk.tip, self.trunk.tip, self.main.remote)
        activity = Activity(lane.branch, here=False, plan=self.request.plan)
        verdict = Verification(Committed(self.repo, landed), commit_range, activity, on_trunk=True).verdict(
            profiles.PUSH
        )
        terminal.warn(*(line for found in verdict.shown() for line in finding_lines(found)))
        if not verdict.ok:
            raise decide("the merged tree does not verify", f"mend that in the lane, then {self.request.again}")

    def _push(self) -> None:
        name = self.trunk.branch
        remote = self.main.remote_name.removesuffix(f"/{name}") or "origin"
        stage(f"pushing {name} to {remote}")
        try:
            self.repo.git.text("push", "--quiet", "--", remote, f"refs/heads/{name}")
        except GitFailed as error:
            fix = f"pull on {name}, then {self.request.bare} --push"
            raise wait("it has landed here, but the push was refused", fix, *error.details) from None

    def _remove(self, lane: Lane) -> None:
        """Only once the trunk holds all of it."""
        repo, ref = self.repo, f"refs/heads/{lane.branch}"
        if lane.path and os.path.samefile(lane.path, repo.root):
            stage(f"landed; {lane.branch} stays, since the main worktree has it")
        elif repo.commit(ref) != lane.tip or (lane.path and self._has_more(lane)):
            stage(
                f"landed; the lane stays, since it has work that {self.trunk.branch} lacks: {lane.path or lane.branch}"
            )
        else:
            stage("removing the lane")
            os.chdir(repo.root)
            for path in untracked_bytecode(lane):
                disk.remove(os.path.join(lane.path, path))
            try:
                # Never forced: git knows of more that could be lost, such as a submodule's commits.
                repo.git.text("worktree", *(["remove", lane.path] if lane.path else ["prune"]))
            except GitFailed as error:
                stage(f"landed; the lane stays, since git would not remove it: {' '.join(error.details)}")
                return
            repo.git.text("update-ref", "-d", ref, lane.tip)
            stage(f"landed on {self.trunk.branch}")

    def _has_more(self, lane: Lane) -> bool:
        home = self.trunk.path or (lane.path if self.repo.is_bare else self.repo.root)
        return worktrees.is_busy(lane.path) or bool(
            uncommitted(lane, untracked=True) or ignored_receipts.carry(lane.path, home)
        )
