"""A change that asks to be merged while its task is still open."""

from collections.abc import Iterator

from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work import remedies, reverts
from add_git.work.floor import floor
from add_git.work.next_step import progress
from add_git.work.view import BundleView


def active_task(view: BundleView, change: Change) -> Iterator[Finding]:
    task = change.active_task
    if not task or not task.is_open_task:
        return
    [where] = progress(view, [task])
    steps = where.next
    if not view.is_commit_sealed(task):
        steps = remedies.close(task, floor(view, task))
    message = f"{task.slug} is the task of this change, and is still at {where.beat}"
    fix = f"{steps}; or use a branch that names no task, if the change only plans it"
    revert = reverts.reverted(view, change)
    if task.path in revert.paths:
        fix = revert.fix
    yield view.finding("task_unfinished", task.path, task.line("status"), message, fix, *where.blockers)
