"""Who froze, gated, reopened or dropped a task: what its stamps claim, and the commits that recorded them."""

from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import DECIDING_ACTS, SEALS, Stamp, latest
from add_git.load.change import Change
from add_git.work.decision import decision_of
from add_git.work.task import Task
from add_git.work.view import BundleView


class Act(NamedTuple):
    name: str
    """Such as `freeze` or `reopen`. A gate has the name of its verdict."""
    commit: str | None
    """The commit that recorded it, if there is one."""
    by: str = ""
    authority: str = ""
    """Empty where there is no stamp."""
    reason: str = ""
    is_signed: bool | None = None
    """None where the base lists no signers."""


def of_stamp(view: BundleView, task: Node, stamp: Stamp) -> Act:
    decision = decision_of(stamp)
    name = stamp.act
    if stamp.act == "gate" or lifecycle.is_override(stamp):
        name = decision.verdict
    commit = view.lineage.origin(task, stamp).bundle.snapshot.commit
    return Act(name, commit, decision.by, decision.authority, decision.reason, _is_signed(view, task, stamp))


def _is_signed(view: BundleView, task: Node, stamp: Stamp) -> bool | None:
    if not view.signers:
        return None
    # A team that lists no signers does not pay for this import.
    from add_git.work import signature_rule

    return not signature_rule.objection(view, task, stamp, view.signers)


def last_freeze(view: BundleView, task: Node) -> Act | None:
    seal = latest(task.stamps, *SEALS)
    if seal:
        return of_stamp(view, task, seal)
    if task.stamps or not view.freeze_commits(task):
        return None
    return Act("freeze", view.freeze_commits(task)[0])


def closing(view: BundleView, task: Node) -> Act | None:
    """That by which a task is done."""
    if task.status != "done":
        return None
    if not task.stamps:
        return _verdict_in_evidence(view, task)
    stamp = lifecycle.closing_stamp(task)
    if not stamp:
        return None
    return of_stamp(view, task, stamp)


def _verdict_in_evidence(view: BundleView, task: Node) -> Act | None:
    verdict = Task(view, task).typed_verdict
    if not verdict:
        return None
    return Act(verdict, next(iter(view.verify_commits(task)), None))


def brought_by(view: BundleView, change: Change, task: Node) -> list[Act]:
    """The stamps that the change adds, apart from its runs."""
    return [of_stamp(view, task, stamp) for stamp in _new_stamps(change, task)]


def in_force_or_new(view: BundleView, change: Change, task: Node) -> list[Act]:
    """The last freeze, the standing gate and whatever the change adds, oldest first."""
    if not task.stamps:
        return list(filter(None, [last_freeze(view, task), _verdict_in_evidence(view, task)]))
    in_force = [latest(task.stamps, *SEALS), lifecycle.standing_gate(task)]
    shown = [*in_force, *_new_stamps(change, task)]
    return [of_stamp(view, task, stamp) for stamp in task.stamps if stamp in shown]


def _new_stamps(change: Change, task: Node) -> list[Stamp]:
    return [stamp for stamp in task.stamps if stamp.act in DECIDING_ACTS and change.is_new(task, stamp)]
