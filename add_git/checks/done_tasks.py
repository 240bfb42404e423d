"""Whether each done task has a gate that closes it, and a run that proves its PASS."""

from collections.abc import Iterator

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, RISK_ACCEPTED, Stamp, latest
from add_git.findings.finding import Finding
from add_git.work import pass_rule, remedies
from add_git.work.floor import floor
from add_git.work.milestone_rule import is_closed
from add_git.work.view import BundleView


def done_without_gate(view: BundleView) -> Iterator[Finding]:
    for task in view.tasks:
        if task.status != "done":
            continue
        override = lifecycle.override(task)
        if not override and is_closed(view, task):
            continue
        fix = remedies.close(task, floor(view, task))
        if override:
            why = f"an override closed it over its gate: {override.text('override')}"
        elif view.is_commit_sealed(task):
            why = "its EVIDENCE has no closing verdict"
            fix = "set status: build, or verify it and record the verdict"
        else:
            why = _why_no_gate_closes(task)
        message = f"the task is done, but {why}"
        finding = view.finding("done_without_gate", task.path, task.line("status"), message, fix)
        yield finding._replace(subject=str(len(task.stamps)), lenient=override is not None)


def _why_no_gate_closes(task: Node) -> str:
    gate = latest(task.stamps, "gate")
    if not gate:
        return "it has no gate"
    if not lifecycle.standing_gate(task):
        return "it was reopened, dropped or sealed anew after its last gate"
    if gate.outcome == RISK_ACCEPTED:
        return "its RISK-ACCEPTED has no reason"
    return f"its last gate is {gate.outcome or 'empty'}"


def unproven_passes(view: BundleView) -> Iterator[Finding]:
    for task in view.tasks:
        gate = lifecycle.closing_stamp(task)
        if task.status == "done" and gate and gate.outcome == PASS:
            for finding in _what_pass_lacks(view, task, gate):
                yield finding._replace(fix=remedies.close(task, floor(view, task)))


def _what_pass_lacks(view: BundleView, task: Node, gate: Stamp) -> list[Finding]:
    failed = list(pass_rule.failed(view, task, gate))
    if failed:
        return failed
    receipt = view.bundle.receipt(task, gate)
    if receipt and pass_rule.rests_on_exit_code(task, receipt):
        message = f"the PASS rests on the exit code of {receipt.name} alone"
        return [view.finding("covers_coarse", task.path, gate.line, message, "", subject=str(gate.position))]
    return list(pass_rule.unproven(view, task, gate))
