"""Stamps that claim too little authority."""

from collections.abc import Iterator

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import SEALS, Stamp
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work import drops, remedies
from add_git.work.floor import floor, shortfall
from add_git.work.view import BundleView


def below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        for stamp in (lifecycle.standing_seal(task), lifecycle.closing_stamp(task)):
            if stamp and change.is_new(task, stamp):
                yield from stamp_below_floor(view, task, stamp)


def drops_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        # A commit-sealed task has no stamps, and so claims no authority.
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
