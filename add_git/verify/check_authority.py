"""Checks of who decided: floors and sensitive paths."""

from collections.abc import Iterator
from functools import cache, partial

from add_git.base.finding import Finding
from add_git.bundle import lifecycle, pins
from add_git.bundle.lifecycle import HUMAN
from add_git.bundle.node import RISK_ACCEPTED, SEALS, Node, Stamp, latest
from add_git.bundle.scope import ScopeEntry, held
from add_git.git.restore import undo
from add_git.verify import check_record
from add_git.work import remedies
from add_git.work.change import Change
from add_git.work.floor import (
    authority_of_drop,
    drops_done_task,
    floor,
    is_drop_below_floor,
    risk_shortfall,
    sensitive_paths,
    shortfall,
)
from add_git.work.task import Task
from add_git.work.view import BundleView

# Stamps that claim too little authority


def stamps_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        for stamp in (lifecycle.standing_seal(task), lifecycle.closing_stamp(task)):
            if stamp and change.is_new(task, stamp):
                yield from stamp_below_floor(view, task, stamp)


def risks_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    if change.commit_range.of_trunk or change.commit_range.audit:
        return
    for node in change.nodes:
        stamp = lifecycle.closing_stamp(node)
        if stamp and (change.is_new(node, stamp) or not change.was_done(node)):
            # A stamp below the node's own floor is reported already.
            if not shortfall(stamp, floor(view, node)):
                yield from risk_below_floor(view, node, stamp)
        elif view.is_policy_required and _has_typed_risk(change, Task(view, node)):
            message = "under `policy: required` only a person accepts a risk, and a typed verdict claims no authority"
            fix = "earn a PASS; or a person first lands a waiver of gate_below_floor for this file"
            yield view.finding("gate_below_floor", node.path, node.line("status"), message, fix)


def drops_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        # A task without stamps claims no authority.
        if not task.stamps or not drops_done_task(change, task):
            continue
        least = floor(view, task)
        if is_drop_below_floor(change, task, least):
            claimed = authority_of_drop(change, task)
            message = f"{task.slug} was done; its drop has {claimed} authority, and the floor is {least}"
            if task.status == "archived":
                message = f"{task.slug} was done; to archive it takes a drop, and the floor is {least}"
            yield view.finding("drop_below_floor", task.path, task.line("status"), message, remedies.drop(task, least))


def stamp_below_floor(view: BundleView, node: Node, stamp: Stamp) -> Iterator[Finding]:
    least = floor(view, node)
    why = shortfall(stamp, least)
    if not why:
        return
    if stamp.act in SEALS:
        fix = remedies.freeze(node, least)
    elif node.type == "Task":
        fix = Task(view, node).close_cure()
    else:
        fix = remedies.gate(node, least)
    yield view.finding("gate_below_floor", node.path, stamp.line, why, fix, subject=str(stamp.position))


def risk_below_floor(view: BundleView, node: Node, stamp: Stamp) -> Iterator[Finding]:
    why = risk_shortfall(view, stamp)
    if why:
        fix = remedies.accept_risk(node)
        yield view.finding("gate_below_floor", node.path, stamp.line, why, fix, subject=str(stamp.position))


def _has_typed_risk(change: Change, task: Task) -> bool:
    node = task.node
    if node.type != "Task" or node.stamps or node.status != "done" or task.typed_verdict != RISK_ACCEPTED:
        return False
    before = change.before(node)
    if before is None or not change.was_done(node):
        return True
    return Task(BundleView(before.bundle), before.node).typed_verdict != RISK_ACCEPTED


# Sensitive paths that no person approved


def undeclared_sensitive_paths(view: BundleView, change: Change) -> Iterator[Finding]:
    for path, tasks in approving_tasks(view, change).items():
        if not tasks:
            message = "this path is sensitive, and no task that a person froze has it in its scope"
            fix = f"put it in the scope of an open task, then {remedies.freeze(None, HUMAN)}"
            yield Finding("undeclared_sensitive", path, 1, message, fix)


def ungated_sensitive_paths(view: BundleView, change: Change) -> Iterator[Finding]:
    revert = cache(partial(check_record.reverted_landing, view, change))
    for path, tasks in approving_tasks(view, change).items():
        if not tasks or not all(task.is_open_task for task in tasks):
            continue
        task = tasks[0]
        if change.active_task in tasks:
            task = change.active_task
        message = f"this path is sensitive; {task.slug} has it in its scope, but no gate in this change closes that"
        fix = Task(view, task).close_cure()
        if change.base:
            fix += f"; or {undo(change.base.snapshot, path)}"
        if task.path in revert().paths:
            fix = revert().fix
        yield Finding("sensitive_ungated", path, 1, message, fix)


def approving_tasks(view: BundleView, change: Change) -> dict[str, list[Node]]:
    """For each changed sensitive path, the tasks in whose scope a person froze it."""
    altered = sorted(held(sensitive_paths(view.target), change.paths))
    approving: dict[str, list[Node]] = {path: [] for path in altered}
    if not altered:
        return approving
    for task in view.bundle.tasks:
        for path in held(_scope_that_a_person_approved(view, change, task), altered):
            approving[path].append(task)
    return approving


def _scope_that_a_person_approved(view: BundleView, change: Change, task: Node) -> list[ScopeEntry]:
    """A task that closed before this change approves nothing in it, unless a person now drops it."""
    if drops_done_task(change, task) and authority_of_drop(change, task) == HUMAN:
        before = change.before(task)
        assert before
        return view.bundle.scope(before.node.texts("scope"))
    seal = lifecycle.standing_seal(task)
    if not seal or lifecycle.claimed(seal) != HUMAN:
        return []
    gate = latest(task.stamps, "gate")
    gated_in_range = gate is not None and change.is_new(task, gate)
    if not task.is_open_task and not gated_in_range:
        return []
    return view.bundle.scope(view.lineage.frozen(task, seal, pins.SCOPE))
