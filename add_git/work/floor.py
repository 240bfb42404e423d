"""The least authority that may freeze, close or drop a task."""

from add_git.bundle import layout, lifecycle
from add_git.bundle.lifecycle import HUMAN, PROCESS, rank
from add_git.bundle.node import PASS, SEALS, Node, Stamp, latest
from add_git.bundle.scope import Coverage, ScopeEntry, held
from add_git.work.bundle import Bundle
from add_git.work.change import Change
from add_git.work.view import BundleView


def floor(view: BundleView, task: Node) -> str:
    """The higher of the base's floor and the change's, so that no change lowers its own."""
    versions = [task]
    if view.change:
        before = view.change.before(task)
        if before:
            versions.append(before.node)
    scope = view.bundle.scope(entry for version in versions for entry in version.texts("scope"))
    if _reaches_sensitive_path(view, scope):
        return HUMAN
    floors = [lifecycle.sensitivity_floor(version.word("sensitivity")) for version in versions]
    return max(floors, key=rank)


def shortfall(stamp: Stamp, least: str) -> str:
    """Why a freeze or a closing stamp does not meet a floor. It is empty if the stamp does."""
    claimed = lifecycle.claimed(stamp)
    closes_without_pass = stamp.act not in SEALS and stamp.outcome != PASS
    if least == HUMAN and closes_without_pass:
        return "at the human floor only a PASS closes a task"
    if rank(claimed) < rank(least):
        return f"this {stamp.act} claims {claimed} authority, and the floor is {least}"
    if lifecycle.is_above_process(stamp) and not stamp.text("by").strip():
        return f"a stamp at {claimed} authority needs a name"
    return ""


def risk_shortfall(view: BundleView, closing: Stamp) -> str:
    """Why a stamp may not close a node without a PASS, whatever the node's own floor. It is empty if it may."""
    if closing.outcome == PASS or lifecycle.claimed(closing) == HUMAN or not view.is_policy_required:
        return ""
    return "under `policy: required` only a person accepts a risk"


def sensitive_paths(bundle: Bundle) -> list[ScopeEntry]:
    index = bundle.node(layout.INDEX)
    if index is None:
        return []
    return bundle.scope(index.texts("sensitive_paths"))


def _reaches_sensitive_path(view: BundleView, scope: list[ScopeEntry]) -> bool:
    sensitive = [*sensitive_paths(view.bundle), *sensitive_paths(view.target)]
    if not sensitive:
        return False
    # A folder counts as sensitive once a pattern matches its name, so no name is looked up.
    coverage = Coverage(sensitive)
    if any(coverage.covers(entry) for entry in scope):
        return True
    # An audit's change is all of history, and so says nothing of what this task altered.
    if view.change is None or view.change.commit_range.audit:
        return False
    return bool(held(scope, held(sensitive, view.change.paths)))


# Dropping a done task


def is_drop_below_floor(change: Change, task: Node, least: str) -> bool:
    """Dropping a task that was done takes back its gate, and so needs the authority of its floor."""
    return drops_done_task(change, task) and rank(authority_of_drop(change, task)) < rank(least)


def drops_done_task(change: Change, task: Node) -> bool:
    """To archive a task counts, since an archived task may be deleted as a dropped one may."""
    return task.is_withdrawn and change.was_done(task)


def ends_with_drop(task: Node) -> bool:
    return bool(task.stamps) and task.stamps[-1].act == "drop"


def authority_of_drop(change: Change, task: Node) -> str:
    """What the change's own drop claims. A claim with no name, or a status with no stamp, is only process."""
    stamp = latest(task.stamps, "drop")
    if stamp is None or not change.is_new(task, stamp) or not stamp.text("by").strip():
        return PROCESS
    return lifecycle.claimed(stamp)
