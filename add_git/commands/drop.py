"""`drop`: taking a task or a milestone out of the plan, or a done task out of the product."""

from add_git.bundle import lifecycle
from add_git.bundle.authority import PROCESS
from add_git.commands.editor import NodeEditor, open_editor
from add_git.commands.reopen import set_status_with_reason
from add_git.commands.result import Done, stamp_facts
from add_git.commands.signing import Signer
from add_git.git.repository import Repository
from add_git.work import drops, remedies


def drop(repo: Repository, name: str, reason: str, signer: Signer) -> Done:
    with open_editor(repo, name, ("Task", "Milestone")) as editor:
        node = editor.node
        is_done_milestone = node.status == "done" and node.type == "Milestone"
        if is_done_milestone or (node.status == "dropped" and not _may_be_dropped_again(editor)):
            raise editor.refusal("drop", f"it is {node.status}", remedies.reopen(node))
        least = PROCESS
        is_archived_after_gate = node.status == "archived" and lifecycle.closing_stamp(node)
        if node.status in ("done", "dropped") or is_archived_after_gate:
            least = editor.enforced_floor
        dropped = set_status_with_reason(editor, "drop", "dropped", signer, reason, least)
    return Done([f"dropped {node.slug}", *editor.warning_lines()], facts=stamp_facts(editor.bundle, dropped))


def _may_be_dropped_again(editor: NodeEditor) -> bool:
    """A drop that is below the floor, or that a signer has yet to sign, is cured by another."""
    assert editor.view.change
    if drops.drops_done_task(editor.view.change, editor.node) and editor.view.signers:
        return True
    return drops.is_below_floor(editor.view.change, editor.node, editor.floor)
