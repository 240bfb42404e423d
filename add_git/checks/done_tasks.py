"""Whether a done task's record holds together: its gate, its receipts and its checks."""

from collections.abc import Iterator

from add_git.bundle import commit_sealed, contract, layout, lifecycle, outcomes
from add_git.bundle.edges import edges
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt, cited
from add_git.bundle.stamps import PASS, RISK_ACCEPTED, Stamp, latest
from add_git.checks.floors import floor
from add_git.findings.finding import Finding
from add_git.work import remedies
from add_git.work.view import BundleView


def done_without_gate(view: BundleView) -> Iterator[Finding]:
    for task in (task for task in view.tasks if task.status == "done"):
        closing = lifecycle.closing_stamp(task)
        if closing and not lifecycle.is_override(closing):
            continue
        fix = remedies.close(task, floor(view, task))
        if closing:
            why = f"an override closed it over its gate: {closing.text('override')}"
        elif view.is_commit_sealed(task):
            if commit_sealed.verdict(task) in commit_sealed.CLOSING:
                continue
            why, fix = "its EVIDENCE has no closing verdict", "set status: build, or verify it and record the verdict"
        else:
            why = _why_open(task)
        message, subject = f"the task is done, but {why}", str(len(task.stamps))
        yield view.finding(
            "done_without_gate", task.path, task.line("status"), message, fix, subject=subject, lenient=bool(closing)
        )


def _why_open(task: Node) -> str:
    gate = latest(task.stamps, "gate")
    if not gate:
        return "it has no gate"
    if not lifecycle.standing_gate(task):
        return "it was reopened, dropped or sealed anew after its last gate"
    return (
        "its RISK-ACCEPTED has no reason"
        if gate.outcome == RISK_ACCEPTED
        else f"its last gate is {gate.outcome or 'empty'}"
    )


def receipts(view: BundleView) -> Iterator[Finding]:
    if view.untracked_receipts:
        message = "git ignores the receipts, so the checks that read them were skipped"
        fix = "stop ignoring them, and commit them"
        yield view.finding("evidence_untracked", min(view.untracked_receipts), 1, message, fix)
    for node in (node for node in view.nodes if "verified" in node.values):
        reported = set()
        for stamp in node.stamps:
            path = cited(node, stamp)
            if (
                path
                and path not in reported
                and path not in view.untracked_receipts
                and (finding := _citation(view, node, stamp, path))
            ):
                reported.add(path)
                yield finding


def _citation(view: BundleView, node: Node, stamp: Stamp, path: str) -> Finding | None:
    receipt = view.bundle.receipt_at(path) if view.bundle.has(path) else None
    if not receipt:
        message = f"this {stamp.act or 'stamp'} cites {path}, which is not there"
        return view.finding(
            "receipt_missing", node.path, stamp.line, message, remedies.recover(view.bundle, path), subject=path
        )
    if other := _other_owner(view, node, receipt):
        message = f"{path} is the receipt of {layout.slug(other)}"
    elif (
        stamp.act == "run"
        and stamp.outcome
        and (stamp.outcome == PASS) != receipt.is_green
        and not receipt.node.problem
    ):
        message = f"the stamp says {stamp.outcome}, but {receipt.name} has exit {receipt.exit or 'none'}"
    else:
        return None
    fix = "make the stamp and the receipt what the run recorded; if the base has them so, add a waiver"
    return view.finding("receipt_mismatch", node.path, stamp.line, message, fix, subject=path)


def _other_owner(view: BundleView, node: Node, receipt: Receipt) -> str | None:
    """A receipt may still name, or lie under, the path that its task had before a rename."""
    named = (edge.target(view.bundle.has) for edge in edges(receipt.path, receipt.node.values, ("task",)))
    owner = next(filter(view.bundle.has, [*named, layout.record_owner(receipt.path) or node.path]), node.path)
    return owner if owner != node.path and node.type == "Task" else None


def proofs(view: BundleView) -> Iterator[Finding]:
    for task in view.tasks:
        gate = lifecycle.closing_stamp(task)
        if gate and gate.outcome == PASS and task.status == "done":
            yield from proof(view, task, gate)


def proof(view: BundleView, task: Node, gate: Stamp) -> Iterator[Finding]:
    """What a PASS lacks."""

    def found(code: str, message: str, *details: str, line: int = 0, subject: str = "") -> Finding:
        fix = remedies.close(task, floor(view, task))
        return view.finding(
            code, task.path, line or gate.line, message, fix, *details, subject=f"{gate.position} {subject}"
        )

    receipt, run = view.bundle.receipt(task, gate), latest(task.stamps[: gate.position], "run")
    if not receipt:
        # A receipt that is cited but absent has a finding of its own.
        if not cited(task, gate) and not lifecycle.needs_no_receipt(task, gate):
            yield found("gate_unproven", "the PASS cites no receipt")
    elif not receipt.is_green:
        yield found("gate_unproven", f"the PASS rests on {receipt.name}, a run that did not pass")
    elif run and run.outcome != PASS and cited(task, run) != receipt.path:
        yield found("gate_unproven", f"the PASS cites {receipt.name}, but a later run failed before it")
    elif contract.is_quick(task) and not receipt.reports_ids:
        yield found("covers_coarse", f"the PASS rests on the exit code of {receipt.name} alone")
    else:
        shortfalls = receipt.reported.shortfalls(task)
        lacking = [(check, f"{check.test} {result}") for check, result in shortfalls]
        if unproven := ", ".join(outcomes.unproven(task, shortfalls)):
            details = (
                [said for _, said in lacking]
                if receipt.reports_ids
                else ["the run reported no test ids: use JUnit XML"]
            )
            yield found(
                "gate_unproven", f"in {receipt.name} no passing check covers {unproven}", *details, subject=unproven
            )
        else:
            for check, said in lacking:
                yield found("check_unreported", f"{said} in {receipt.name}", line=check.line, subject=check.test)
