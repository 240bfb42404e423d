"""What a change takes back: sealed contracts, tasks that were done, and the checks of those that stay so."""

from typing import NamedTuple

from add_git.commands.review import acts
from add_git.commands.review.acts import Act
from add_git.commands.review.task_trace import task_name
from add_git.load.change import Change
from add_git.work.contract_changes import ContractChange
from add_git.work.edited_checks import edited_checks
from add_git.work.lost_checks import lost_checks
from add_git.work.view import BundleView


class ChangedContract(NamedTuple):
    task: str
    diff: list[str]
    old_freeze: Act | None
    """None if a squash has erased the seal commit."""
    new_freeze: Act | None
    """None if no one has frozen the new text."""
    is_deleted: bool
    was_only_planned: bool


class UndoneTask(NamedTuple):
    task: str
    status: str | None
    """None if the task is deleted."""
    acts: list[Act]
    """The reopen or the drop, and what followed it."""


class AlteredCheck(NamedTuple):
    task: str
    test: str
    path: str
    is_lost: bool


def changed_contract(view: BundleView, change: Change, found: ContractChange) -> ChangedContract:
    assert change.base
    old_freeze = acts.last_freeze(BundleView(change.base, focus=()), found.old)
    new_freeze = None
    if found.new_freezer:
        new_freeze = acts.last_freeze(view, found.task)
    name = task_name(view, found.task)
    is_deleted = found.new is None
    return ChangedContract(name, found.diff(), old_freeze, new_freeze, is_deleted, found.was_only_planned)


def undone_task(view: BundleView, change: Change, found: ContractChange) -> UndoneTask:
    name = task_name(view, found.task)
    if found.new is None:
        return UndoneTask(name, None, [])
    return UndoneTask(name, found.new.status, acts.brought_by(view, change, found.new))


def altered_checks(view: BundleView, change: Change) -> list[AlteredCheck]:
    """Those that are lost come first."""
    found = []
    for lost in lost_checks(change):
        found.append(AlteredCheck(task_name(view, lost.task), lost.test, lost.path, is_lost=True))
    lost_tests = {(check.task, check.test) for check in found}
    for edited in edited_checks(change):
        name = task_name(view, edited.task)
        if (name, edited.test) not in lost_tests:
            found.append(AlteredCheck(name, edited.test, edited.path, is_lost=False))
    return found
