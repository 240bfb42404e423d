"""Whether a task still is what was frozen."""

from collections.abc import Callable, Iterator

from add_git.bundle import authority, contract, lifecycle, pins, seals
from add_git.bundle.node import Node
from add_git.bundle.scope import covers
from add_git.bundle.stamps import Stamp
from add_git.checks.floors import floor
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.load.versions import Version
from add_git.work import remedies
from add_git.work.needs import lost_needs
from add_git.work.view import BundleView

_HEIGHTS: dict[str, Callable[[str], int]] = {
    "sensitivity": lambda word: authority.rank(authority.sensitivity_floor(word)),
    "depth": lambda word: {"quick": 0, "deep": 2}.get(word, 1),
}


def _cure(task: Node, least: str, *, new_evidence: bool) -> str:
    again = [remedies.run(task), remedies.gate(task, least)] if new_evidence and task.status == "done" else []
    return "undo the edit; or " + remedies.steps(remedies.freeze(task, least), *again)


def from_seal(view: BundleView) -> Iterator[Finding]:
    for task in view.tasks:
        seal = lifecycle.standing_seal(task)
        if seal and not seals.matches(task, seal):
            message = "RULES, CHECKS, EDGES, a probed assumption or `gives` has changed since this freeze"
            fix = _cure(task, floor(view, task), new_evidence=True)
            subject = f"{seal.position} {seals.digests(task)}"
            yield view.finding("contract_drift", task.path, seal.line, message, fix, subject=subject)


def since_freeze(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        if seal := lifecycle.standing_seal(task):
            old = None if change.is_new(task, seal) else change.before(task)
            # What the base had already is at most a warning, and finding it would mean reading old history.
            if old and _frozen_parts(old.node) == _frozen_parts(task):
                continue
            known = set(_drifts(view, task, seal, old)) if old else set()
            for drift in _drifts(view, task, seal, Version(view.bundle, task)):
                code, key, message = drift
                if code == "contract_drift" or drift not in known:
                    fix = _cure(task, floor(view, task, change), new_evidence=key in ("verified", "scope"))
                    line = seal.line if key == "verified" else task.line(key)
                    said = f"{message} since the freeze"
                    yield view.finding(code, task.path, line, said, fix, subject=message, lenient=drift in known)


def _frozen_parts(task: Node) -> tuple[object, ...]:
    return contract.terms(task), *(task.values.get(key) for key in ("scope", "needs", "sensitivity", "depth", "kind"))


def _drifts(view: BundleView, sealed: Node, seal: Stamp, version: Version) -> Iterator[tuple[str, str, str]]:
    """The code, the key and the words for each way in which a version of a task has left its frozen self."""
    frozen, (bundle, task) = view.lineage.origin(sealed, seal), version
    was = frozen.node
    old_scope, scope = bundle.scope(view.lineage.frozen(sealed, seal, pins.SCOPE)), bundle.scope(task.texts("scope"))
    if lost := [entry.written for entry in old_scope if not covers(scope, entry)]:
        yield "contract_drift", "scope", f"the scope has lost {', '.join(lost)}"
    if gained := [entry.written for entry in scope if not covers(old_scope, entry)]:
        yield "scope_widened", "scope", f"the scope has gained {', '.join(gained)}"
    if lost := lost_needs(frozen, Version(bundle, task)):
        yield "contract_drift", "needs", f"needs has lost {', '.join(lost)}"
    for key, height in _HEIGHTS.items():
        word = " ".join(view.lineage.frozen(sealed, seal, key)).lower().partition(" ")[0]
        if height(task.word(key)) < height(word):
            yield "contract_drift", key, f"the {key} was lowered from {word or 'standard'}"
    if task.word("kind") == "explore" != was.word("kind"):
        yield "contract_drift", "kind", "the kind became explore, which needs no receipt,"
    # A seal whose digests show the drift has its finding already, and one that proves there is none needs no history.
    if seals.matches(task, seal) and not seals.proves(task, seal) and (parts := contract.changed_terms(was, task)):
        yield "contract_drift", "verified", f"{' and '.join(parts)} changed"
