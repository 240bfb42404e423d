"""Sealing a contract."""

from add_git.bundle import edits, lifecycle, pins, seals
from add_git.bundle.stamps import SEALS, latest
from add_git.checks import dependents, needs, readiness, remedies
from add_git.git.repository import Repository
from add_git.notary.desk import Desk, Done, Signer, desk_for


def freeze(repo: Repository, name: str, signer: Signer) -> Done:
    with desk_for(repo, name, "Task", "Milestone") as desk:
        node = desk.node
        if node.is_withdrawn:
            raise desk.refusal("freeze", f"it is {node.status}", remedies.reopen(node, "direction"))
        desk.clear_of("freeze", readiness.to_freeze(node))
        act = "refreeze" if latest(node.stamps, *SEALS) else "freeze"
        stamp = desk.signed("freeze", signer, desk.floor, **_sealed(desk)) | {"act": act}
        new = edits.with_stamp(node, stamp)
        reopened = node.type == "Task" and node.status == "done" and not lifecycle.closing_stamp(new)
        if reopened:
            reopen = desk.signed("reopen", signer, to="build", reason="its contract was sealed anew")
            new = edits.with_stamp(edits.with_stamp(node, reopen), stamp)
        if reopened or node.status != "done":
            new = edits.with_value(new, "status", "build")
        desk.save("freeze", new)
        lines = [f"froze {node.slug} again" if act == "refreeze" else f"froze {node.slug}"]
        if reopened:
            lines[0] += "; it is reopened, and needs new evidence"
        stale = (each for each in dependents.stale_dependents(desk.case) if each.need.provider == node.path)
        lines += [f"stale: {each.said}" for each in stale]
        return Done(lines, remedies.run(node) if node.type == "Task" and new.status != "done" else "")


def _sealed(desk: Desk) -> dict[str, str]:
    task = desk.node
    if task.type != "Task":
        return {}
    return {
        **dict(zip(("direction", "binding"), seals.digests(task), strict=True)),
        **{key: pins.packed(task.texts(key)) for key in pins.FROZEN_KEYS},
        pins.NEEDS: needs.pinned_now(desk.bundle, task),
    }
