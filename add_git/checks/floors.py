"""Stamps that claim too little authority."""

from collections.abc import Iterator

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import RISK_ACCEPTED, SEALS, Stamp
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work import drops, remedies
from add_git.work.floor import floor, risk_shortfall, shortfall
from add_git.work.task import Task
from add_git.work.view import BundleView


def below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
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


def _has_typed_risk(change: Change, task: Task) -> bool:
    node = task.node
    if node.type != "Task" or node.stamps or node.status != "done" or task.typed_verdict != RISK_ACCEPTED:
        return False
    before = change.before(node)
    if before is None or not change.was_done(node):
        return True
    return Task(BundleView(before.bundle), before.node).typed_verdict != RISK_ACCEPTED


def risk_below_floor(view: BundleView, node: Node, stamp: Stamp) -> Iterator[Finding]:
    why = risk_shortfall(view, stamp)
    if why:
        fix = remedies.accept_risk(node)
        yield view.finding("gate_below_floor", node.path, stamp.line, why, fix, subject=str(stamp.position))


def drops_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        # A task without stamps claims no authority.
        if not task.stamps or not drops.drops_done_task(change, task):
            continue
        least = floor(view, task)
        if drops.is_below_floor(change, task, least):
            claimed = drops.authority_of_drop(change, task)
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
        fix = remedies.run_and_gate(node, least)
    else:
        fix = remedies.gate(node, least)
    yield view.finding("gate_below_floor", node.path, stamp.line, why, fix, subject=str(stamp.position))
