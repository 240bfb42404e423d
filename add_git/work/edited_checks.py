"""The checks of done tasks whose tests a change rewrites, or takes out of a file that stays."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import commit_sealed
from add_git.bundle.node import Node
from add_git.code.defined_tests import defined_tests
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.work.lost_checks import checks_of_done_tasks, files_of_tests, own_names


class EditedCheck(NamedTuple):
    task: Node
    test: str
    """As the check names it."""
    path: str
    """The file that had it in the base, from the repository's root."""
    is_gone: bool


class _Edit(NamedTuple):
    path: str
    is_gone: bool


def edited_checks(change: Change) -> list[EditedCheck]:
    """Of the tasks that are done in the base and stay so. No task is read unless the body of a test has changed."""
    if change.base is None or change.commit_range.audit:
        return []
    edits = _edits_by_name(change, change.base)
    if not edits:
        return []
    found = []
    for task_path, checks in checks_of_done_tasks(change.tip):
        edited = [(test, edit) for test, _ in checks for edit in _edits_to(test, edits)]
        task = edited and change.tip.node(task_path)
        if task and change.was_done(task):
            found += [EditedCheck(task, test, edit.path, edit.is_gone) for test, edit in dict.fromkeys(edited)]
    return found


def _edits_by_name(change: Change, base: Bundle) -> dict[str, list[_Edit]]:
    """A test that has moved, or has a new name, is no edit while it keeps its body."""
    tip = change.tip.snapshot
    paths = files_of_tests(change.tip, change.paths)
    before = defined_tests(base.snapshot, paths)
    if not before:
        return {}
    after = defined_tests(tip, paths)
    new = set(after).difference(before)
    new_names = {test.name for test in new}
    new_bodies = {test.digest for test in new}
    edits: dict[str, list[_Edit]] = {}
    for old in sorted(set(before).difference(after)):
        is_gone = old.name not in new_names
        # `lost_checks` has those that go with their file.
        went_with_its_file = is_gone and not tip.entry(old.path)
        if old.digest not in new_bodies and not went_with_its_file:
            edits.setdefault(old.name, []).append(_Edit(old.path, is_gone))
    return edits


def _edits_to(test: str, edits: dict[str, list[_Edit]]) -> Iterator[_Edit]:
    """A check may name a test, a test in a certain file, or a whole file."""
    if commit_sealed.is_source_file(test):
        paths = {edit.path for named in edits.values() for edit in named}
        yield from (_Edit(path, is_gone=False) for path in sorted(paths) if _is_named(path, test))
        return
    files = list(filter(commit_sealed.is_test_file, commit_sealed.file_names(test)))
    for name in own_names(test):
        for edit in edits.get(name, []):
            if not files or _is_named(edit.path, files[0]):
                yield edit


def _is_named(path: str, name: str) -> bool:
    return f"/{path}".endswith(f"/{name}")
