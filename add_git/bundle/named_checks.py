"""A task's checks as the tests that they name, whether stamps or commits seal the task."""

from typing import NamedTuple

from add_git.bundle import commit_sealed, contract
from add_git.bundle.node import Node
from add_git.code import file_kinds


class NamedCheck(NamedTuple):
    label: str
    """As it is written."""
    names: list[str]
    """Each is a test or a whole file. A check such as a rubric has none."""
    covers: list[str]
    line: int


def named_checks(task: Node) -> list[NamedCheck]:
    if task.stamps or not commit_sealed.has_checks(task):
        return [NamedCheck(each.test, [each.test], each.covers, each.line) for each in contract.listed_checks(task)]
    checks = []
    for check in commit_sealed.checks(task):
        if check.covers:
            checks.append(NamedCheck(check.test.strip("`") or check.id, _names_in(check), check.covers, check.line))
    return checks


def _names_in(check: commit_sealed.Check) -> list[str]:
    """A check of ADD 4.x may give an id, a file, a whole command or prose."""
    if check.mode == "rubric":
        return []
    first_field = check.test.partition(" · ")[0].strip("`")
    ids = [word.strip("`'\",;") for word in check.test.split() if "::" in word]
    has_spaced_title = len(ids) == 1 and first_field.startswith(ids[0]) and ".py::" not in ids[0]
    if has_spaced_title:
        return [first_field]
    files = [name for name in commit_sealed.file_names(check.test) if file_kinds.is_test_file(name)]
    if ids or files:
        return ids or files
    if check.is_a_test and first_field:
        return [first_field]
    return []
