"""A change that asks to be merged while its task is still open."""

from collections.abc import Iterator

from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work import reverts
from add_git.work.next_step import progress
from add_git.work.task import Task
from add_git.work.view import BundleView


def active_task(view: BundleView, change: Change) -> Iterator[Finding]:
    node = change.active_task
    if not node or not node.is_open_task:
        return
    task = Task(view, node)
    [where] = progress(view, [node])
    steps = where.next
    if task.records_runs:
        steps = task.close_cure()
    message = f"{node.slug} is the task of this change, and is still at {where.beat}"
    fix = f"{steps}; or use a branch that names no task, if the change only plans it"
    revert = reverts.reverted(view, change)
    if node.path in revert.paths:
        fix = revert.fix
    yield view.finding("task_unfinished", node.path, node.line("status"), message, fix, *where.blockers)
