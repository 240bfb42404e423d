"""New stamps that claim more than process authority, and that no signer of the base has signed."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from add_git.bundle import layout, lifecycle
from add_git.bundle.authority import claimed, is_above_process
from add_git.bundle.node import Node
from add_git.bundle.stamps import SEALS, Stamp, latest
from add_git.findings.finding import Finding
from add_git.git import history
from add_git.load.change import Change
from add_git.load.config import ListedSigner
from add_git.work import drops, remedies, signature_rule
from add_git.work.view import BundleView


def unsigned(
    view: BundleView, change: Change, signers: Sequence[ListedSigner], *, reads_history: bool
) -> Iterator[Finding]:
    """With `reads_history`, a signature must not be that of a node which the trunk has deleted."""
    deleted = cache(partial(_deleted_nodes, change))
    for node in change.nodes:
        for stamp in _needing_a_signature(change, node):
            why = signature_rule.objection(view, node, stamp, signers)
            if not why and reads_history:
                why = _of_deleted_node(deleted(), stamp)
            if why:
                message = f"this {stamp.act} claims {claimed(stamp)} authority, but {why}"
                fix = _cure(node, stamp)
                yield view.finding("stamp_unsigned", node.path, stamp.line, message, fix, subject=str(stamp.position))


def _needing_a_signature(change: Change, node: Node) -> list[Stamp]:
    """The status is left aside, because a later change could edit it and so bring an unchecked stamp into force."""
    if node.type not in ("Task", "Milestone"):
        return []
    stamps = [latest(node.stamps, *SEALS), lifecycle.override(node)]
    gate = lifecycle.standing_gate(node)
    if gate and lifecycle.closes(gate):
        stamps.append(gate)
    if drops.drops_done_task(change, node):
        stamps.append(latest(node.stamps, "drop"))
    return [stamp for stamp in stamps if stamp and is_above_process(stamp) and _is_new(change, node, stamp)]


def _is_new(change: Change, node: Node, stamp: Stamp) -> bool:
    """The stamps of a node that had another type were never checked."""
    before = change.before(node)
    had_another_type = before is not None and not before.node.problem and before.node.type != node.type
    return had_another_type or change.is_new(node, stamp)


def _deleted_nodes(change: Change) -> list[Node]:
    """Each node that the target's history has deleted or renamed, as it last was."""
    bundle = change.target
    nodes = []
    for commit in history.log(bundle.repo, bundle.snapshot.tips, bundle.root, first_parent=True):
        for path in bundle.own(commit.edits):
            edit = commit.edits[bundle.full(path)]
            if not edit.after and bundle.is_node(path) and not layout.record_owner(path):
                nodes += [bundle.stored(path, blob) for blob in edit.before if blob]
    return nodes


def _of_deleted_node(deleted: Sequence[Node], stamp: Stamp) -> str:
    for node in deleted:
        if signature_rule.has_copy(node, stamp):
            return f"its signature stood in {node.path}, which was deleted"
    return ""


def _cure(node: Node, stamp: Stamp) -> str:
    if stamp.act == "drop":
        return remedies.with_key(remedies.drop(node, claimed(stamp)))
    command = remedies.gate(node, claimed(stamp))
    if stamp.act in SEALS:
        command = remedies.freeze(node, claimed(stamp))
    if node.is_withdrawn:
        command = remedies.steps(remedies.reopen(node, "direction"), remedies.freeze(node, claimed(stamp)))
    return remedies.with_key(command)
