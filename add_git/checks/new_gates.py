"""The gates that a change brings, held to the rule by which `gate` refuses."""

from collections.abc import Iterator

from add_git.bundle import contract, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import held
from add_git.bundle.stamps import HARD_STOP, PASS, RISK_ACCEPTED, Stamp
from add_git.checks import floors
from add_git.findings.finding import Finding
from add_git.git import history
from add_git.load.change import Change
from add_git.load.versions import Version
from add_git.work import milestone_rule, pass_rule, remedies
from add_git.work.floor import floor
from add_git.work.freshness import unseen_by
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
        yield finding._replace(fix=remedies.close(task, floor(view, task), freeze_first=True))
    yield from _tied_to_no_code(view, change, task, gate)

    if gate.outcome == RISK_ACCEPTED:
        message = f"{gate.text('by')} accepted a risk: {gate.text('reason')}"
        fix = f"agree to it in review; or {remedies.close(task, floor(view, task))}"
        yield view.finding("risk_accepted", task.path, gate.line, message, fix, subject=str(gate.position))
    if gate.outcome != PASS:
        return

    receipt = view.bundle.receipt(task, gate)
    unrecorded = list(pass_rule.unrecorded(view, task, gate))
    if not receipt:
        yield from unrecorded
        return
    for finding in [*unrecorded, *_unseen_code(view, change, task, gate, receipt)]:
        yield finding._replace(fix=remedies.close(task, floor(view, task)))


def _tied_to_no_code(view: BundleView, change: Change, task: Node, gate: Stamp) -> Iterator[Finding]:
    if lifecycle.needs_no_receipt(task, gate):
        scope = view.bundle.scope(task.texts("scope"))
        if not held(scope, change.paths) or not contract.listed_checks(task):
            return
        message = "the task has checks and its scope has changed, but this PASS rests on sources and no run"
        fix = remedies.close(task, floor(view, task))
    else:
        receipt = view.bundle.receipt(task, gate)
        hashed_no_file = receipt is not None and receipt.digest == {}
        if task.texts("scope") and not hashed_no_file:
            return
        message = f"the task has no file in its scope, so this {gate.outcome or 'override'} is tied to no code"
        fix = f"list its files under scope; then {remedies.close(task, floor(view, task), freeze_first=True)}"
    yield view.finding("gate_unscoped", task.path, gate.line, message, fix, subject=str(gate.position))


def _unseen_code(view: BundleView, change: Change, task: Node, gate: Stamp, receipt: Receipt) -> Iterator[Finding]:
    """A PASS is judged in the commit that recorded it. The code may follow in a later commit of the range."""
    at_tip = unseen_by(receipt, view.bundle, task)
    if at_tip.is_fresh:
        return
    recorded = view.lineage.origin(task, gate)
    at_gate = unseen_by(receipt, recorded.bundle, recorded.node)
    later_versions = _later_versions(change, recorded, task)
    if at_gate.is_fresh or any(unseen_by(receipt, *later).is_fresh for later in later_versions):
        message = "the scope has changed since the PASS"
        finding = view.finding("changed_after_gate", task.path, gate.line, message, "", *at_tip.lines())
        yield finding._replace(subject=str(gate.position))
        return
    is_published = change.is_published(recorded.bundle.snapshot.commit)
    for finding in pass_rule.unseen(view, task, gate, at_gate):
        yield finding._replace(lenient=is_published)


def _later_versions(change: Change, recorded: Version, task: Node) -> Iterator[Version]:
    """The task in each commit of the range that follows its gate's and touches its scope."""
    gate_commit = recorded.bundle.snapshot.commit
    if not gate_commit:
        return
    folders = [entry.folder for entry in change.tip.scope(recorded.node.texts("scope"))]
    for commit in history.descendants(change.tip.repo, gate_commit, change.revisions, folders):
        bundle = change.tip.at(commit)
        yield Version(bundle, bundle.node(task.path) or recorded.node)
