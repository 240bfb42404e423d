"""Tasks whose needs have changed since their evidence."""

from collections.abc import Iterator

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, Stamp
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.load.versions import Version
from add_git.work import stale_needs
from add_git.work.needs import as_seen, need_edges
from add_git.work.stale_needs import StaleNeed
from add_git.work.task import Task
from add_git.work.view import BundleView


def stale(view: BundleView) -> Iterator[Finding]:
    for stale_need in stale_needs.stale_dependents(view):
        yield stale_needs.stale_finding(view, stale_need)


def unverified(view: BundleView, change: Change) -> Iterator[Finding]:
    """Closed tasks whose needs this change made stale, before their gate or after it."""
    for task in stale_needs.dependents(view):
        if _changes_task_or_provider(view, change, task):
            yield from _unverified_needs(view, change, task)


def _changes_task_or_provider(view: BundleView, change: Change, task: Node) -> bool:
    providers = [edge.target(view.bundle.has) for edge in need_edges(task)]
    return any(view.bundle.full(path) in change.paths for path in [task.path, *providers])


def _unverified_needs(view: BundleView, change: Change, task: Node) -> Iterator[Finding]:
    gate = lifecycle.closing_stamp(task)
    evidence = None
    new_pass = None
    if gate:
        evidence = stale_needs.evidence_of(task, gate)
        if gate.outcome == PASS and change.is_new(task, gate):
            new_pass = gate
    if not new_pass and task.status != "done":
        return
    for stale_need in stale_needs.stale_needs(view, task, evidence):
        finding = _finding_for(view, change, stale_need, new_pass)
        if finding:
            yield finding


def _finding_for(view: BundleView, change: Change, stale_need: StaleNeed, new_pass: Stamp | None) -> Finding | None:
    task = stale_need.task
    fix = Task(view, task).renew_cure()
    if new_pass and _was_stale_at_gate(view, stale_need, new_pass):
        message = f"{stale_need.description} since the run that its PASS cites"
        return stale_needs.need_finding(view, "gate_on_stale_needs", stale_need, message, fix)
    if task.status == "done" and (new_pass or _differs_from_base(view, change, stale_need)):
        message = f"{stale_need.description}, and the task is done"
        return stale_needs.need_finding(view, "dependent_unverified", stale_need, message, fix)
    return None


def _was_stale_at_gate(view: BundleView, stale_need: StaleNeed, gate: Stamp) -> bool:
    task = stale_need.task
    at_gate = as_seen(view.lineage.origin(task, gate), Version(view.bundle, task), stale_need.need)
    return at_gate.differs_from(stale_need.seen)


def _differs_from_base(view: BundleView, change: Change, stale_need: StaleNeed) -> bool:
    before = change.before(stale_need.task)
    if before is None:
        return True
    in_base = as_seen(before, Version(view.bundle, stale_need.task), stale_need.need)
    return stale_need.need.differs_from(in_base)
