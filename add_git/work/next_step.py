"""The beat that each task is at, what blocks it, and the command that moves it on."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.base import shell
from add_git.base.finding import Finding
from add_git.bundle import commit_sealed, contract, lifecycle
from add_git.bundle.lifecycle import PROCESS
from add_git.bundle.node import HARD_STOP, PASS, SEALS, Node
from add_git.git.restore import spec
from add_git.work import freeze_rule, pass_rule, seal_rule
from add_git.work.change import Version
from add_git.work.freshness import ReceiptState, receipt_states
from add_git.work.task import Task
from add_git.work.view import BundleView


class Progress(NamedTuple):
    receipt_state: ReceiptState
    beat: str
    blockers: list[str]
    next: str


class _Step(NamedTuple):
    beat: str
    blockers: list[str]
    command: str


def progress(view: BundleView, tasks: Sequence[Node]) -> list[Progress]:
    return [_progress_of(view, state) for state in receipt_states(view, tasks)]


def is_finished(view: BundleView, task: Node) -> bool:
    if task.is_open_task or not Task(view, task).is_closed:
        return False
    return not _awaits_verify_commit(view, task)


def has_begun(view: BundleView, task: Node) -> bool:
    """Whether more has happened to it than a freeze that still holds. Commits do not tell, once one has sealed it."""
    if is_led_by_commits(view, task):
        return bool(view.freeze_commits(task))
    return any(stamp.act not in SEALS for stamp in task.stamps) or any(pass_rule.drifted(view, task))


def _progress_of(view: BundleView, state: ReceiptState) -> Progress:
    task = state.task
    if is_finished(view, task):
        return Progress(state, task.status, [], "")
    if is_led_by_commits(view, task):
        return Progress(state, *_commit_sealed_step(view, task))

    objections = pass_rule.objections(view, task, pass_rule.next_gate(state), state.difference)
    if objections and objections[0].code in ("gate_unsealed", "contract_drift"):
        return _before_freeze(view, state, objections[0])

    blockers = _hard_stop(task)
    if not objections:
        return Progress(state, "verify", blockers, _closing_step(Task(view, task), state))
    if state.receipt:
        blockers += [_as_blocker(objection) for objection in objections]
    return Progress(state, "build", blockers, objections[0].fix)


def _closing_step(task: Task, state: ReceiptState) -> str:
    """`finish` lifts no HARD-STOP, and a task that rests on its sources has no tests to run."""
    if task.has_hard_stop or not state.receipt:
        return task.gate_cure()
    return task.finish_cure()


def _before_freeze(view: BundleView, state: ReceiptState, objection: Finding) -> Progress:
    task = state.task
    blockers = [f"line {each.line}: {each.message}" for each in freeze_rule.objections(view, task)]
    if not blockers and objection.code == "contract_drift":
        blockers = ["the contract has changed since its freeze"]
    beat = "direction"
    if task.status == "todo":
        beat = "todo"
    return Progress(state, beat, blockers, objection.fix)


def _hard_stop(task: Node) -> list[str]:
    gate = lifecycle.standing_gate(task)
    if gate and gate.outcome == HARD_STOP:
        return [f"HARD-STOP: {gate.text('reason')}"]
    return []


def _as_blocker(objection: Finding) -> str:
    if objection.code == "gate_unproven" and objection.details:
        return f"{objection.message}: {'; '.join(objection.details)}"
    return objection.message


# Commit-sealed tasks. A commit seals one. `finish` writes a PASS, and people write any other verdict.


def is_led_by_commits(view: BundleView, task: Node) -> bool:
    """Whether commits lead the task on. One that has only a key of ADD 4.x may still be frozen by a stamp."""
    if task.stamps:
        return False
    if commit_sealed.has_checks(task):
        return True
    if "verified" in task.values:
        return False
    if commit_sealed.has_shape(task) and not contract.checks(task):
        return True
    return bool(view.freeze_commits(task))


def _awaits_verify_commit(view: BundleView, task: Node) -> bool:
    """Whether the file says done, but no commit has closed the task since its seal."""
    if task.status != "done" or not is_led_by_commits(view, task):
        return False
    committed = _at_head(view, task)
    if not committed or committed.status != "done":
        return True
    seal = _seal(view, task)
    return seal is not None and seal.node.status == "done" and not view.is_verified_since_seal(task)


class DueSeal(NamedTuple):
    """The commit that would seal a task."""

    subject: str
    paths: list[str]
    reasons: list[str]
    """Why its last seal no longer holds."""
    faults: list[str]
    """What must be mended first."""


def due_seal(view: BundleView, task: Node) -> DueSeal | None:
    now = Version(view.bundle, task)
    seal = _seal(view, task)
    if not seal:
        return _sealing(now, "freeze", [])
    reasons = _reasons_to_refreeze(view, seal, now)
    if reasons:
        return _sealing(now, "refreeze", reasons)
    return None


def has_work_since_verdict(view: BundleView, task: Node) -> bool:
    return not commit_sealed.tested_commit(task) or bool(seal_rule.untested_work(view, Version(view.bundle, task)))


def _commit_sealed_step(view: BundleView, task: Node) -> _Step:
    now = Version(view.bundle, task)
    due = due_seal(view, task)
    if due:
        blockers = [*due.reasons, *due.faults, *_set_status(task, "build")]
        return _Step("direction", blockers, _commit(now, due.subject, due.paths, "--allow-empty"))

    if has_other_verdict(view, task):
        return _verifying(now)
    if not _has_new_verdict(view, task):
        return _Step("build", [], Task(view, task).finish_cure(PROCESS))
    if not commit_sealed.has_checks(task):
        return _verifying(now)
    if seal_rule.untested_work(view, now):
        return _Step("build", ["its scope has changed since the verdict"], Task(view, task).finish_cure(PROCESS))
    return _Step("verify", [], Task(view, task).finish_cure())


def has_other_verdict(view: BundleView, task: Node) -> bool:
    """Whether someone has written a verdict other than PASS since the seal."""
    return commit_sealed.verdict(task) != PASS and _has_new_verdict(view, task)


def _has_new_verdict(view: BundleView, task: Node) -> bool:
    """After a refreeze, the verdict on the earlier contract may still be there."""
    seal = _seal(view, task)
    if not seal or not commit_sealed.verdict(task):
        return False
    return task.section("EVIDENCE").lines != seal.node.section("EVIDENCE").lines


def _seal(view: BundleView, task: Node) -> Version | None:
    commits = view.freeze_commits(task)
    if not commits:
        return None
    return view.version_at(commits[0], task)


def _at_head(view: BundleView, task: Node) -> Node | None:
    tips = view.bundle.snapshot.tips
    if not tips:
        return None
    return view.bundle.at(tips[0]).node(task.path)


def _reasons_to_refreeze(view: BundleView, seal: Version, now: Version) -> list[str]:
    task = now.node
    parts = seal_rule.changed_parts(seal, now)
    if parts:
        return [f"{', '.join(parts)} changed since its seal: undo that, or say why under LOG"]
    if any(spot.names_a_file for spot in seal_rule.check_files(seal).blind_spots):
        return ["its seal lacks the file of a check"]
    if commit_sealed.verdict(task) == HARD_STOP and view.is_verified_since_seal(task):
        return ["HARD-STOP: fix what was found, and say what under LOG"]
    return []


def _sealing(now: Version, verb: str, reasons: list[str]) -> DueSeal:
    task = now.node
    files = seal_rule.check_files(now)
    faults = [(line, f"{blank} is still a placeholder") for line, blank in contract.placeholders(task)]
    faults += [(rule.line, f"{rule.id} is in no check") for rule in commit_sealed.rules_without_check(task)]
    faults += [(spot.line, spot.message) for spot in files.blind_spots]
    paths = [now.bundle.full(task.path), *files.paths]
    return DueSeal(_subject(verb, task), paths, reasons, [f"line {line}: {fault}" for line, fault in sorted(faults)])


def _verifying(now: Version) -> _Step:
    task = now.node
    verdict = commit_sealed.verdict(task)
    status = "done"
    if verdict == HARD_STOP:
        status = "build"
    blockers = _set_status(task, status)
    # The verdict may be committed already, under another subject.
    options = ["--allow-empty"]
    if blockers:
        options = []
    command = _commit(now, f"verify({task.slug}): {verdict}", [now.bundle.full(task.path)], *options)
    return _Step("verify", blockers, command)


def _set_status(task: Node, status: str) -> list[str]:
    if task.status == status:
        return []
    return [f"line {task.line('status')}: set `status: {status}`"]


def _subject(verb: str, task: Node) -> str:
    title = " ".join(task.text("title").split())
    return f"{verb}({task.slug}): {title or task.slug}"


def _commit(now: Version, subject: str, paths: Sequence[str], *options: str) -> str:
    """It commits these paths alone, whatever else is staged."""
    commit = shell.join(["git", "commit", *options, "-m", subject, "--", *map(spec, paths)])
    present = [spec(path) for path in paths if now.bundle.snapshot.exists(path)]
    if not present:
        return commit
    return f"{shell.join(['git', 'add', '--', *present])} && {commit}"
