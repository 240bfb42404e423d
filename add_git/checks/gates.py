"""New gates, judged in the commit that recorded them."""

from collections.abc import Iterator

from add_git.bundle import contract, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import holds
from add_git.bundle.stamps import PASS, RISK_ACCEPTED, SEALS, Stamp, latest
from add_git.checks.floors import floor
from add_git.findings.finding import Finding
from add_git.git import history
from add_git.load.change import Change
from add_git.load.versions import Version
from add_git.work import remedies
from add_git.work.scope_digest import Freshness, freshness
from add_git.work.view import BundleView


def new_closings(change: Change) -> Iterator[tuple[Node, Stamp]]:
    for task in change.tasks:
        if (closing := lifecycle.closing_stamp(task)) and change.is_new(task, closing):
            yield task, closing


def claims(view: BundleView, change: Change) -> Iterator[Finding]:
    for task, gate in new_closings(change):
        said, subject = gate.outcome or "override", str(gate.position)
        fix = remedies.close(task, floor(view, task, change))
        if not latest(task.stamps[: gate.position], *SEALS):
            refix = remedies.close(task, floor(view, task, change), freeze_first=True)
            yield view.finding(
                "gate_unsealed", task.path, gate.line, f"no freeze comes before this {said}", refix, subject=subject
            )
        if gate.outcome == RISK_ACCEPTED:
            message = f"{gate.text('by')} accepted a risk: {gate.text('reason')}"
            yield view.finding(
                "risk_accepted", task.path, gate.line, message, f"agree to it in review; or {fix}", subject=subject
            )
        scope = view.bundle.scope(task.texts("scope"))
        if (
            lifecycle.needs_no_receipt(task, gate)
            and contract.listed_checks(task)
            and any(holds(scope, path) for path in change.paths)
        ):
            message = "the task has checks and its scope has changed, but this PASS rests on sources and no run"
            yield view.finding("gate_unscoped", task.path, gate.line, message, fix, subject=subject)
        receipt = view.bundle.receipt(task, gate)
        if (not task.texts("scope") or (receipt and receipt.digest == {})) and not lifecycle.needs_no_receipt(
            task, gate
        ):
            message = f"the task has no file in its scope, so this {said} is tied to no code"
            refix = (
                f"list its files under scope; then {remedies.close(task, floor(view, task, change), freeze_first=True)}"
            )
            yield view.finding("gate_unscoped", task.path, gate.line, message, refix, subject=subject)


def saw_the_code(view: BundleView, change: Change) -> Iterator[Finding]:
    for task, gate in new_closings(change):
        receipt = view.bundle.receipt(task, gate)
        if gate.outcome != PASS or not receipt:
            continue
        now = _against(Version(view.bundle, task), receipt)
        if now.is_fresh:
            continue
        recorded = view.lineage.origin(task, gate)
        then = _against(recorded, receipt)
        fix, subject = remedies.close(task, floor(view, task, change)), str(gate.position)
        if not then.is_fresh and not any(_against(later, receipt).is_fresh for later in _later(change, recorded, task)):
            message = f"the PASS cites {receipt.name}, which did not see this code"
            landed = change.is_published(recorded.bundle.snapshot.commit)
            yield view.finding(
                "gate_stale", task.path, gate.line, message, fix, *then.lines(), subject=subject, lenient=landed
            )
        elif not now.is_fresh:
            message = "the scope has changed since the PASS"
            yield view.finding("changed_after_gate", task.path, gate.line, message, fix, *now.lines(), subject=subject)


def _against(version: Version, receipt: Receipt) -> Freshness:
    return freshness(version.bundle, [(version.node, receipt)])[0]


def _later(change: Change, recorded: Version, task: Node) -> Iterator[Version]:
    """The commits of the range that follow a gate's and touch its scope."""
    tip, start = change.tip, recorded.bundle.snapshot.commit
    if start:
        folders = [entry.folder for entry in tip.scope(recorded.node.texts("scope"))]
        for commit in history.descendants(tip.repo, start, change.revisions, folders):
            yield Version(tip.at(commit), tip.at(commit).node(task.path) or recorded.node)
