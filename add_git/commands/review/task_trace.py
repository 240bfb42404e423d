"""Each task of a change, from its rules to its gate."""

from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.commands.review import acts
from add_git.commands.review.acts import Act
from add_git.load.change import Change
from add_git.work import red_checks
from add_git.work.freshness import ReceiptState, receipt_states
from add_git.work.rule_outcomes import RuleStatus
from add_git.work.task import Task
from add_git.work.view import BundleView


class TaskTrace(NamedTuple):
    name: str
    state: ReceiptState
    status_in_base: str | None
    """None if the task is new."""
    records_runs: bool
    acts: list[Act]
    command: str
    """That of the latest run or, without one, of its plan."""
    rules: list[RuleStatus]
    on_base: dict[str, str]
    """What each check did on the base's code, if this clone has seen that."""


def task_name(view: BundleView, task: Node) -> str:
    """Two bundles may each have a task of one slug, so a bundle below the root adds its folder."""
    if view.bundle.parent:
        return f"{task.slug} in {view.bundle.parent}"
    return task.slug


def tasks_of(change: Change) -> list[Node]:
    """Those that the change adds or edits, and the one that its branch names."""
    active = change.active_task
    if active and active.path not in change.touched:
        return [active, *change.tasks]
    return change.tasks


def traces(view: BundleView, change: Change) -> list[TaskTrace]:
    return [_trace(view, change, state) for state in receipt_states(view, tasks_of(change))]


def _trace(view: BundleView, change: Change, state: ReceiptState) -> TaskTrace:
    task = Task(view, state.task)
    before = change.before(task.node)
    command = task.planned_command
    if state.receipt:
        command = state.receipt.node.text("computation")
    return TaskTrace(
        name=task_name(view, task.node),
        state=state,
        status_in_base=before.node.status if before else None,
        records_runs=task.records_runs,
        acts=acts.in_force_or_new(view, change, task.node),
        command=command,
        rules=task.rules(state.receipt),
        on_base=red_checks.recalled(view, task.node),
    )
