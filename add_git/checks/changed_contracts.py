"""Contracts that a change holds to less than the base had, and tasks that it gives up or takes out of done."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.bundle.node import Node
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
        if each.is_given_up:
            yield _of_given_up(view, change, each.task)


def _of_clauses(view: BundleView, each: "ContractChange") -> Finding:
    agreed = "planned" if each.was_only_planned else "sealed"
    message = f"the contract of {each.task.slug} has lost or reworded what the base had {agreed}"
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


def _of_given_up(view: BundleView, change: Change, task: Node) -> Finding:
    """A drop is on record with its reason, so it is only advice unless a new task may be taking its place."""
    written = [other.slug for other in change.tasks if change.before(other) is None]
    message = f"{task.slug} is open in the base, and is now `{task.status}`"
    if written:
        message += f"; the change writes {', '.join(written)}"
    finding = view.finding("contract_changed", task.path, task.line("status"), message, _AGREE, subject="status")
    return finding._replace(is_advice=not written)
