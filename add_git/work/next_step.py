"""The beat that each task is at, what blocks it, and the command that moves it on."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import HARD_STOP
from add_git.findings.finding import Finding
from add_git.work import freeze_rule, pass_rule, remedies, sealed_step
from add_git.work.freshness import ReceiptState, receipt_states
from add_git.work.task import Task
from add_git.work.view import BundleView


class Progress(NamedTuple):
    receipt_state: ReceiptState
    beat: str
    blockers: list[str]
    next: str


def progress(view: BundleView, tasks: Sequence[Node]) -> list[Progress]:
    return [_progress_of(view, state) for state in receipt_states(view, tasks)]


def is_finished(view: BundleView, task: Node) -> bool:
    if task.is_open_task or not Task(view, task).is_closed:
        return False
    return not sealed_step.awaits_verify_commit(view, task)


def _progress_of(view: BundleView, state: ReceiptState) -> Progress:
    task = state.task
    if is_finished(view, task):
        return Progress(state, task.status, [], "")
    if sealed_step.applies(view, task):
        return Progress(state, *sealed_step.next_step(view, task))

    objections = pass_rule.objections(view, task, pass_rule.next_gate(state), state.difference)
    if objections and objections[0].code in ("gate_unsealed", "contract_drift"):
        return _before_freeze(view, state, objections[0])

    blockers = _hard_stop(task)
    if not objections:
        return Progress(state, "verify", blockers, Task(view, task).gate_cure())
    if state.receipt:
        blockers += [_as_blocker(objection) for objection in objections]
    return Progress(state, "build", blockers, _with_last_command(state, objections[0].fix))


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


def _with_last_command(state: ReceiptState, fix: str) -> str:
    """Where the next step is a run, name the command and the folder that the last run had."""
    any_run = remedies.run(state.task)
    if not state.receipt or not state.receipt.arguments or not fix.endswith(any_run):
        return fix
    same_run = remedies.rerun(state.task, state.receipt.arguments)
    if state.receipt.folder not in ("", "."):
        same_run = remedies.in_folder(state.bundle.repo.path(state.receipt.folder), same_run)
    return fix.removesuffix(any_run) + same_run
