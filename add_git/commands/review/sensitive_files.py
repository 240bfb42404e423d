"""The sensitive files of a change, and the gate that covers each."""

from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.scope import held
from add_git.checks.sensitive import approving_tasks
from add_git.commands.review import acts
from add_git.commands.review.acts import Act
from add_git.commands.review.task_trace import task_name
from add_git.load.change import Change
from add_git.work.view import BundleView


class Cover(NamedTuple):
    """A task that has the file in its scope."""

    task: str
    is_approved: bool
    """Whether a person's stamp froze that scope."""
    freeze: Act | None
    gate: Act | None
    """None while the task is open."""


class SensitiveFile(NamedTuple):
    path: str
    covers: list[Cover]


def sensitive_files(view: BundleView, change: Change) -> list[SensitiveFile]:
    files = []
    for path, approving in approving_tasks(view, change).items():
        tasks = approving or _closed_with(path, change)
        covers = [_cover(view, task, is_approved=bool(approving)) for task in tasks]
        gated = [cover for cover in covers if cover.gate]
        files.append(SensitiveFile(path, gated or covers))
    return files


def _closed_with(path: str, change: Change) -> list[Node]:
    """A commit-sealed task has no stamp that could approve the file, but its verdict is still worth showing."""
    closed = filter(change.closes, change.tasks)
    return [task for task in closed if held(change.tip.scope(task.texts("scope")), [path])]


def _cover(view: BundleView, task: Node, *, is_approved: bool) -> Cover:
    return Cover(task_name(view, task), is_approved, acts.last_freeze(view, task), acts.closing(view, task))
