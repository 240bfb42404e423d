"""The tests that the checks of done tasks name."""

from typing import NamedTuple

from add_git.bundle.named_checks import named_checks
from add_git.bundle.node import Node
from add_git.load.bundle import Bundle
from add_git.load.cache import Summary, summaries
from add_git.load.change import Change
from add_git.work import drops
from add_git.work.task import Task
from add_git.work.view import BundleView


class DoneCheck(NamedTuple):
    task_path: str
    name: str
    """Of a test, or of a whole file."""
    line: int


def done_checks(bundle: Bundle) -> list[DoneCheck]:
    by_task = summaries(bundle, Summary("done-check-names", _names_if_done))
    return [DoneCheck(path, name, line) for path in sorted(by_task) for name, line in by_task[path]]


def task_if_done_in_base(change: Change, check: DoneCheck) -> Node | None:
    task = change.tip.node(check.task_path)
    before = task and change.before(task)
    if before and Task(BundleView(before.bundle), before.node).is_held_to_its_checks:
        return task
    return None


def _names_if_done(node: Node) -> list[tuple[str, int]] | None:
    """Only a drop gives up a task's checks. To archive the task does not."""
    is_archived = node.status == "archived" and not drops.ends_with_drop(node)
    if node.type != "Task" or not (node.status == "done" or is_archived):
        return None
    return [(name, check.line) for check in named_checks(node) for name in check.names]
