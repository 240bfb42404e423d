"""Checks that a task still is what was frozen, by a stamp or by a commit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.bundle import commit_sealed, contract, layout, lifecycle, pins, seals
from add_git.bundle.node import RISK_ACCEPTED, Node, Stamp
from add_git.bundle.scope import Coverage
from add_git.work import pass_rule, remedies, seal_rule
from add_git.work.change import Change, Version
from add_git.work.needs import lost_needs
from add_git.work.task import Task
from add_git.work.view import BundleView, seal_commits

_FROZEN_KEYS = ("scope", "needs", "sensitivity", "depth", "kind")
_LAYOUT = re.compile(r"[\s*_\\]")


class _Drift(NamedTuple):
    """One way in which a task has left its frozen self."""

    code: str
    key: str
    """The frontmatter key that shows it. A change to the sealed text has `verified`."""
    message: str


# Tasks that a stamp seals


def drift_from_seal(view: BundleView) -> Iterator[Finding]:
    for task in view.tasks:
        for finding in pass_rule.drifted(view, task):
            fix = _drift_cure(Task(view, task), needs_new_evidence=True)
            yield finding._replace(fix=fix, details=_formatter_hint(view, task))


def drift_since_freeze(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        seal = lifecycle.standing_seal(task)
        if seal:
            yield from _drift_findings(view, change, task, seal)


def _drift_cure(task: Task, *, needs_new_evidence: bool) -> str:
    if needs_new_evidence and task.node.status == "done":
        return f"undo the edit; or {task.refreeze_and_close_cure()}"
    return f"undo the edit; or {task.freeze_cure()}"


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


def _drift_findings(view: BundleView, change: Change, task: Node, seal: Stamp) -> Iterator[Finding]:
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
        fix = _drift_cure(Task(view, task), needs_new_evidence=drift.key in ("verified", "scope"))
        yield view.finding(drift.code, task.path, line, message, fix, subject=drift.message, lenient=drift in in_base)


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


def _sensitivity_rank(word: str) -> int:
    return lifecycle.rank(lifecycle.sensitivity_floor(word))


def _depth_rank(word: str) -> int:
    return {"quick": 0, "deep": 2}.get(word, 1)


def _text_drift(frozen: Node, task: Node, seal: Stamp) -> Iterator[_Drift]:
    """For a seal whose digests can neither show a change nor prove that there is none."""
    if not seals.matches(task, seal) or seals.proves(task, seal):
        return
    parts = contract.changed_terms(frozen, task)
    if parts:
        yield _Drift("contract_drift", "verified", f"{' and '.join(parts)} changed")


# Tasks that a commit seals: nothing that it holds may change before the verify commit


def broken_seals_of_done_tasks(view: BundleView, change: Change) -> Iterator[Finding]:
    done = [task for task in change.tasks if task.status == "done" and view.is_commit_sealed(task)]
    if not done:
        return
    named_in_range = seal_commits(view.bundle.repo, change.revisions)
    for task in done:
        before = change.before(task) or _before_rename(change, task)
        if before and before.node.status == "done" and not named_in_range.get(task.slug):
            yield from _broken(view, task, contract.changed_terms(before.node, task), "the task was done already")
        else:
            yield from _newly_closed(view, change, task)


def broken_seals_of_open_tasks(view: BundleView, change: Change) -> Iterator[Finding]:
    """An early warning, for open tasks that the range sealed or edits."""
    for task in _open_tasks_in_range(view, change):
        commits = view.freeze_commits(task)
        if not commits:
            continue
        seal = view.version_at(commits[0], task)
        if not seal:
            continue
        for finding in _blind_spots(view, task, seal):
            yield finding._replace(lenient=True)
        parts = seal_rule.changed_parts(seal, Version(view.bundle, task))
        for finding in _broken(view, task, parts, f"it was sealed in {commits[0][:10]}"):
            yield finding._replace(fix=f"undo that, or commit it as refreeze({task.slug})", lenient=True)


def _before_rename(change: Change, task: Node) -> Version | None:
    """With no stamps to follow, a rename shows by its contract and its evidence."""
    evidence = task.section("EVIDENCE").lines
    for old in change.earlier():
        is_gone = not change.tip.has(old.node.path)
        if is_gone and not contract.changed_terms(old.node, task) and old.node.section("EVIDENCE").lines == evidence:
            return old
    return None


def _broken(view: BundleView, task: Node, parts: list[str], why_fixed: str) -> Iterator[Finding]:
    if parts:
        message = f"{', '.join(parts)} changed, but {why_fixed}"
        yield view.finding(
            "seal_broken", task.path, task.line("status"), message, _seal_commit_cure(view, task), subject=message
        )


def _seal_commit_cure(view: BundleView, task: Node) -> str:
    return remedies.steps(remedies.refreeze_commit(task), Task(view, task).finish_cure())


def _newly_closed(view: BundleView, change: Change, task: Node) -> Iterator[Finding]:
    verified = view.verified_version(task) or _version_that_set_done(change, task)
    is_published = change.is_published(verified.bundle.snapshot.commit)
    seal = _seal_before(view, task, verified)
    if seal:
        yield from _against_seal(view, task, seal, verified)
        for finding in _blind_spots(view, task, seal):
            yield finding._replace(lenient=finding.lenient or is_published)
    else:
        message = f"the task is done, but no freeze({task.slug}) commit holds it"
        # A squash merge erases the subjects, after its pull request was judged.
        lenient = is_published and not change.commit_range.audit
        yield view.finding(
            "seal_broken", task.path, task.line("status"), message, _seal_commit_cure(view, task), lenient=lenient
        )

    if commit_sealed.verdict(task) == RISK_ACCEPTED:
        fix = "agree to it in review, or verify it again"
        yield view.finding("risk_accepted", task.path, _evidence_line(task), "its verdict is RISK-ACCEPTED", fix)
    for finding in _untested_code(view, task, verified):
        yield finding._replace(lenient=is_published)


def _version_that_set_done(change: Change, task: Node) -> Version:
    version = Version(change.tip, task)
    for earlier in change.on_the_way(task.path):
        if earlier.node.status != "done":
            break
        version = earlier
    return version


def _seal_before(view: BundleView, task: Node, verified: Version) -> Version | None:
    verify_commit = verified.bundle.snapshot.commit
    for commit in view.freeze_commits(task):
        if commit == verify_commit:
            continue
        if verify_commit is None or view.bundle.repo.holds(verify_commit, commit):
            return view.version_at(commit, task)
    return None


def _against_seal(view: BundleView, task: Node, seal: Version, verified: Version) -> Iterator[Finding]:
    parts = seal_rule.changed_parts(seal, verified) or contract.changed_terms(verified.node, task)
    if parts:
        seal_commit = seal.bundle.snapshot.commit or ""
        yield from _broken(view, task, parts, f"it was sealed in {seal_commit[:10]}")
        return
    placeholders = contract.placeholders(task)
    if placeholders:
        line, blank = placeholders[0]
        message = f"it was sealed and verified with {blank} still a placeholder"
        yield view.finding(
            "seal_broken", task.path, line, message, f"write it out; then {_seal_commit_cure(view, task)}", lenient=True
        )


def _blind_spots(view: BundleView, task: Node, seal: Version) -> Iterator[Finding]:
    """A check that names no file at all is only a warning: a test may lie in the very file that is built."""
    fix = f"give the file's path from the root in CHECKS, and commit both as refreeze({task.slug})"
    if task.status == "done":
        fix += f"; then {Task(view, task).finish_cure()}"
    for spot in seal_rule.check_files(seal).blind_spots:
        message = f"its seal cannot show that a check is unchanged: {spot.message}"
        finding = view.finding("seal_broken", task.path, spot.line, message, fix, subject=spot.message)
        yield finding._replace(lenient=not spot.names_a_file)


def _evidence_line(task: Node) -> int:
    return task.section("EVIDENCE").start + 1


def _untested_code(view: BundleView, task: Node, verified: Version) -> Iterator[Finding]:
    differences = seal_rule.untested_work(view, Version(verified.bundle, task))
    if differences:
        named = commit_sealed.tested_commit(task)
        message = f"the verdict rests on {named}, which is not the code that was verified"
        fix = f"run its checks again, record the new head in EVIDENCE, and commit as verify({task.slug})"
        yield view.finding("gate_stale", task.path, _evidence_line(task), message, fix, *differences)


def _open_tasks_in_range(view: BundleView, change: Change) -> list[Node]:
    slugs = seal_commits(view.bundle.repo, change.revisions)
    sealed = view.bundle.nodes(f"tasks/{slug}.md" for slug in slugs)
    edited = [task for task in change.tasks if task.status == "build" and commit_sealed.has_shape(task)]
    by_path = {task.path: task for task in [*sealed, *edited]}
    return [task for task in by_path.values() if task.is_open_task and not task.stamps]
