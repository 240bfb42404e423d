"""Sealing a contract."""

from add_git.bundle import edits, lifecycle, pins, seals
from add_git.bundle.stamps import SEALS, latest
from add_git.checks import dependents
from add_git.commands.editor import Done, NodeEditor, Signer, open_editor
from add_git.git.repository import Repository
from add_git.work import needs, readiness, remedies


def freeze(repo: Repository, name: str, signer: Signer) -> Done:
    with open_editor(repo, name, "Task", "Milestone") as editor:
        node = editor.node
        if node.is_withdrawn:
            raise editor.refusal("freeze", f"it is {node.status}", remedies.reopen(node, "direction"))
        editor.clear_of("freeze", readiness.to_freeze(node))
        act = "refreeze" if latest(node.stamps, *SEALS) else "freeze"
        stamp = editor.signed("freeze", signer, editor.floor, **_sealed(editor)) | {"act": act}
        new = edits.with_stamp(node, stamp)
        reopened = node.type == "Task" and node.status == "done" and not lifecycle.closing_stamp(new)
        if reopened:
            reopen = editor.signed("reopen", signer, to="build", reason="its contract was sealed anew")
            new = edits.with_stamp(edits.with_stamp(node, reopen), stamp)
        if reopened or node.status != "done":
            new = edits.with_value(new, "status", "build")
        editor.save("freeze", new)
        lines = [f"froze {node.slug} again" if act == "refreeze" else f"froze {node.slug}"]
        if reopened:
            lines[0] += "; it is reopened, and needs new evidence"
        stale = (each for each in dependents.stale_dependents(editor.view) if each.need.provider == node.path)
        lines += [f"stale: {each.said}" for each in stale]
        return Done(lines, remedies.run(node) if node.type == "Task" and new.status != "done" else "")


def _sealed(editor: NodeEditor) -> dict[str, str]:
    task = editor.node
    if task.type != "Task":
        return {}
    return {
        **dict(zip(("direction", "binding"), seals.digests(task), strict=True)),
        **{key: pins.packed(task.texts(key)) for key in pins.FROZEN_KEYS},
        pins.NEEDS: needs.pinned_now(editor.bundle, task),
    }
