"""Recording a verdict on a task or a milestone."""

from add_git.bundle import commit_sealed, edits, evidence, layout, lifecycle, milestones, writing
from add_git.bundle.authority import HUMAN, PROCESS
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.stamps import HARD_STOP, PASS, RISK_ACCEPTED, Stamp
from add_git.checks import readiness, remedies
from add_git.checks.freshness import FRESH, Standing, standings
from add_git.git.repository import Repository
from add_git.notary.desk import Desk, Done, Signer, desk_for
from add_git.text import count


def gate(repo: Repository, name: str, verdict: str, signer: Signer, reason: str = "") -> Done:
    with desk_for(repo, name, "Task", "Milestone") as desk:
        node, closing = desk.node, verdict != HARD_STOP
        if node.is_withdrawn:
            raise desk.refusal("gate", f"it is {node.status}", remedies.reopen(node))
        if verdict != PASS and not reason.strip():
            raise desk.refusal("gate", f"{verdict} needs a reason", "add --reason <why>")
        if verdict == RISK_ACCEPTED and desk.floor == HUMAN:
            raise desk.refusal("gate", "at the human floor only a PASS closes", remedies.close(node, HUMAN))
        standing = standings(desk.bundle, [node])[0] if node.type == "Task" else None
        _require(desk, verdict, standing)
        least = desk.floor if closing else PROCESS
        stamp = desk.signed("gate", signer, least, outcome=verdict, **_basis(standing, verdict), reason=reason.strip())
        new = edits.with_stamp(node, stamp)
        if closing or node.status == "done":
            new = edits.with_value(new, "status", "done" if closing else "build")
        said = _said(new.stamps[-1])
        if standing:
            new = evidence.with_recorded(new, "EVIDENCE", _evidence(standing, said))
        else:
            new = evidence.with_recorded(new, "CLOSE", _close(desk, said))
        warnings = desk.save("gate", new, closing=closing)
        next_step = "commit it together with the code" if standing and closing else ""
        return Done([f"{node.slug}: {said}", *warnings], next_step)


def _require(desk: Desk, verdict: str, standing: Standing | None) -> None:
    if verdict == HARD_STOP:
        return
    if not standing:
        desk.clear_of("gate", readiness.to_close_milestone(desk.case, desk.node))
        return
    desk.clear_of("gate", readiness.to_close(desk.node, desk.floor))
    if verdict == PASS:
        desk.clear_of("gate", readiness.to_pass(desk.case, standing))


def _basis(standing: Standing | None, verdict: str) -> dict[str, str]:
    if standing and standing.receipt:
        return {"receipt": f"/{standing.receipt.path}"}
    return {"kind": "sources"} if standing and verdict == PASS else {}


def _said(stamp: Stamp) -> str:
    reason = f": {stamp.text('reason')}" if stamp.text("reason") else ""
    return writing.one_line(f"{stamp.outcome} by {stamp.text('by')} on {stamp.date}{reason}")


def _evidence(standing: Standing, said: str) -> dict[str, str]:
    receipt = standing.receipt
    files = count(len(receipt.digest or {}), "file") if receipt else ""
    scope = f"fresh, {files}" if standing.state == FRESH else standing.state
    return {"receipt": receipt.name if receipt else "none", "gate": said, "scope": scope}


def _close(desk: Desk, said: str) -> dict[str, str]:
    paths = milestones.members(desk.bundle.main_nodes)[desk.node.path]
    rows = {f"- {layout.slug(path)}": _outcome(task) for path in paths if (task := desk.bundle.node(path))}
    return {"evidence": count(len(rows), "task"), **rows, "verdict": said}


def _outcome(task: Node) -> str:
    closing = lifecycle.closing_stamp(task)
    if not closing:
        return commit_sealed.verdict(task) if task.status == "done" else task.status
    receipt = cited(task, closing)
    return _said(closing) + (f" (/{receipt})" if receipt else "")
