"""Contracts that a change holds to less than the base had sealed, and tasks that it takes out of done."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work.view import BundleView

if TYPE_CHECKING:
    from add_git.work.contract_changes import ContractChange

_AGREE = "have a reviewer agree to it"


def against_base(view: BundleView, change: Change) -> Iterator[Finding]:
    # No hook runs this check, so none should wait for its imports.
    from add_git.work.contract_changes import contract_changes

    for each in contract_changes(view, change):
        if each.clauses:
            yield _of_clauses(view, each)
        if each.is_no_longer_done:
            yield _of_status(view, each)


def _of_clauses(view: BundleView, each: "ContractChange") -> Finding:
    message = f"the contract of {each.task.slug} has lost or reworded what the base had sealed"
    if each.old_freezer:
        message += f"; {each.old_freezer} froze that"
    if each.new_freezer:
        message += f"; {each.new_freezer} froze this"
    lines = [clause.new.line for clause in each.clauses if clause.new]
    fix = f"{_AGREE}; or put the text back, and freeze it again"
    line = min(lines, default=1)
    return view.finding("contract_changed", each.task.path, line, message, fix, *each.diff(), subject="clauses")


def _of_status(view: BundleView, each: "ContractChange") -> Finding:
    now = "gone"
    line = 1
    if each.new:
        now = f"`{each.new.status}`"
        line = each.new.line("status")
    message = f"{each.task.slug} is done in the base, and is now {now}"
    return view.finding("contract_changed", each.task.path, line, message, _AGREE, subject="status")
