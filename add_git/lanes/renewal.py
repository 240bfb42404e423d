"""A lane's evidence on the merged tree: renewing it, and requiring it."""

import os
from shlex import join
from typing import NamedTuple

from add_git import disk
from add_git.bundle import lifecycle
from add_git.bundle.stamps import HARD_STOP, PASS
from add_git.checks.floors import floor
from add_git.commands import gate, run
from add_git.commands.editor import Unsigned
from add_git.errors import Refusal
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.judge import store_checks
from add_git.lanes import ignored_receipts
from add_git.lanes.branches import fast_forward, uncommitted
from add_git.lanes.lane import Lane
from add_git.lanes.scratch import Scratch
from add_git.lanes.stops import Request, decide, stage, wait
from add_git.report import terminal
from add_git.runner.execute import execute
from add_git.work import active, readiness, remedies
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import ReceiptState, receipt_states
from add_git.work.order import Ancestry, waiting
from add_git.work.scope_digest import freshness
from add_git.work.store import DONE, Item, Store
from add_git.work.view import BundleView


class _Work(NamedTuple):
    item: Item
    standing: ReceiptState | None
    """None for an item that has no receipts."""
    store: Store


def _work(bench: Scratch, lane: Lane, request: Request) -> _Work:
    found = active.of_branch(store_checks.every_store(WorkingTree(bench.repo), request.plan), lane.branch)
    if not found:
        raise decide(f"the merged tree has no task for {lane.branch}", f"restore the task, then {request.again}")
    store, item = found[0]
    if not isinstance(store, BundleStore) or store.view.is_commit_sealed(store.task(item)):
        return _Work(item, None, store)
    return _Work(item, receipt_states(store.bundle, [store.task(item)])[0], store)


def renew(repo: Repository, bench: Scratch, lane: Lane, request: Request) -> Lane:
    """The command runs in the lane, where its dependencies are installed, once that has the merged tree."""
    item, standing, _ = _work(bench, lane, request)
    lane = fast_forward(repo, lane, bench.tip, request.again)
    place, command, reports = lane.path or bench.path, request.command, request.reports
    stage(f"running {join(command)}")
    observed = run.observe(Repository(place), item.path, command, reports, place) if standing else None
    execution = observed.execution if observed else execute(command, reports, place)
    for report in execution.new_reports:
        if os.path.realpath(report).startswith(os.path.join(os.path.realpath(place), "")):
            disk.remove(report)
    refusal = None
    if standing and observed:
        terminal.say(*run.record(observed._replace(bundle=standing.bundle, task=standing.task)).lines)
        refusal = None if execution.exit else _gate(bench, standing, request)
        ignored_receipts.carry(bench.path, place)
        bench.repo.git.text("add", "--all", "--", standing.bundle.root)
        lane = fast_forward(repo, lane, bench.commit(f"Renew the evidence of {item.id}"), request.again)
    if execution.exit:
        why = f"the command exited with {execution.exit} on the merged tree, which the lane now has"
        raise decide(why, f"mend it there and commit, then {request.again}")
    if refusal:
        raise refusal
    if changed := uncommitted(lane, untracked=False):
        raise decide("the command changed tracked files", f"commit or restore them, then {request.again}", *changed)
    return lane


def _gate(bench: Scratch, standing: ReceiptState, request: Request) -> Refusal | None:
    """A verdict that a person gave, or must give, is not the landing's to replace."""
    bundle, task = standing.bundle, standing.task
    last = lifecycle.standing_gate(task)
    if last and last.outcome != PASS:
        return None
    try:
        terminal.say(*gate.gate(bench.repo, bundle.full(task.path), PASS, request.signer).lines)
    except Refusal as refusal:
        if _gate_saw_this(standing):
            return None
        signing = remedies.gate(task, floor(BundleView(bundle), task)) if isinstance(refusal, Unsigned) else refusal.fix
        return decide(refusal.message, f"in the lane, {signing}, then commit, then {request.bare}", *refusal.details)
    return None


def _gate_saw_this(standing: ReceiptState) -> bool:
    bundle, task = standing.bundle, standing.task
    last = lifecycle.closing_stamp(task)
    receipt = last and bundle.receipt(task, last)
    return bool(receipt and freshness(bundle, [(task, receipt)])[0].is_fresh)


def _require_predecessors(store: Store, item: Item, lane: Lane, trunk: Lane, request: Request) -> None:
    """A stacked lane would bring its predecessors' commits along, finished or not."""
    repo, items = store.snapshot.repo, {each.id: each for each in store.items}
    ancestry = Ancestry(store.items)
    for first in (each for each in items.values() if each.state != DONE and ancestry.precedes(each.id, item.id)):
        tip = repo.commit(f"refs/heads/{first.branch}")
        if tip and (shared := repo.merge_base(tip, lane.tip)) and not repo.holds(trunk.tip, shared):
            raise wait(
                f"{lane.branch} holds commits of {first.id}, which is not done",
                f"land that first, then {request.again}",
            )
    if earlier := waiting(item, items):
        stage(f"warning: {item.id} waits for {', '.join(earlier)}, still open")


def require(bench: Scratch, lane: Lane, trunk: Lane, request: Request) -> None:
    item, standing, store = _work(bench, lane, request)
    _require_predecessors(store, item, lane, trunk, request)
    with_command = f"{request.bare} -- <test command>"
    if not standing:
        if isinstance(store, BundleStore) and not (
            item.state == DONE and readiness.is_closed(store.view, store.task(item))
        ):
            raise decide(f"{item.id} has no closing verdict", f"verify it in the lane, then {request.again}")
        if not request.command:
            raise decide(f"{item.id} has no receipts, so only a run can show that the merge works", with_command)
        return
    task, view = standing.task, BundleView(standing.bundle)
    closing, last = lifecycle.closing_stamp(task), lifecycle.standing_gate(task)
    if not closing or task.status != "done":
        why = f"{task.slug} {'has a HARD-STOP' if last and last.outcome == HARD_STOP else 'has not been gated'}"
        raise decide(why, f"in the lane, {remedies.close(task, floor(view, task))}, then commit, then {request.bare}")
    if closing.outcome != PASS:
        if not (standing.receipt and standing.difference.is_fresh):
            raise decide("no run has seen the merged tree", with_command, *standing.difference.lines())
    elif obstacle := next(readiness.to_pass(view, standing), None):
        raise decide(f"on the merged tree, {obstacle.message}", with_command, *obstacle.details)
    elif standing.receipt and not _gate_saw_this(standing):
        fix = f"in the lane, {remedies.gate(task, floor(view, task))}, then commit, then {request.bare}"
        raise decide("its PASS is for other code than the merged tree has", fix)
