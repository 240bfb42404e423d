"""Merging lanes onto the trunk, one commit each, and the evidence that each must show there. No branch moves here."""

import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from add_git.base.errors import Failure, Refusal
from add_git.bundle import lifecycle
from add_git.bundle.node import PASS
from add_git.git import landing, operation
from add_git.git.branches import merged_into
from add_git.git.landing import LandingSettings
from add_git.git.repository import Repository
from add_git.git.snapshot import CheckedOut, Committed
from add_git.git.uncommitted import staged_tree
from add_git.lanes.branches import Branch
from add_git.lanes.merged_code import MergedCode
from add_git.lanes.queued import Held, Queued
from add_git.lanes.removal import carry_ignored_receipts
from add_git.lanes.request import Request, Stop, decide, wait
from add_git.lanes.trunk_move import TrunkMove
from add_git.merge.bundle_merge import fix_up_merge
from add_git.merge.resolve import resolve
from add_git.source import file_kinds
from add_git.source.finder import TestFinder
from add_git.source.test_ids import PASSED
from add_git.tasks import run
from add_git.tasks.editor import Done
from add_git.tasks.renew import gate_again
from add_git.tasks.run import Observed
from add_git.tasks.signing import Unsigned
from add_git.work import discovery, pass_rule, remedies, resolver
from add_git.work.freshness import ReceiptState
from add_git.work.remedies import TestCommand
from add_git.work.store import DONE, Ancestry, Item, Store, waiting
from add_git.work.task import Task

_SCRATCH_FOLDER = "add-git-landing"


class Work(NamedTuple):
    """A lane's task, ticket or card, as a merged tree has it."""

    store: Store
    item: Item
    receipt_state: ReceiptState | None
    """None for an item that has no receipts."""

    @property
    def check_names(self) -> list[str]:
        return self.store.check_names(self.item)


class Merged(NamedTuple):
    queued: Queued
    onto: str
    """The commit that has the trunk and the lanes before this one."""
    commit: str
    work: Work
    must_pass: list[str]
    """The checks that a run must be seen to pass."""
    needs_receipt: bool


class Stopped(NamedTuple):
    held: Held
    position: int
    """How many lanes were merged before it. It may fare otherwise if one of those does not land."""


class Batch(NamedTuple):
    merged: list[Merged]
    stopped: list[Stopped]


class Scratch:
    """The throwaway worktree in which a landing is put together, so that a stop or a kill harms no one's files."""

    def __init__(self, path: str, settings: LandingSettings, tip: str, *, compiles: bool) -> None:
        self._compiles = compiles
        self.path = path
        self.settings = settings
        self.tip = tip
        self.repo = self._open()

    def _open(self) -> Repository:
        repo = Repository(self.path)
        repo.git = self.settings.git_for(repo)
        repo.head = self.tip
        repo.branch = None
        return repo

    @property
    def committed(self) -> CheckedOut:
        return CheckedOut(self.repo, self.tip)

    def merge(self, other: str, message: str) -> dict[str, str]:
        """Merge and commit. If that cannot be done, return what is left for a person, by path."""
        if not landing.merge_without_commit(self.repo, other):
            if not operation.unmerged(self.repo):
                return {"": "git could not merge them"}
            # A repository remembers which commits are being merged, and that ends with this merge.
            left = resolve(self._open(), recompile=False).left
            if left:
                return left
        self.commit(message, [self.tip, other])
        return {}

    def go_back(self, commit: str) -> None:
        """Drop the commits after this one, and all that a merge or a renewal that stopped has left."""
        self.tip = commit
        landing.reset_scratch(self.repo, commit)
        landing.clean_scratch(self.repo)

    def stage_folder(self, folder: str) -> None:
        landing.stage_all(self.repo, folder)

    def commit(self, message: str, parents: Sequence[str]) -> None:
        """Commit what is staged."""
        staged = staged_tree(self.repo)
        bundle_roots = {bundle.root for bundle in discovery.present(staged) if self._compiles}
        self.tip = self.copy(fix_up_merge(staged, parents, bundle_roots).tree.tree, message, parents)
        landing.reset_scratch(self.repo, self.tip)

    def copy(self, tree: str, message: str, parents: Sequence[str]) -> str:
        """A new commit with the files of this tree or commit. The worktree stays where it is."""
        return landing.commit_tree(self.repo.git, tree, parents, message, signed=self.settings.signs_commits)


@contextmanager
def scratch_worktree(move: TrunkMove, commit: str) -> Iterator[Scratch]:
    repo = move.repo
    settings = move.settings
    path = os.path.join(repo.common_dir, _SCRATCH_FOLDER)
    _remove_scratch(repo)
    try:
        landing.add_detached_worktree(settings.git_for(repo), path, commit)
        yield Scratch(path, settings, commit, compiles=move.compiles)
    finally:
        _remove_scratch(repo)


def _remove_scratch(repo: Repository) -> None:
    for folder in (_SCRATCH_FOLDER, os.path.join("worktrees", _SCRATCH_FOLDER)):
        shutil.rmtree(os.path.join(repo.common_dir, folder), ignore_errors=True)


class Merger:
    def __init__(self, move: TrunkMove, scratch: Scratch, held: Collection[Held]) -> None:
        self.scratch = scratch
        self._move = move
        self._request = move.request
        self._held = held

    def merge(self, queue: Sequence[Queued]) -> Batch:
        """Start from the trunk, and leave out each lane that could not land whatever a run says."""
        scratch = self.scratch
        if scratch.tip != self._move.tip:
            scratch.go_back(self._move.tip)
        batch = Batch([], [])
        for queued in queue:
            before = scratch.tip
            try:
                self._require_none_held(queued, [*self._held, *(each.held for each in batch.stopped)])
                batch.merged.append(self._merge(queued))
            except Failure as failure:
                batch.stopped.append(Stopped(Held(queued.task, queued.lane, failure), len(batch.merged)))
                scratch.go_back(before)
        if self._request.pr:
            batch.merged[:-1] = map(self._as_part_of_one_change, batch.merged[:-1])
        return batch

    def _as_part_of_one_change(self, merged: Merged) -> Merged:
        """In a pull request each PASS must hold for the last tree, in which a later lane may have changed its scope."""
        work = self._work(merged.queued.lane, merged.onto)
        if self._may_renew(work) and _lack_of_evidence(work, self._request):
            return merged._replace(needs_receipt=True)
        return merged

    def _require_none_held(self, queued: Queued, held: Collection[Held]) -> None:
        for other in held:
            if other.lane in queued.predecessors:
                fix = f"clear what holds {other.task}, then {self._request.again}"
                raise wait(f"it waits for {other.task}, which is held", fix)

    def _merge(self, queued: Queued) -> Merged:
        move = self._move
        scratch = self.scratch
        lane = queued.lane
        onto = scratch.tip
        alone = self._request._replace(task=queued.task)
        move.require_no_conflict(lane, scratch.merge(lane.tip, f"Land {lane.name}"))
        code = MergedCode(move, lane, onto, scratch.tip)
        code.require_no_markers()
        code.require_imports(alone)
        if lane.path:
            carry_ignored_receipts(Committed(move.repo, lane.tip), lane.path, scratch.path)

        work = self._work(lane, onto)
        if work.item.after:
            self._require_no_unfinished_commits(work, lane, onto)
            self._require_predecessors_landed(work, onto, alone)
        lack = _lack_of_evidence(work, alone)
        if lack and not self._may_renew(work):
            raise lack

        if not lack:
            move.verify(scratch.tip, lane, onto)
        elif not self._request.task:
            # A lane that was named may not even be gated yet. It is verified once it has been renewed.
            move.verify(scratch.tip, lane, onto, to_be_renewed=work.item.path)
        if work.receipt_state and not self._request.command:
            code.require_no_need_to_test(work.receipt_state, alone)
        return Merged(queued, onto, scratch.tip, work, _checks_that_must_pass(work), needs_receipt=bool(lack))

    def _work(self, lane: Branch, onto: str) -> Work:
        merged = self._move.project.at(self.scratch.committed)
        merged.snapshot.prepare(merged.settings.bundles)
        found = resolver.items_of_branch(merged.stores_towards(onto), lane.name)
        if not found:
            raise decide(f"the merged tree has no task for {lane.name}", f"restore it, then {self._request.again}")
        store, item = found[0]
        return Work(store, item, store.receipt_state(item))

    def _require_no_unfinished_commits(self, work: Work, lane: Branch, onto: str) -> None:
        """A stacked lane would bring its predecessors' commits along, finished or not."""
        repo = self._move.repo
        ancestry = Ancestry(work.store.items)
        for earlier in work.store.items:
            if earlier.state == DONE or not ancestry.precedes(earlier.id, work.item.id):
                continue
            its_tip = repo.commit(f"refs/heads/{earlier.branch}")
            in_common = its_tip and repo.merge_base(its_tip, lane.tip)
            if in_common and not repo.holds(onto, in_common):
                why = f"{lane.name} holds commits of {earlier.id}, which is not done"
                raise wait(why, f"land that first, then {self._request.again}")

    def _require_predecessors_landed(self, work: Work, onto: str, alone: Request) -> None:
        """It is only a warning if someone has asked for this very lane."""
        items = {item.id: item for item in work.store.items}
        predecessors = waiting(work.item, items)
        if predecessors and not work.store.has_receipts:
            # A ticket stays open when its branch is merged.
            for prefix in work.store.branch_prefixes:
                merged = merged_into(self._move.repo, onto, prefix)
                predecessors = [name for name in predecessors if items[name].branch not in merged]
        if not predecessors:
            return
        waits = f"waits for {', '.join(predecessors)}, still open"
        if not self._request.task:
            raise wait(f"it {waits}", f"finish that, then {self._request.again}; or {alone.again}")
        self._move.listener.stage(f"warning: {work.item.id} {waits}")

    def _may_renew(self, work: Work) -> bool:
        state = work.receipt_state
        return bool(self._request.command) and state is not None and not Task(state.view, state.task).has_hard_stop

    def renew(self, merged: Merged, observed: Observed) -> list[Done]:
        """Commit the receipt of a green run, and a PASS, on top of what the scratch worktree has."""
        scratch = self.scratch
        lane = merged.queued.lane
        onto = scratch.tip
        state = self._work(lane, onto).receipt_state
        assert state
        recorded = run.record(observed._replace(view=state.view, task=state.task))
        gated = self._gate(state)
        scratch.stage_folder(state.bundle.root)
        message = f"Renew the evidence of {state.task.slug}"
        if self._request.task:
            onto = merged.onto
            self._commit_below_landing(merged, message)
        else:
            scratch.commit(message, [onto])

        lack = _lack_of_evidence(self._work(lane, onto), self._request._replace(task=merged.queued.task))
        if lack:
            raise lack
        self._move.verify(scratch.tip, lane, onto)
        return [recorded, *filter(None, [gated])]

    def _commit_below_landing(self, merged: Merged, message: str) -> None:
        """The trunk gains one commit for a lane that lands alone, and never has its task without the new PASS."""
        scratch = self.scratch
        lane = merged.queued.lane
        merge = scratch.copy(merged.commit, f"Merge {self._move.trunk.name} into {lane.name}", [lane.tip, merged.onto])
        scratch.commit(message, [merge])
        scratch.go_back(scratch.copy(scratch.tip, f"Land {lane.name}", [merged.onto, scratch.tip]))

    def _gate(self, state: ReceiptState) -> Done | None:
        request = self._request
        authority = Task(state.view, state.task).floor
        try:
            return gate_again(state, request.signer)
        except Refusal as refusal:
            if isinstance(refusal, Unsigned):
                signer = request.signer._replace(by=request.signer.by or "<name>", authority=authority)
                fix = request._replace(signer=signer).again
            elif refusal.code == "stamp_unsigned":
                # It takes another key or signer, and no change to the lane.
                fix = remedies.steps(refusal.fix, request.again)
            else:
                fix = self._move.cure_in_lane(refusal.fix)
            raise decide(f"the merged tree needs a new PASS: {refusal.message}", fix, *refusal.details) from None


def _lack_of_evidence(work: Work, request: Request) -> Stop | None:
    store, item, state = work
    if state:
        return _lack_of_gate(state, request)
    has_verdict = item.state == DONE and store.is_finished(item)
    if store.has_receipts and not has_verdict:
        finish = TestCommand().after(remedies.for_item("finish", item.id))
        return decide(f"{item.id} has no closing verdict", remedies.steps(f"in the lane, {finish}", request.again))
    if not request.command:
        return decide(f"{item.id} has no receipts, so only a run can show that the merge works", request.with_command)
    return None


def _lack_of_gate(state: ReceiptState, request: Request) -> Stop | None:
    view, task, receipt, difference = state

    def in_the_lane(commands: str) -> str:
        return remedies.steps(f"in the lane, {commands}", request.again)

    closing = lifecycle.closing_stamp(task)
    if not closing or task.status != "done":
        why = f"{task.slug} has not been gated"
        if Task(view, task).has_hard_stop:
            why = f"{task.slug} has a HARD-STOP"
        return decide(why, in_the_lane(Task(view, task).close_cure()))

    if closing.outcome != PASS:
        if receipt and difference.is_fresh:
            return None
        return decide("no run has seen the merged tree", request.with_command, *difference.lines())

    for objection in pass_rule.objections(view, task, pass_rule.next_gate(state), difference):
        return decide(f"on the merged tree, {objection.message}", request.with_command, *objection.details)
    if receipt and not pass_rule.closing_gate_holds(state):
        fix = in_the_lane(Task(view, task).renew_cure())
        return decide("its PASS is for other code than the merged tree has", fix)
    return None


def _checks_that_must_pass(work: Work) -> list[str]:
    """Those that the verdict rests on. For a task that is not closed yet, its new gate will ask."""
    state = work.receipt_state
    if state is None:
        finder = TestFinder(work.store.snapshot)
        return [name for name in work.check_names if not file_kinds.is_source_file(name) and finder.tests(name)]
    closing = lifecycle.closing_stamp(state.task)
    receipt = closing and state.bundle.receipt(state.task, closing)
    if not receipt:
        return []
    return [name for name in work.check_names if receipt.reported.outcome(name) == PASSED]
