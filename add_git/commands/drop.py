"""`drop`: taking a task or a milestone out of the plan."""

from add_git.commands.editor import open_editor
from add_git.commands.reopen import set_status_with_reason
from add_git.commands.result import Done
from add_git.commands.signing import Signer
from add_git.git.repository import Repository
from add_git.work import remedies


def drop(repo: Repository, name: str, reason: str, by: str | None) -> Done:
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        if node.status in ("done", "dropped"):
            raise editor.refusal("drop", f"it is {node.status}", remedies.reopen(node))
        set_status_with_reason(editor, "drop", "dropped", Signer(by), reason)
    return Done([f"dropped {node.slug}"])
