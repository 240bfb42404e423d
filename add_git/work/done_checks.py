"""The checks of done tasks, and those that a change rewrites or deletes."""

from functools import cached_property
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.commit_sealed import named_checks
from add_git.bundle.node import Node
from add_git.bundle.scope import within
from add_git.source import file_kinds, test_ids
from add_git.source.finder import FoundTest, TestFinder, may_hold_tests
from add_git.work import floor
from add_git.work.bundle import Bundle
from add_git.work.cache import Summary, summaries
from add_git.work.change import Change
from add_git.work.task import Task
from add_git.work.view import BundleView


class DoneCheck(NamedTuple):
    task_path: str
    name: str
    """Of a test, or of a whole file."""
    line: int


class LostCheck(NamedTuple):
    task: Node
    test: str
    """As the check names it."""
    line: int
    path: str
    """The file that had it in the base, from the repository's root."""


class EditedCheck(NamedTuple):
    task: Node
    test: str
    """As the check names it."""
    path: str
    """The file that had it in the base, from the repository's root."""


def done_checks(bundle: Bundle) -> list[DoneCheck]:
    """The tests that the checks of done tasks name."""
    by_task = summaries(bundle, Summary("done-check-names", _names_if_done))
    return [DoneCheck(path, name, line) for path in sorted(by_task) for name, line in by_task[path]]


def lost_checks(change: Change) -> list[LostCheck]:
    """The checks that a change takes out of the source, of the tasks that are done in the base and stay so.

    No task is read unless a test or its file is gone.
    """
    tests = _changed_tests(change)
    if not tests or not (tests.gone or tests.deleted_files):
        return []
    losses = _Losses(change, tests)
    lost = []
    for check in done_checks(change.tip):
        path = losses.file_that_lost(check)
        task = path and _task_if_done_in_base(change, check)
        if path and task:
            lost.append(LostCheck(task, check.name, check.line, path))
    return lost


def edited_checks(change: Change) -> list[EditedCheck]:
    """The checks whose tests a change rewrites, of the tasks that are done in the base and stay so.

    To delete a test that a check may mean edits the check. A comment or a new layout is no edit.
    """
    tests = _changed_tests(change)
    if not tests or not tests.differing:
        return []
    edited = []
    for check in done_checks(change.tip):
        paths = {old.path for old in tests.before.tests(check.name) if old in tests.differing}
        task = paths and _task_if_done_in_base(change, check)
        if task:
            edited += [EditedCheck(task, check.name, path) for path in sorted(paths)]
    return edited


def _names_if_done(node: Node) -> list[tuple[str, int]] | None:
    """Only a drop gives up a task's checks. To archive the task does not."""
    is_archived = node.status == "archived" and not floor.ends_with_drop(node)
    if node.type != "Task" or not (node.status == "done" or is_archived):
        return None
    return [(name, check.line) for check in named_checks(node) for name in check.names]


def _task_if_done_in_base(change: Change, check: DoneCheck) -> Node | None:
    task = change.tip.node(check.task_path)
    before = task and change.before(task)
    if before and Task(BundleView(before.bundle), before.node).is_held_to_its_checks:
        return task
    return None


class _ChangedTests:
    """The tests that a change rewrites or deletes. Only the files that it changes are parsed."""

    def __init__(self, change: Change, base: Bundle) -> None:
        self._change = change
        self._base = base
        test_files = [path for path in change.paths if within(path, base.parent) and may_hold_tests(path)]
        self.before = TestFinder(base.snapshot, test_files)
        """It looks in the base's versions of the changed test files."""
        self._after = TestFinder(change.tip.snapshot, test_files)

    @cached_property
    def differing(self) -> set[FoundTest]:
        """The base's tests that have another body now, or are gone. A move or a new name is no difference."""
        return {old for old in self._not_in_place if old.test.digest not in self._new_bodies}

    @cached_property
    def gone(self) -> set[FoundTest]:
        """Those of them that have no successor of their name."""
        if not self.differing:
            return set()
        names = {_own_name(found) for found in self._new}
        ids = {found.id for found in self._after.every_test}
        missing = [old for old in self.differing if old.id not in ids and _own_name(old) not in names]
        return {old for old in missing if not self._after.may_hide(old)}

    @cached_property
    def deleted_files(self) -> list[str]:
        """In any language. One whose bytes are now at another path has moved."""
        tip = self._change.tip.snapshot
        deleted = [path for path in self.before.paths if not tip.entry(path)]
        if not deleted:
            return []
        blobs = set(map(tip.blob, self._changed_sources))
        return [path for path in deleted if self._base.snapshot.blob(path) not in blobs]

    @cached_property
    def _not_in_place(self) -> list[FoundTest]:
        if not self.before.every_test:
            return []
        kept = set(map(_identity, self._after.every_test))
        return [old for old in self.before.every_test if _identity(old) not in kept]

    @cached_property
    def _new(self) -> list[FoundTest]:
        """A test may also move into a file that is not named like a test, such as one of shared base classes."""
        others = set(self._changed_sources).difference(self.before.paths, self._after.paths)
        before = [*self.before.every_test, *TestFinder(self._base.snapshot, others).every_test]
        after = [*self._after.every_test, *TestFinder(self._change.tip.snapshot, others).every_test]
        old_ids = {found.id for found in before}
        return [found for found in after if found.id not in old_ids]

    @cached_property
    def _new_bodies(self) -> set[str]:
        return {found.test.digest for found in self._new}

    @cached_property
    def _changed_sources(self) -> list[str]:
        return sorted(filter(file_kinds.is_source_file, self._change.paths))


def _changed_tests(change: Change) -> _ChangedTests | None:
    if change.base is None or change.commit_range.audit:
        return None
    return _ChangedTests(change, change.base)


def _identity(found: FoundTest) -> tuple[str, str]:
    return found.id, found.test.digest


def _own_name(found: FoundTest) -> str:
    return test_ids.canonical(found.test.name)


class _Losses:
    def __init__(self, change: Change, tests: _ChangedTests) -> None:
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
