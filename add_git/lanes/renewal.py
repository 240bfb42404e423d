"""Renewing a lane's evidence: running the command on the merged tree, and committing a receipt and a PASS."""

import os

from add_git import disk, shell
from add_git.bundle import lifecycle
from add_git.bundle.stamps import PASS
from add_git.commands import run
from add_git.commands.gate import gate
from add_git.commands.signing import Unsigned
from add_git.errors import Refusal
from add_git.git.uncommitted import WorkingTree
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import Branch
from add_git.lanes.lane_work import LaneWork, gate_saw_this_code
from add_git.lanes.request import Listener, Request, decide
from add_git.lanes.scratch import Scratch
from add_git.runner import foreign_code
from add_git.runner.execute import Execution, execute
from add_git.work import remedies
from add_git.work.floor import floor
from add_git.work.freshness import ReceiptState
from add_git.work.view import BundleView


def renew(work: LaneWork, scratch: Scratch, lane: Branch, request: Request, listener: Listener) -> None:
    """The command runs in the lane, where its dependencies are installed, once that has the merged tree."""
    lane.fast_forward(scratch.tip, scratch.settings, request.again)
    checkout = scratch.repo
    if lane.path:
        checkout = lane.checkout
    listener.stage(f"running {shell.join(request.command)}")

    state = work.receipt_state
    if state is None:
        foreign_code.require_none(WorkingTree(checkout), request.command, checkout.root, request.again)
        execution = execute(request.command, request.reports, checkout.root)
        _remove_new_reports(execution, checkout.root)
        _require_green(execution, request)
    else:
        observed = run.observe(checkout, work.item.path, request.command, request.reports, checkout.root, request.again)
        _remove_new_reports(observed.execution, checkout.root)
        _commit_evidence(
            observed._replace(bundle=state.bundle, task=state.task), state, scratch, lane, request, listener
        )

    changed = lane.uncommitted().tracked
    if changed:
        raise decide("the command changed tracked files", f"commit or restore them, then {request.again}", *changed)


def _commit_evidence(
    observed: run.Observed, state: ReceiptState, scratch: Scratch, lane: Branch, request: Request, listener: Listener
) -> None:
    """The receipt reaches the lane even if the run failed, or the gate was refused."""
    listener.verb_done(run.record(observed))
    refusal = None
    if observed.execution.exit == 0:
        refusal = _gate_again(state, request, listener)
    scratch.commit_folder(state.bundle.root, f"Renew the evidence of {state.task.slug}")
    if lane.path:
        ignored_receipts.carry(scratch.committed, scratch.path, lane.path)
    lane.fast_forward(scratch.tip, scratch.settings, request.again)
    _require_green(observed.execution, request)
    if refusal:
        raise refusal


def _gate_again(state: ReceiptState, request: Request, listener: Listener) -> Refusal | None:
    """A verdict that a person gave, or must give, is not the landing's to replace."""
    bundle = state.bundle
    task = state.task
    standing = lifecycle.standing_gate(task)
    if standing and standing.outcome != PASS:
        return None
    try:
        listener.verb_done(gate(bundle.repo, bundle.full(task.path), PASS, request.signer))
    except Refusal as refusal:
        if gate_saw_this_code(state):
            return None
        first_step = refusal.fix
        if isinstance(refusal, Unsigned):
            first_step = remedies.gate(task, floor(BundleView(bundle), task))
        fix = f"in the lane, {first_step}, then commit, then {request.without_options}"
        return decide(refusal.message, fix, *refusal.details)
    return None


def _require_green(execution: Execution, request: Request) -> None:
    if execution.exit:
        why = f"the command exited with {execution.exit} on the merged tree, which the lane now has"
        raise decide(why, f"fix it there and commit, then {request.again}")


def _remove_new_reports(execution: Execution, worktree: str) -> None:
    """A report that the command left in the lane would count as uncommitted work."""
    inside = os.path.join(os.path.realpath(worktree), "")
    for report in execution.new_reports:
        if os.path.realpath(report).startswith(inside):
            disk.remove(report)
