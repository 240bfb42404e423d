"""`reopen`: taking a task or a milestone back to an earlier beat."""

from add_git.bundle import edits
from add_git.bundle.authority import PROCESS
from add_git.bundle.node import Node
from add_git.commands.editor import NodeEditor, open_editor
from add_git.commands.result import Done, stamp_facts
from add_git.commands.signing import Signer, new_stamp, stamped
from add_git.git.repository import Repository
from add_git.work import remedies


def reopen(repo: Repository, name: str, beat: str, reason: str, by: str | None) -> Done:
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        if not node.stamps and node.is_open_task:
            fix = remedies.freeze(node, editor.floor)
            raise editor.refusal("reopen", "it has been neither frozen nor closed", fix)
        reopened = set_status_with_reason(editor, "reopen", beat, Signer(by), reason, to=beat)
    lines = [f"reopened {node.slug} at {beat}"]
    facts = stamp_facts(editor.bundle, reopened)
    if node.type == "Task":
        return Done(lines, f"add-git status {remedies.name(node)}", facts)
    return Done(lines, facts=facts)


def set_status_with_reason(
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
