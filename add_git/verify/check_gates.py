"""Checks of gates, and of the receipts that they cite."""

from collections.abc import Iterator

from add_git.base.finding import Finding
from add_git.base.text import count
from add_git.bundle import contract, layout, lifecycle
from add_git.bundle.node import HARD_STOP, PASS, RISK_ACCEPTED, Node, Stamp, latest
from add_git.bundle.receipts import Receipt, cited
from add_git.bundle.refs import edges
from add_git.bundle.scope import held
from add_git.source.test_ids import FAILED, PASSED
from add_git.verify import check_authority, check_record
from add_git.work import freeze_rule, pass_rule, remedies
from add_git.work.change import Change
from add_git.work.freshness import receipt_states
from add_git.work.next_step import progress
from add_git.work.task import Task
from add_git.work.view import BundleView

# The gates that a change brings, or lacks


def unearned_gates(view: BundleView, change: Change) -> Iterator[Finding]:
    """The gates that a change brings, held to the rule by which `gate` refuses."""
    for node in change.nodes:
        gate = lifecycle.closing_stamp(node)
        if not gate or not change.is_new(node, gate):
            continue
        if node.type == "Task":
            yield from _task_gate_findings(view, change, node, gate)
        elif node.type == "Milestone":
            yield from _milestone_gate_findings(view, node, gate)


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


def passes_without_red_receipt(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        gate = lifecycle.closing_stamp(task)
        if not gate or gate.outcome != PASS or not change.is_new(task, gate):
            continue
        tests = _never_failed(view, task, gate)
        if tests:
            message = f"no earlier receipt shows a failure of {count(len(tests), 'check')} of this PASS"
            fix = "none is needed; add-git prove shows whether they can fail"
            yield view.finding("never_red", task.path, gate.line, message, fix, *tests, subject=str(gate.position))


def unfinished_active_task(view: BundleView, change: Change) -> Iterator[Finding]:
    node = change.active_task
    if not node or not node.is_open_task:
        return
    task = Task(view, node)
    [where] = progress(view, [node])
    steps = where.next
    if task.records_runs:
        steps = task.close_cure()
    message = f"{node.slug} is the task of this change, and is still at {where.beat}"
    fix = f"{steps}; or use a branch that names no task, if the change only plans it"
    revert = check_record.reverted_landing(view, change)
    if node.path in revert.paths:
        fix = revert.fix
    yield view.finding("task_unfinished", node.path, node.line("status"), message, fix, *where.blockers)


def _task_gate_findings(view: BundleView, change: Change, task: Node, gate: Stamp) -> Iterator[Finding]:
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


def _milestone_gate_findings(view: BundleView, milestone: Node, gate: Stamp) -> Iterator[Finding]:
    yield from check_authority.stamp_below_floor(view, milestone, gate)
    objections = list(freeze_rule.milestone_objections(view, milestone))
    if not objections:
        return
    # A task may be reopened, or join the milestone, after an honest gate.
    recorded = view.lineage.origin(milestone, gate)
    if any(freeze_rule.milestone_objections(BundleView(recorded.bundle), recorded.node)):
        yield from objections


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


# The gates of done tasks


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


# The receipts that stamps cite


def missing_or_mismatched_receipts(view: BundleView) -> Iterator[Finding]:
    if view.untracked_receipts:
        message = "git ignores the receipts, so the checks that read them were skipped"
        fix = "stop ignoring them, and commit them"
        yield view.finding("evidence_untracked", min(view.untracked_receipts), 1, message, fix)
    for node in view.stamped_nodes:
        yield from _citations_of(view, node)


def stale_receipts(view: BundleView) -> Iterator[Finding]:
    tasks = [task for task in view.tasks if not task.is_withdrawn]
    for state in receipt_states(view, tasks):
        if not state.receipt or state.difference.is_fresh:
            continue
        task = state.task
        line = task.line("scope")
        run = latest(task.stamps, "run")
        if run:
            line = run.line
        message = f"{state.receipt.name} no longer matches the scope"
        fix = Task(view, task).renew_cure()
        yield view.finding("receipt_stale", task.path, line, message, fix, *state.difference.lines())


def _citations_of(view: BundleView, node: Node) -> Iterator[Finding]:
    reported = set()
    for stamp in node.stamps:
        path = cited(node, stamp)
        if not path or path in reported or path in view.untracked_receipts:
            continue
        finding = _wrong_citation(view, node, stamp, path)
        if finding:
            reported.add(path)
            yield finding


def _wrong_citation(view: BundleView, node: Node, stamp: Stamp, path: str) -> Finding | None:
    receipt = view.bundle.receipt_at(path)
    if not receipt or not view.bundle.has(path):
        message = f"this {stamp.act or 'stamp'} cites {path}, which is not there"
        fix = remedies.recover(view.bundle, path)
        return view.finding("receipt_missing", node.path, stamp.line, message, fix, subject=path)

    owner = _owner(view, receipt) or node.path
    if node.type == "Task" and owner != node.path:
        message = f"{path} is the receipt of {layout.slug(owner)}"
    elif _contradicts(stamp, receipt):
        message = f"the stamp says {stamp.outcome}, but {receipt.name} has exit {receipt.exit or 'none'}"
    else:
        return None
    fix = "make the stamp and the receipt what the run recorded; if the base has them so, add a waiver"
    return view.finding("receipt_mismatch", node.path, stamp.line, message, fix, subject=path)


def _owner(view: BundleView, receipt: Receipt) -> str | None:
    """A receipt may still name, or lie under, the path that its task had before a rename."""
    bundle = view.bundle
    named = [edge.target(bundle.has) for edge in edges(receipt.path, receipt.node.values, ("task",))]
    for path in [*named, layout.record_owner(receipt.path)]:
        if path and bundle.has(path):
            return path
    return None


def _contradicts(stamp: Stamp, receipt: Receipt) -> bool:
    if stamp.act != "run" or not stamp.outcome or receipt.node.problem:
        return False
    # Other tools stamp a run by its exit code alone.
    if stamp.outcome == PASS and receipt.exit == "0":
        return False
    return (stamp.outcome == PASS) != receipt.is_green
