"""reopen and drop."""

from add_git.bundle import edits
from add_git.checks import remedies
from add_git.git.repository import Repository
from add_git.notary.desk import Desk, Done, Signer, desk_for


def reopen(repo: Repository, name: str, beat: str, reason: str, by: str | None) -> Done:
    with desk_for(repo, name, "Task", "Milestone") as desk:
        node = desk.node
        if not node.stamps and node.is_open_task:
            raise desk.refusal("reopen", "it has been neither frozen nor closed", remedies.freeze(node, desk.floor))
        _record(desk, "reopen", beat, by, reason, to=beat)
        return Done(
            [f"reopened {node.slug} at {beat}"], f"add-git status {remedies.name(node)}" if node.type == "Task" else ""
        )


def drop(repo: Repository, name: str, reason: str, by: str | None) -> Done:
    with desk_for(repo, name, "Task", "Milestone") as desk:
        node = desk.node
        if node.status in ("done", "dropped"):
            raise desk.refusal("drop", f"it is {node.status}", remedies.reopen(node))
        _record(desk, "drop", "dropped", by, reason)
        return Done([f"dropped {node.slug}"])


def _record(desk: Desk, act: str, status: str, by: str | None, reason: str, **more: str) -> None:
    if not reason.strip():
        raise desk.refusal(act, "the reason is empty", "add --reason <why>")
    stamp = desk.signed(act, Signer(by), **more, reason=reason.strip())
    desk.save(act, edits.with_value(edits.with_stamp(desk.node, stamp), "status", status))
