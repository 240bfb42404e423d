"""Renewing a lane's evidence: running the command on the merged tree, and committing a receipt and a PASS."""

import os
from collections.abc import Sequence

from add_git import disk, shell
from add_git.bundle.node import Node
from add_git.commands import run
from add_git.commands.observe import Observed, observe
from add_git.commands.renew import gate_again
from add_git.errors import Refusal
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import Branch
from add_git.lanes.lane_work import LaneWork
from add_git.lanes.request import Listener, Request, decide
from add_git.lanes.scratch import Scratch
from add_git.runner.suite import Run as Execution
from add_git.runner.suite import Suite
from add_git.runner.user_command import Command
from add_git.text import capped, count
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import ReceiptState
from add_git.work.view import BundleView


def renew_lane(
    work: LaneWork, scratch: Scratch, lane: Branch, trunk_tip: str, request: Request, listener: Listener
) -> None:
    """The command runs in the lane, where its dependencies are installed, once that has the merged tree."""
    lane.fast_forward(scratch.tip, scratch.settings, request.again)
    checkout = scratch.repo
    if lane.path:
        checkout = lane.checkout
    listener.stage(f"running {shell.join(request.command)}")

    state = work.receipt_state
    if state is None:
        execution = _run_without_receipt(work, checkout, trunk_tip, request, listener)
        _remove_new_reports(execution, checkout.root)
        _require_green(execution, request)
    else:
        observed = _observe(state, checkout, request)
        _remove_new_reports(observed.run, checkout.root)
        _commit_evidence(observed, state, scratch, lane, request, listener)

    changed = lane.uncommitted().tracked
    if changed:
        raise decide("the command changed tracked files", f"commit or restore them, then {request.again}", *changed)


def _run_without_receipt(
    work: LaneWork, checkout: Repository, trunk_tip: str, request: Request, listener: Listener
) -> Execution:
    command = Command(request.command, request.reports, checkout.root, request.output)
    # A task that commits seal has checks too.
    tasks = []
    if isinstance(work.store, BundleStore):
        tasks.append((work.store.view, work.store.task(work.item)))
    execution = run_unrecorded(WorkingTree(checkout), tasks, command, trunk_tip, request.again, listener)
    for note in execution.notes:
        listener.stage(note)
    return execution


def run_unrecorded(
    tree: WorkingTree,
    tasks: Sequence[tuple[BundleView, Node]],
    command: Command,
    trunk_tip: str,
    again: str,
    listener: Listener,
) -> Execution:
    """A run of which no receipt is written."""
    return Suite(command, again).run(tree)


def _observe(state: ReceiptState, checkout: Repository, request: Request) -> Observed:
    """What the run sees in the lane is recorded in the scratch worktree, which has the same tree."""
    tree = WorkingTree(checkout)
    tree.prepare([""])
    in_lane = BundleView(state.bundle.in_snapshot(tree))
    command = Command(request.command, request.reports, checkout.root, request.output)
    trunk_tip = state.view.target.snapshot.commit
    [observed] = observe([(in_lane, state.task)], Suite(command, request.again), trunk_tip, request.again, whole=True)
    return observed._replace(view=state.view)


def _commit_evidence(
    observed: Observed, state: ReceiptState, scratch: Scratch, lane: Branch, request: Request, listener: Listener
) -> None:
    """The receipt reaches the lane even if the run failed, or the gate was refused."""
    listener.verb_done(run.record(observed))
    refusal = None
    if observed.run.is_green:
        refusal = _gate_again(state, request, listener)
    commit_renewal(scratch, state)
    if lane.path:
        ignored_receipts.carry(scratch.committed, scratch.path, lane.path)
    lane.fast_forward(scratch.tip, scratch.settings, request.again)
    _require_green(observed.run, request)
    if refusal:
        raise refusal


def commit_renewal(scratch: Scratch, state: ReceiptState) -> None:
    scratch.commit_folder(state.bundle.root, f"Renew the evidence of {state.task.slug}")


def _gate_again(state: ReceiptState, request: Request, listener: Listener) -> Refusal | None:
    try:
        gated = gate_again(state, request.signer)
    except Refusal as refusal:
        fix = f"in the lane, {refusal.fix}, then commit, then {request.without_options}"
        return decide(refusal.message, fix, *refusal.details)
    if gated:
        listener.verb_done(gated)
    return None


def _require_green(execution: Execution, request: Request) -> None:
    if execution.is_green:
        return
    what = f"exited with {execution.exit}"
    if not execution.exit:
        what = f"reported {count(len(execution.results.failed), 'failed test')}"
    why = f"the command {what} on the merged tree, which the lane now has"
    raise decide(why, f"fix it there and commit, then {request.again}", *capped(sorted(execution.results.failed)))


def _remove_new_reports(execution: Execution, worktree: str) -> None:
    """A report that the command left in the lane would count as uncommitted work."""
    inside = os.path.join(os.path.realpath(worktree), "")
    for report in execution.new_reports:
        if os.path.realpath(report).startswith(inside):
            disk.remove(report)
