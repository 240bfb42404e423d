"""The least authority that may freeze or close a task."""

from add_git.bundle import authority, layout
from add_git.bundle.authority import HUMAN, rank
from add_git.bundle.node import Node
from add_git.bundle.scope import Coverage, ScopeEntry, held
from add_git.bundle.stamps import PASS, SEALS, Stamp
from add_git.load.bundle import Bundle
from add_git.work.view import BundleView


def sensitive_paths(bundle: Bundle) -> list[ScopeEntry]:
    index = bundle.node(layout.INDEX)
    if index is None:
        return []
    return bundle.scope(index.texts("sensitive_paths"))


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
    floors = [authority.sensitivity_floor(version.word("sensitivity")) for version in versions]
    return max(floors, key=rank)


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


def shortfall(stamp: Stamp, least: str) -> str:
    """Why a freeze or a closing stamp does not meet a floor. It is empty if the stamp does."""
    claimed = authority.claimed(stamp)
    closes_without_pass = stamp.act not in SEALS and stamp.outcome != PASS
    if least == HUMAN and closes_without_pass:
        return "at the human floor only a PASS closes a task"
    if rank(claimed) < rank(least):
        return f"this {stamp.act} claims {claimed} authority, and the floor is {least}"
    if authority.is_above_process(stamp) and not stamp.text("by").strip():
        return f"a stamp at {claimed} authority needs a name"
    return ""


def risk_shortfall(view: BundleView, closing: Stamp) -> str:
    """Why a stamp may not close a node without a PASS, whatever the node's own floor. It is empty if it may."""
    if closing.outcome == PASS or authority.claimed(closing) == HUMAN or not view.is_policy_required:
        return ""
    return "under `policy: required` only a person accepts a risk"
