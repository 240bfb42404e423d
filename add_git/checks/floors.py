"""Authority floors and sensitive paths."""

from collections.abc import Iterable, Iterator

from add_git.bundle import authority, layout, lifecycle, pins
from add_git.bundle.authority import HUMAN, rank
from add_git.bundle.node import Node
from add_git.bundle.scope import ScopeEntry, covers, holds
from add_git.bundle.stamps import PASS, SEALS, Stamp, latest
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.work import remedies
from add_git.work.view import BundleView


def _sensitive(*versions: Bundle) -> list[ScopeEntry]:
    indexes = ((bundle, bundle.node(layout.INDEX)) for bundle in versions)
    return [entry for bundle, index in indexes if index for entry in bundle.scope(index.texts("sensitive_paths"))]


def floor(view: BundleView, task: Node, change: Change | None = None) -> str:
    """The least authority that may freeze or close a task: the higher of the base's and the change's."""
    old = change.before(task) if change else None
    versions = [task, old.node] if old else [task]
    sensitive = _sensitive(view.bundle, view.target)
    scope = view.bundle.scope(entry for version in versions for entry in version.texts("scope"))
    altered: Iterable[str] = change.paths if change and sensitive and not change.commit_range.audit else ()
    if any(covers(sensitive, entry) for entry in scope) or any(
        holds(sensitive, path) and holds(scope, path) for path in altered
    ):
        return HUMAN
    return max((authority.sensitivity_floor(version.word("sensitivity")) for version in versions), key=rank)


def shortfall(stamp: Stamp, least: str) -> str:
    """Why a freeze or a closing stamp does not meet a floor; empty if it does."""
    if least == HUMAN and stamp.act not in SEALS and stamp.outcome != PASS:
        return "a task at the human floor closes only by a PASS"
    claimed = authority.claimed(stamp)
    return (
        f"this {stamp.act} claims {claimed} authority, and the floor is {least}" if rank(claimed) < rank(least) else ""
    )


def below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        for stamp in (lifecycle.standing_seal(task), lifecycle.closing_stamp(task)):
            if stamp and change.is_new(task, stamp) and (why := shortfall(stamp, least := floor(view, task, change))):
                regate = remedies.steps(remedies.run(task), remedies.gate(task, least))
                fix = remedies.freeze(task, least) if stamp.act in SEALS else regate
                yield view.finding("gate_below_floor", task.path, stamp.line, why, fix, subject=str(stamp.position))


def undeclared_sensitive(view: BundleView, change: Change) -> Iterator[Finding]:
    sensitive = _sensitive(view.target)
    altered = sorted(path for path in change.paths if holds(sensitive, path)) if sensitive else []
    declared = [entry for task in view.bundle.tasks for entry in _declared(view, change, task)] if altered else []
    for path in altered:
        if not holds(declared, path):
            message = "this path is sensitive, and no task that a person froze has it in its scope"
            fix = f"put it in the scope of an open task, then {remedies.freeze(None, HUMAN)}"
            yield Finding("undeclared_sensitive", path, 1, message, fix)


def _declared(view: BundleView, change: Change, task: Node) -> list[ScopeEntry]:
    seal, gate = lifecycle.standing_seal(task), latest(task.stamps, "gate")
    if seal and authority.claimed(seal) == HUMAN and (task.is_open_task or (gate and change.is_new(task, gate))):
        return view.bundle.scope(view.lineage.frozen(task, seal, pins.SCOPE))
    return []
