"""The checks of done tasks that a change takes out of the source."""

from functools import cached_property
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.code import file_kinds
from add_git.code.finder import TestFinder, may_hold_tests
from add_git.load.change import Change
from add_git.work.changed_tests import ChangedTests, changed_tests
from add_git.work.done_checks import DoneCheck, done_checks, task_if_done_in_base


class LostCheck(NamedTuple):
    task: Node
    test: str
    """As the check names it."""
    line: int
    path: str
    """The file that had it in the base, from the repository's root."""


def lost_checks(change: Change) -> list[LostCheck]:
    """Of the tasks that are done in the base and stay so. No task is read unless a test or its file is gone."""
    tests = changed_tests(change)
    if not tests or not (tests.gone or tests.deleted_files):
        return []
    losses = _Losses(change, tests)
    lost = []
    for check in done_checks(change.tip):
        path = losses.file_that_lost(check)
        task = path and task_if_done_in_base(change, check)
        if path and task:
            lost.append(LostCheck(task, check.name, check.line, path))
    return lost


class _Losses:
    def __init__(self, change: Change, tests: ChangedTests) -> None:
        self._tip = change.tip
        self._tests = tests

    def file_that_lost(self, check: DoneCheck) -> str | None:
        if file_kinds.is_source_file(check.name):
            return self._lost_file(check.name)
        gone = self._gone_paths(check.name)
        if gone and (not self._at_tip.tests(check.name) or self._only_namesakes_remain(check)):
            return gone[0]
        return None

    def _gone_paths(self, name: str) -> list[str]:
        """Empty unless every test of that name in the changed files is gone."""
        old = self._tests.before.tests(name)
        if not self._tests.gone.issuperset(old):
            return []
        return [found.path for found in old]

    def _only_namesakes_remain(self, check: DoneCheck) -> bool:
        """The receipt behind the gate says which of the tests of one name the check meant."""
        task = self._tip.node(check.task_path)
        gate = task and lifecycle.closing_stamp(task)
        receipt = task and gate and self._tip.receipt(task, gate)
        if not receipt:
            return False
        ids = receipt.reported.matching(check.name)
        return bool(ids) and all(self._gone_paths(each) and not self._at_tip.tests(each) for each in ids)

    def _lost_file(self, name: str) -> str | None:
        """A check that names a whole file is lost once the file is deleted, or has no test left."""
        paths = self._tests.before.files(name)
        old = self._tests.before.tests(name)
        if not paths or not self._tests.gone.issuperset(old):
            return None
        is_deleted = paths[0] in self._tests.deleted_files and not self._at_tip.files(name)
        is_emptied = bool(old) and not self._at_tip.tests(name)
        if is_deleted or is_emptied:
            return paths[0]
        return None

    @cached_property
    def _at_tip(self) -> TestFinder:
        snapshot = self._tip.snapshot
        return TestFinder(snapshot, filter(may_hold_tests, snapshot.files(self._tip.parent)))
