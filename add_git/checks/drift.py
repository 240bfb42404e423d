"""Whether a task still is what was frozen."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import authority, contract, layout, lifecycle, pins, seals
from add_git.bundle.node import Node
from add_git.bundle.scope import Coverage
from add_git.bundle.stamps import Stamp
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.load.versions import Version
from add_git.work import pass_rule
from add_git.work.needs import lost_needs
from add_git.work.task import Task
from add_git.work.view import BundleView

_FROZEN_KEYS = ("scope", "needs", "sensitivity", "depth", "kind")
_LAYOUT = re.compile(r"[\s*_\\]")


class _Drift(NamedTuple):
    """One way in which a task has left its frozen self."""

    code: str
    key: str
    """The frontmatter key that shows it. A change to the sealed text has `verified`."""
    message: str


def from_seal(view: BundleView) -> Iterator[Finding]:
    for task in view.tasks:
        for finding in pass_rule.drifted(view, task):
            fix = _cure(Task(view, task), needs_new_evidence=True)
            yield finding._replace(fix=fix, details=_formatter_hint(view, task))


def _formatter_hint(view: BundleView, task: Node) -> tuple[str, ...]:
    """The digests are those of the ADD engine, for which an indent or another mark of emphasis is a change."""
    seal = lifecycle.standing_seal(task)
    assert seal
    frozen = view.lineage.origin(task, seal).node
    if contract.changed_terms(frozen, task) and _words(frozen) == _words(task):
        hint = f"only its layout differs, as after a formatter: have that skip {view.bundle.root}/"
        if not view.bundle.has(layout.PRETTIER_SETTINGS):
            hint += "; for Prettier, run add-git init"
        return (hint,)
    return ()


def _words(task: Node) -> list[str]:
    return [_LAYOUT.sub("", text) for text in contract.terms(task).values()]


def since_freeze(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        seal = lifecycle.standing_seal(task)
        if seal:
            yield from _since_freeze(view, change, task, seal)


def _since_freeze(view: BundleView, change: Change, task: Node, seal: Stamp) -> Iterator[Finding]:
    in_base: list[_Drift] = []
    before = change.before(task)
    if before and not change.is_new(task, seal):
        # What the base had already is at most a warning, and finding it would mean reading old history.
        if _frozen_parts(before.node) == _frozen_parts(task):
            return
        in_base = list(_drifts(view, task, seal, before))

    for drift in _drifts(view, task, seal, Version(view.bundle, task)):
        if drift.code == "scope_widened" and drift in in_base:
            continue
        line = task.line(drift.key)
        if drift.key == "verified":
            line = seal.line
        message = f"{drift.message} since the freeze"
        fix = _cure(Task(view, task), needs_new_evidence=drift.key in ("verified", "scope"))
        yield view.finding(drift.code, task.path, line, message, fix, subject=drift.message, lenient=drift in in_base)


def _cure(task: Task, *, needs_new_evidence: bool) -> str:
    if needs_new_evidence and task.node.status == "done":
        return f"undo the edit; or {task.refreeze_and_close_cure()}"
    return f"undo the edit; or {task.freeze_cure()}"


def _frozen_parts(task: Node) -> list[object]:
    return [contract.terms(task), *(task.values.get(key) for key in _FROZEN_KEYS)]


def _drifts(view: BundleView, sealed: Node, seal: Stamp, version: Version) -> Iterator[_Drift]:
    """How a version of the task differs from the freeze that `seal` recorded in `sealed`."""
    frozen = view.lineage.origin(sealed, seal)
    task = version.node
    yield from _scope_drifts(view.lineage.frozen(sealed, seal, pins.SCOPE), version)

    lost = lost_needs(frozen, version)
    if lost:
        yield _Drift("contract_drift", "needs", f"needs has lost {', '.join(lost)}")

    for key, rank in (("sensitivity", _sensitivity_rank), ("depth", _depth_rank)):
        frozen_word = " ".join(view.lineage.frozen(sealed, seal, key)).lower().partition(" ")[0]
        if rank(task.word(key)) < rank(frozen_word):
            yield _Drift("contract_drift", key, f"the {key} was lowered from {frozen_word or 'standard'}")

    if task.word("kind") == "explore" and frozen.node.word("kind") != "explore":
        yield _Drift("contract_drift", "kind", "the kind became explore, which needs no receipt,")
    yield from _text_drift(frozen.node, task, seal)


def _scope_drifts(frozen_entries: list[str], version: Version) -> Iterator[_Drift]:
    frozen_scope = version.bundle.scope(frozen_entries)
    scope = version.bundle.scope(version.node.texts("scope"))
    now = Coverage(scope, version.bundle.snapshot.is_folder)
    lost = [entry.written for entry in frozen_scope if not now.covers(entry)]
    if lost:
        yield _Drift("contract_drift", "scope", f"the scope has lost {', '.join(lost)}")
    frozen = Coverage(frozen_scope, version.bundle.snapshot.is_folder)
    gained = [entry.written for entry in scope if not frozen.covers(entry)]
    if gained:
        yield _Drift("scope_widened", "scope", f"the scope has gained {', '.join(gained)}")


def _text_drift(frozen: Node, task: Node, seal: Stamp) -> Iterator[_Drift]:
    """For a seal whose digests can neither show a change nor prove that there is none."""
    if not seals.matches(task, seal) or seals.proves(task, seal):
        return
    parts = contract.changed_terms(frozen, task)
    if parts:
        yield _Drift("contract_drift", "verified", f"{' and '.join(parts)} changed")


def _sensitivity_rank(word: str) -> int:
    return authority.rank(authority.sensitivity_floor(word))


def _depth_rank(word: str) -> int:
    return {"quick": 0, "deep": 2}.get(word, 1)
