"""reopen and drop."""

from add_git.bundle import edits
from add_git.commands.editor import Done, NodeEditor, Signer, open_editor
from add_git.git.repository import Repository
from add_git.work import remedies


def reopen(repo: Repository, name: str, beat: str, reason: str, by: str | None) -> Done:
    with open_editor(repo, name, "Task", "Milestone") as editor:
        node = editor.node
        if not node.stamps and node.is_open_task:
            raise editor.refusal("reopen", "it has been neither frozen nor closed", remedies.freeze(node, editor.floor))
        _record(editor, "reopen", beat, by, reason, to=beat)
        return Done(
            [f"reopened {node.slug} at {beat}"], f"add-git status {remedies.name(node)}" if node.type == "Task" else ""
        )


def drop(repo: Repository, name: str, reason: str, by: str | None) -> Done:
    with open_editor(repo, name, "Task", "Milestone") as editor:
        node = editor.node
        if node.status in ("done", "dropped"):
            raise editor.refusal("drop", f"it is {node.status}", remedies.reopen(node))
        _record(editor, "drop", "dropped", by, reason)
        return Done([f"dropped {node.slug}"])


def _record(editor: NodeEditor, act: str, status: str, by: str | None, reason: str, **more: str) -> None:
    if not reason.strip():
        raise editor.refusal(act, "the reason is empty", "add --reason <why>")
    stamp = editor.signed(act, Signer(by), **more, reason=reason.strip())
    editor.save(act, edits.with_value(edits.with_stamp(editor.node, stamp), "status", status))
