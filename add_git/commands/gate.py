"""Recording a verdict on a task or a milestone."""

from add_git.bundle import commit_sealed, edits, gate_record, layout, lifecycle, milestones
from add_git.bundle.authority import HUMAN, PROCESS
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.stamps import HARD_STOP, PASS, RISK_ACCEPTED, Stamp
from add_git.commands.editor import Done, NodeEditor, Signer, open_editor
from add_git.frontmatter import spelling
from add_git.git.repository import Repository
from add_git.text import count
from add_git.work import readiness, remedies
from add_git.work.freshness import FRESH, ReceiptState, receipt_states


def gate(repo: Repository, name: str, verdict: str, signer: Signer, reason: str = "") -> Done:
    with open_editor(repo, name, "Task", "Milestone") as editor:
        node, closing = editor.node, verdict != HARD_STOP
        if node.is_withdrawn:
            raise editor.refusal("gate", f"it is {node.status}", remedies.reopen(node))
        if verdict != PASS and not reason.strip():
            raise editor.refusal("gate", f"{verdict} needs a reason", "add --reason <why>")
        if verdict == RISK_ACCEPTED and editor.floor == HUMAN:
            raise editor.refusal("gate", "at the human floor only a PASS closes", remedies.close(node, HUMAN))
        standing = receipt_states(editor.bundle, [node])[0] if node.type == "Task" else None
        _require(editor, verdict, standing)
        least = editor.floor if closing else PROCESS
        stamp = editor.signed(
            "gate", signer, least, outcome=verdict, **_basis(standing, verdict), reason=reason.strip()
        )
        new = edits.with_stamp(node, stamp)
        if closing or node.status == "done":
            new = edits.with_value(new, "status", "done" if closing else "build")
        said = _said(new.stamps[-1])
        if standing:
            new = gate_record.with_recorded(new, "EVIDENCE", _evidence(standing, said))
        else:
            new = gate_record.with_recorded(new, "CLOSE", _close(editor, said))
        warnings = editor.save("gate", new, closing=closing)
        next_step = "commit it together with the code" if standing and closing else ""
        return Done([f"{node.slug}: {said}", *warnings], next_step)


def _require(editor: NodeEditor, verdict: str, standing: ReceiptState | None) -> None:
    if verdict == HARD_STOP:
        return
    if not standing:
        editor.clear_of("gate", readiness.to_close_milestone(editor.view, editor.node))
        return
    editor.clear_of("gate", readiness.to_close(editor.node, editor.floor))
    if verdict == PASS:
        editor.clear_of("gate", readiness.to_pass(editor.view, standing))


def _basis(standing: ReceiptState | None, verdict: str) -> dict[str, str]:
    if standing and standing.receipt:
        return {"receipt": f"/{standing.receipt.path}"}
    return {"kind": "sources"} if standing and verdict == PASS else {}


def _said(stamp: Stamp) -> str:
    reason = f": {stamp.text('reason')}" if stamp.text("reason") else ""
    return spelling.one_line(f"{stamp.outcome} by {stamp.text('by')} on {stamp.date}{reason}")


def _evidence(standing: ReceiptState, said: str) -> dict[str, str]:
    receipt = standing.receipt
    files = count(len(receipt.digest or {}), "file") if receipt else ""
    scope = f"fresh, {files}" if standing.state == FRESH else standing.state
    return {"receipt": receipt.name if receipt else "none", "gate": said, "scope": scope}


def _close(editor: NodeEditor, said: str) -> dict[str, str]:
    paths = milestones.members(editor.bundle.main_nodes)[editor.node.path]
    rows = {f"- {layout.slug(path)}": _outcome(task) for path in paths if (task := editor.bundle.node(path))}
    return {"evidence": count(len(rows), "task"), **rows, "verdict": said}


def _outcome(task: Node) -> str:
    closing = lifecycle.closing_stamp(task)
    if not closing:
        return commit_sealed.verdict(task) if task.status == "done" else task.status
    receipt = cited(task, closing)
    return _said(closing) + (f" (/{receipt})" if receipt else "")
