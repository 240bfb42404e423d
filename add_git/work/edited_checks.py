"""The checks of done tasks whose tests a change rewrites. A comment or a new layout is no edit."""

from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.load.change import Change
from add_git.work.changed_tests import changed_tests
from add_git.work.done_checks import done_checks, task_if_done_in_base


class EditedCheck(NamedTuple):
    task: Node
    test: str
    """As the check names it."""
    path: str
    """The file that had it in the base, from the repository's root."""


def edited_checks(change: Change) -> list[EditedCheck]:
    """Of the tasks that are done in the base and stay so. To delete a test that a check may mean edits the check."""
    tests = changed_tests(change)
    if not tests or not tests.differing:
        return []
    edited = []
    for check in done_checks(change.tip):
        paths = {old.path for old in tests.before.tests(check.name) if old in tests.differing}
        task = paths and task_if_done_in_base(change, check)
        if task:
            edited += [EditedCheck(task, check.name, path) for path in sorted(paths)]
    return edited
