"""`gate`, `reopen` and `drop`: recording a verdict on a task or a milestone, and taking one back."""

from add_git.base.text import count
from add_git.bundle import edits, layout, lifecycle, milestones, values
from add_git.bundle.lifecycle import HUMAN, PROCESS
from add_git.bundle.node import HARD_STOP, PASS, RISK_ACCEPTED, Node, Stamp
from add_git.bundle.receipts import cited
from add_git.bundle.values import Values
from add_git.git.repository import Repository
from add_git.tasks.editor import (
    HIDDEN_EDITS,
    Done,
    NodeEditor,
    hidden_edits,
    hidden_edits_cure,
    open_editor,
    stamp_facts,
)
from add_git.tasks.signing import Signer, new_stamp, stamped
from add_git.verify import check_authority
from add_git.work import floor, freeze_rule, pass_rule, remedies
from add_git.work.floor import shortfall
from add_git.work.freshness import FRESH, ReceiptState, receipt_state
from add_git.work.task import Task

_WORTH_A_WARNING = ("gate_unscoped", "scope_widened")


def gate(repo: Repository, name: str, verdict: str, signer: Signer, reason: str = "") -> Done:
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        if node.is_withdrawn and verdict != HARD_STOP:
            raise editor.refusal("gate", f"it is {node.status}", remedies.reopen(node))
        _require_allowed_verdict(editor, verdict, reason)
        if verdict == RISK_ACCEPTED:
            values: Values = {"act": "gate", "authority": signer.authority or PROCESS, "outcome": verdict}
            claim = Stamp(values, len(node.stamps), lambda: node.line("verified"))
            editor.refuse_unless_excused("gate", check_authority.risk_below_floor(editor.view, node, claim))
        if node.type == "Task":
            return _gate_task(editor, verdict, signer, reason)
        return _gate_milestone(editor, verdict, signer, reason)


def reopen(repo: Repository, name: str, beat: str, reason: str, by: str | None) -> Done:
    """Take a task or a milestone back to an earlier beat."""
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        if not node.stamps and node.is_open_task:
            fix = remedies.freeze(node, editor.floor)
            raise editor.refusal("reopen", "it has been neither frozen nor closed", fix)
        reopened = _set_status_with_reason(editor, "reopen", beat, Signer(by), reason, to=beat)
    lines = [f"reopened {node.slug} at {beat}"]
    facts = stamp_facts(editor.bundle, reopened)
    if node.type == "Task":
        return Done(lines, f"add-git status {remedies.name(node)}", facts)
    return Done(lines, facts=facts)


def drop(repo: Repository, name: str, reason: str, signer: Signer) -> Done:
    """Take a task or a milestone out of the plan, or a done task out of the product."""
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        is_done_milestone = node.status == "done" and node.type == "Milestone"
        if is_done_milestone or (node.status == "dropped" and not _may_be_dropped_again(editor)):
            raise editor.refusal("drop", f"it is {node.status}", remedies.reopen(node))
        least = PROCESS
        is_archived_after_gate = node.status == "archived" and lifecycle.closing_stamp(node)
        if node.status in ("done", "dropped") or is_archived_after_gate:
            least = editor.enforced_floor
        dropped = _set_status_with_reason(editor, "drop", "dropped", signer, reason, least)
    return Done([f"dropped {node.slug}", *editor.warning_lines()], facts=stamp_facts(editor.bundle, dropped))


def _require_allowed_verdict(editor: NodeEditor, verdict: str, reason: str) -> None:
    """Refuse what no signer could stamp, before asking for one."""
    best_case = Stamp({"by": "a person", "act": "gate", "authority": HUMAN, "outcome": verdict, "reason": reason})
    for objection in pass_rule.unexplained(editor.view, editor.node, best_case):
        raise editor.refusal("gate", objection.message, objection.fix)
    if verdict == HARD_STOP:
        return
    why = shortfall(best_case, editor.enforced_floor)
    if why:
        raise editor.refusal("gate", why, Task(editor.view, editor.node).close_cure())


def _gate_task(editor: NodeEditor, verdict: str, signer: Signer, reason: str) -> Done:
    state = receipt_state(editor.view, editor.node)
    if verdict != HARD_STOP:
        proposed = pass_rule.next_gate(state, verdict, signer.authority or PROCESS)
        objections = pass_rule.objections(editor.view, editor.node, proposed, state.difference)
        editor.refuse_unless_excused("gate", objections)
        hidden = hidden_edits(editor.bundle, editor.node)
        if hidden and verdict == PASS:
            raise editor.refusal("gate", HIDDEN_EDITS, hidden_edits_cure(editor.bundle, hidden), *hidden)
    gated = _with_gate(editor, verdict, signer, reason, pass_rule.basis(state, verdict))
    gated = edits.with_recorded(gated, "EVIDENCE", _evidence_lines(state, gated.stamps[-1]))
    lines = _save(editor, gated)
    facts = stamp_facts(editor.bundle, gated)
    if verdict == HARD_STOP:
        return Done(lines, facts=facts)
    return Done(lines, "commit it together with the code", facts)


def _with_gate(editor: NodeEditor, verdict: str, signer: Signer, reason: str, basis: dict[str, str]) -> Node:
    node = editor.node
    # Anyone may stop a task.
    least = PROCESS
    if verdict != HARD_STOP:
        least = editor.enforced_floor
    stamp: Values = {**new_stamp(editor.repo, "gate", node.slug, signer, least), "outcome": verdict, **basis}
    if reason.strip():
        stamp["reason"] = reason.strip()

    gated = stamped(editor, node, stamp, signer)
    if verdict != HARD_STOP:
        return edits.with_value(gated, "status", "done")
    if node.status == "done":
        return edits.with_value(gated, "status", "build")
    return gated


def _evidence_lines(state: ReceiptState, stamp: Stamp) -> dict[str, str]:
    lines = {"receipt": "none", "gate": _verdict_line(stamp), "scope": state.state}
    if state.receipt:
        lines["receipt"] = state.receipt.name
        if state.state == FRESH:
            lines["scope"] = f"fresh, {count(len(state.receipt.digest or {}), 'file')}"
    return lines


def _verdict_line(stamp: Stamp) -> str:
    line = f"{stamp.outcome} by {stamp.text('by')} on {stamp.date}"
    if stamp.text("reason"):
        line += f": {stamp.text('reason')}"
    return values.one_line(line)


def _save(editor: NodeEditor, gated: Node) -> list[str]:
    stamp = gated.stamps[-1]
    findings = editor.save("gate", gated, must_be_clean=stamp.outcome != HARD_STOP)
    editor.warnings += [finding.message for finding in findings if finding.code in _WORTH_A_WARNING]
    return [f"{gated.slug}: {_verdict_line(stamp)}", *editor.warning_lines()]


def _gate_milestone(editor: NodeEditor, verdict: str, signer: Signer, reason: str) -> Done:
    if verdict != HARD_STOP:
        editor.refuse_unless_excused("gate", freeze_rule.milestone_objections(editor.view, editor.node))
    gated = _with_gate(editor, verdict, signer, reason, {})
    gated = edits.with_recorded(gated, "CLOSE", _close_lines(editor, gated.stamps[-1]))
    return Done(_save(editor, gated), facts=stamp_facts(editor.bundle, gated))


def _close_lines(editor: NodeEditor, stamp: Stamp) -> dict[str, str]:
    task_lines = {}
    for path in milestones.members(editor.bundle.main_nodes)[editor.node.path]:
        task = editor.bundle.node(path)
        if task:
            task_lines[f"- {layout.slug(path)}"] = _how_it_ended(Task(editor.view, task))
    return {"evidence": count(len(task_lines), "task"), **task_lines, "verdict": _verdict_line(stamp)}


def _how_it_ended(task: Task) -> str:
    closing = task.closing_stamp
    if not closing and task.node.status == "done":
        return task.typed_verdict
    if not closing:
        return task.node.status
    receipt = cited(task.node, closing)
    if receipt:
        return f"{_verdict_line(closing)} (/{receipt})"
    return _verdict_line(closing)


def _set_status_with_reason(
    editor: NodeEditor, act: str, status: str, signer: Signer, reason: str, least: str = PROCESS, **keys: str
) -> Node:
    """Change the node's status, and stamp who did so and why."""
    if not reason.strip():
        raise editor.refusal(act, "the reason is empty", "add --reason <why>")
    stamp = {**new_stamp(editor.repo, act, editor.node.slug, signer, least), **keys, "reason": reason.strip()}
    node = stamped(editor, editor.node, stamp, signer)
    node = edits.with_value(node, "status", status)
    editor.save(act, node)
    return node


def _may_be_dropped_again(editor: NodeEditor) -> bool:
    """A drop that is below the floor, or that a signer has yet to sign, is cured by another."""
    assert editor.view.change
    if floor.drops_done_task(editor.view.change, editor.node) and editor.view.signers:
        return True
    return floor.is_drop_below_floor(editor.view.change, editor.node, editor.floor)
