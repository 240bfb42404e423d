"""The gates that a change brings, held to the rule by which `gate` refuses."""

from collections.abc import Iterator

from add_git.bundle import contract, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.scope import held
from add_git.bundle.stamps import HARD_STOP, PASS, RISK_ACCEPTED, Stamp
from add_git.checks import floors
from add_git.code.reported import FAILED, PASSED
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.text import count
from add_git.work import milestone_rule, pass_rule, remedies
from add_git.work.task import Task
from add_git.work.view import BundleView


def closing_gates(view: BundleView, change: Change) -> Iterator[Finding]:
    for node in change.nodes:
        gate = lifecycle.closing_stamp(node)
        if not gate or not change.is_new(node, gate):
            continue
        if node.type == "Task":
            yield from _of_task(view, change, node, gate)
        elif node.type == "Milestone":
            yield from _of_milestone(view, node, gate)


def verdicts_without_reason(view: BundleView, change: Change) -> Iterator[Finding]:
    for node in change.nodes:
        gate = lifecycle.standing_gate(node)
        if not gate or gate.outcome not in (HARD_STOP, RISK_ACCEPTED) or not change.is_new(node, gate):
            continue
        # For a task that is done, this is `done_without_gate`.
        if node.type == "Task" and node.status == "done":
            continue
        for finding in pass_rule.unexplained(view, node, gate):
            yield finding._replace(fix=f"add-git gate {remedies.name(node)} {gate.outcome} --reason <why>")


def never_red(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        gate = lifecycle.closing_stamp(task)
        if not gate or gate.outcome != PASS or not change.is_new(task, gate):
            continue
        tests = _never_failed(view, task, gate)
        if tests:
            message = f"no earlier receipt shows a failure of {count(len(tests), 'check')} of this PASS"
            fix = "none is needed; add-git prove shows whether they can fail"
            yield view.finding("never_red", task.path, gate.line, message, fix, *tests, subject=str(gate.position))


def _never_failed(view: BundleView, task: Node, gate: Stamp) -> list[str]:
    """Nothing is said of a run that names no tests, or where a receipt is not there to read."""
    last = view.bundle.receipt(task, gate)
    if last is None or not last.reports_ids:
        return []
    tests = list(dict.fromkeys(check.test for check in contract.listed_checks(task)))
    runs = [stamp for stamp in task.stamps[: gate.position] if stamp.act == "run"]
    for run in runs:
        receipt = view.bundle.receipt(task, run)
        if receipt is None:
            return []
        tests = [test for test in tests if receipt.reported.outcome(test) != FAILED]
    return [test for test in tests if last.reported.outcome(test) == PASSED]


def _of_milestone(view: BundleView, milestone: Node, gate: Stamp) -> Iterator[Finding]:
    yield from floors.stamp_below_floor(view, milestone, gate)
    objections = list(milestone_rule.objections(view, milestone))
    if not objections:
        return
    # A task may be reopened, or join the milestone, after an honest gate.
    recorded = view.lineage.origin(milestone, gate)
    if any(milestone_rule.objections(BundleView(recorded.bundle), recorded.node)):
        yield from objections


def _of_task(view: BundleView, change: Change, task: Node, gate: Stamp) -> Iterator[Finding]:
    for finding in pass_rule.unsealed(view, task, gate):
        yield finding._replace(fix=Task(view, task).refreeze_and_close_cure())
    yield from _tied_to_no_code(view, change, task, gate)

    if gate.outcome == RISK_ACCEPTED:
        message = f"{gate.text('by')} accepted a risk: {gate.text('reason')}"
        fix = f"agree to it in review; or {Task(view, task).close_cure()}"
        yield view.finding("risk_accepted", task.path, gate.line, message, fix, subject=str(gate.position))
    if gate.outcome != PASS:
        return

    has_receipt = view.bundle.receipt(task, gate) is not None
    for finding in pass_rule.unrecorded(view, task, gate):
        if has_receipt:
            finding = finding._replace(fix=Task(view, task).close_cure())
        yield finding


def _tied_to_no_code(view: BundleView, change: Change, task: Node, gate: Stamp) -> Iterator[Finding]:
    if lifecycle.needs_no_receipt(task, gate):
        scope = view.bundle.scope(task.texts("scope"))
        if not held(scope, change.paths) or not contract.listed_checks(task):
            return
        message = "the task has checks and its scope has changed, but this PASS rests on sources and no run"
        fix = Task(view, task).close_cure()
    else:
        receipt = view.bundle.receipt(task, gate)
        hashed_no_file = receipt is not None and receipt.digest == {}
        if task.texts("scope") and not hashed_no_file:
            return
        message = f"the task has no file in its scope, so this {gate.outcome or 'override'} is tied to no code"
        fix = f"list its files under scope; then {Task(view, task).refreeze_and_close_cure()}"
    yield view.finding("gate_unscoped", task.path, gate.line, message, fix, subject=str(gate.position))
