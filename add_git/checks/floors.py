"""Stamps that claim too little authority, and sensitive paths that no person approved."""

from collections.abc import Iterator

from add_git.bundle import authority, lifecycle, pins
from add_git.bundle.authority import HUMAN
from add_git.bundle.node import Node
from add_git.bundle.scope import ScopeEntry, held
from add_git.bundle.stamps import SEALS, Stamp, latest
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work import remedies
from add_git.work.floor import floor, sensitive_paths, shortfall
from add_git.work.view import BundleView


def below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        for stamp in (lifecycle.standing_seal(task), lifecycle.closing_stamp(task)):
            if stamp and change.is_new(task, stamp):
                yield from stamp_below_floor(view, task, stamp)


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


def undeclared_sensitive(view: BundleView, change: Change) -> Iterator[Finding]:
    sensitive = sensitive_paths(view.target)
    altered = held(sensitive, change.paths)
    if not altered:
        return
    approved = []
    for task in view.bundle.tasks:
        approved += _scope_that_a_person_approved(view, change, task)
    for path in sorted(altered - held(approved, altered)):
        message = "this path is sensitive, and no task that a person froze has it in its scope"
        fix = f"put it in the scope of an open task, then {remedies.freeze(None, HUMAN)}"
        yield Finding("undeclared_sensitive", path, 1, message, fix)


def _scope_that_a_person_approved(view: BundleView, change: Change, task: Node) -> list[ScopeEntry]:
    """A task that closed before this change approves nothing in it."""
    seal = lifecycle.standing_seal(task)
    if not seal or authority.claimed(seal) != HUMAN:
        return []
    gate = latest(task.stamps, "gate")
    gated_in_range = gate is not None and change.is_new(task, gate)
    if not task.is_open_task and not gated_in_range:
        return []
    return view.bundle.scope(view.lineage.frozen(task, seal, pins.SCOPE))
