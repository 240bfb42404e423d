"""Whether each done task has a gate that closes it, and a run that proves its PASS."""

from collections.abc import Iterator

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, Stamp
from add_git.findings.finding import Finding
from add_git.work import pass_rule
from add_git.work.task import Task
from add_git.work.view import BundleView


def done_without_gate(view: BundleView) -> Iterator[Finding]:
    for node in view.tasks:
        if node.status != "done":
            continue
        task = Task(view, node)
        override = lifecycle.override(node)
        if override:
            why = f"an override closed it over its gate: {override.text('override')}"
            fix = task.close_cure()
        elif task.is_closed:
            continue
        else:
            why, fix = task.sealing.why_not_closed()
        message = f"the task is done, but {why}"
        finding = view.finding("done_without_gate", node.path, node.line("status"), message, fix)
        yield finding._replace(subject=str(len(node.stamps)), lenient=override is not None)


def unproven_passes(view: BundleView) -> Iterator[Finding]:
    for node in view.tasks:
        task = Task(view, node)
        gate = task.closing_stamp
        if node.status == "done" and gate and gate.outcome == PASS:
            for finding in _what_pass_lacks(view, node, gate):
                yield finding._replace(fix=task.close_cure())


def _what_pass_lacks(view: BundleView, task: Node, gate: Stamp) -> list[Finding]:
    failed = list(pass_rule.failed(view, task, gate))
    if failed:
        return failed
    receipt = view.bundle.receipt(task, gate)
    if receipt and pass_rule.rests_on_exit_code(task, receipt):
        message = f"the PASS rests on the exit code of {receipt.name} alone"
        return [view.finding("covers_coarse", task.path, gate.line, message, "", subject=str(gate.position))]
    return list(pass_rule.unproven(view, task, gate))
