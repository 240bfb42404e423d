"""Changes to sensitive paths that no person approved."""

from collections.abc import Iterator
from functools import cache, partial

from add_git.bundle import authority, lifecycle, pins
from add_git.bundle.authority import HUMAN
from add_git.bundle.node import Node
from add_git.bundle.scope import ScopeEntry, held
from add_git.bundle.stamps import latest
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.load.change import Change
from add_git.work import drops, remedies, reverts
from add_git.work.floor import sensitive_paths
from add_git.work.view import BundleView


def undeclared(view: BundleView, change: Change) -> Iterator[Finding]:
    for path, tasks in approving_tasks(view, change).items():
        if not tasks:
            message = "this path is sensitive, and no task that a person froze has it in its scope"
            fix = f"put it in the scope of an open task, then {remedies.freeze(None, HUMAN)}"
            yield Finding("undeclared_sensitive", path, 1, message, fix)


def ungated(view: BundleView, change: Change) -> Iterator[Finding]:
    revert = cache(partial(reverts.reverted, view, change))
    for path, tasks in approving_tasks(view, change).items():
        if not tasks or not all(task.is_open_task for task in tasks):
            continue
        task = tasks[0]
        if change.active_task in tasks:
            task = change.active_task
        message = f"this path is sensitive; {task.slug} has it in its scope, but no gate in this change closes that"
        fix = remedies.close(task, HUMAN)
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
    if drops.drops_done_task(change, task) and drops.authority_of_drop(change, task) == HUMAN:
        before = change.before(task)
        assert before
        return view.bundle.scope(before.node.texts("scope"))
    seal = lifecycle.standing_seal(task)
    if not seal or authority.claimed(seal) != HUMAN:
        return []
    gate = latest(task.stamps, "gate")
    gated_in_range = gate is not None and change.is_new(task, gate)
    if not task.is_open_task and not gated_in_range:
        return []
    return view.bundle.scope(view.lineage.frozen(task, seal, pins.SCOPE))
