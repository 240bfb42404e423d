"""`freeze`: sealing a contract."""

from add_git.bundle import edits, lifecycle, pins, seals
from add_git.bundle.lifecycle import PROCESS
from add_git.bundle.node import SEALS, Node, latest
from add_git.bundle.values import Values
from add_git.git.repository import Repository
from add_git.tasks.editor import Done, NodeEditor, open_editor, stamp_facts
from add_git.tasks.signing import Signer, new_stamp, stamped
from add_git.work import freeze_rule, needs, remedies
from add_git.work.task import Task


def freeze(repo: Repository, name: str, signer: Signer) -> Done:
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        if node.is_withdrawn:
            raise editor.refusal("freeze", f"it is {node.status}", remedies.reopen(node, "direction"))
        editor.refuse_if_any("freeze", freeze_rule.objections(editor.view, node))

        stamp = new_stamp(repo, "freeze", node.slug, signer, editor.enforced_floor) | _digests_and_pins(editor)
        summary = f"froze {node.slug}"
        if latest(node.stamps, *SEALS):
            stamp["act"] = "refreeze"
            summary += " again"

        is_done_task = node.type == "Task" and node.status == "done"
        loses_its_gate = is_done_task and not lifecycle.closing_stamp(edits.with_stamp(node, stamp))
        if loses_its_gate:
            node = _reopened(editor, signer)
            summary += "; it is reopened, and needs new evidence"
        frozen = stamped(editor, node, stamp, signer)
        if loses_its_gate or node.status != "done":
            frozen = edits.with_value(frozen, "status", "build")
        editor.save("freeze", frozen)

        lines = [summary, *editor.warning_lines(), *_dependents_made_stale(editor)]
        facts = stamp_facts(editor.bundle, frozen)
        if frozen.is_open_task:
            return Done(lines, Task(editor.view, frozen).finish_cure(PROCESS), facts)
        return Done(lines, facts=facts)


def _digests_and_pins(editor: NodeEditor) -> Values:
    task = editor.node
    if task.type != "Task":
        return {}
    direction, binding = seals.digests(task)
    keys = {"direction": direction, "binding": binding}
    for key in pins.FROZEN_KEYS:
        keys[key] = pins.packed(task.texts(key))
    keys[pins.NEEDS] = needs.pinned_now(editor.bundle, task)
    # The scope is written even when it is empty: that key shows that the stamp has pins.
    return {key: value for key, value in keys.items() if value or key == pins.SCOPE}


def _reopened(editor: NodeEditor, signer: Signer) -> Node:
    stamp = new_stamp(editor.repo, "reopen", editor.node.slug, signer)
    return stamped(editor, editor.node, stamp | {"to": "build", "reason": "its contract was sealed anew"}, signer)


def _dependents_made_stale(editor: NodeEditor) -> list[str]:
    lines = []
    for stale in needs.stale_dependents(editor.view):
        is_of_this_task = stale.need.provider == editor.node.path
        if is_of_this_task and editor.with_severities([needs.stale_finding(editor.view, stale)]).shown():
            lines.append(f"stale: {stale.description}")
    return lines
