"""Checks that a listed signer has signed each new stamp that claims more than process authority."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from add_git.base.finding import Finding
from add_git.bundle import layout, lifecycle
from add_git.bundle.lifecycle import claimed, is_above_process
from add_git.bundle.node import PASS, SEALS, Node, Stamp, latest
from add_git.git import history
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.work import config, remedies, signatures
from add_git.work.change import Change
from add_git.work.config import ListedSigner
from add_git.work.floor import (
    drops_done_task,
)
from add_git.work.view import BundleView


def unsigned_stamps(
    view: BundleView, change: Change, signers: Sequence[ListedSigner], *, reads_history: bool
) -> Iterator[Finding]:
    """With `reads_history`, a signature must not be that of a node which the trunk has deleted."""
    deleted = cache(partial(_deleted_nodes, change))
    for node in change.nodes:
        for stamp in _needing_a_signature(change, node):
            why = signatures.objection(view, node, stamp, signers)
            if not why and reads_history:
                why = next((_stood_in(old) for _, old in deleted() if signatures.has_copy(old, stamp)), "")
            if why:
                yield _unsigned_finding(view, node, stamp, why)


def unsigned_stamps_in_history(view: BundleView, change: Change) -> Iterator[Finding]:
    """Each stamp is judged by the signers that the trunk listed just before the stamp reached it."""
    repo = view.bundle.repo
    lists = _lists_of_signers(change)
    if not any(lists.values()):
        return
    deleted = _deleted_nodes(change)
    for node in change.nodes:
        for stamp in _needing_a_signature(change, node):
            origin = view.lineage.origin(node, stamp).bundle.snapshot.commit
            signers = next((lists[commit] for commit in lists if _lacks(repo, commit, origin)), ())
            if not signers:
                continue
            copies = [(commit, old) for commit, old in deleted if signatures.has_copy(old, stamp)]
            why = signatures.objection(view, node, stamp, signers)
            if not why:
                why = next((_stood_in(old) for commit, old in copies if _lacks(repo, commit, origin)), "")
            if why:
                yield _unsigned_finding(view, node, stamp, why)


def _deleted_nodes(change: Change) -> list[tuple[str, Node]]:
    """Each node that the target's history has deleted or renamed, as it last was, after the commit that did so."""
    bundle = change.target
    nodes = []
    for commit in history.log(bundle.repo, bundle.snapshot.tips, bundle.root, first_parent=True):
        for path in bundle.own(commit.edits):
            edit = commit.edits[bundle.full(path)]
            if not edit.after and bundle.is_node(path) and not layout.record_owner(path):
                nodes += [(commit.id, bundle.stored(path, blob)) for blob in edit.before if blob]
    return nodes


def _needing_a_signature(change: Change, node: Node) -> list[Stamp]:
    """The status is left aside, because a later change could edit it and so bring an unchecked stamp into force."""
    if node.type not in ("Task", "Milestone"):
        return []
    stamps = [latest(node.stamps, *SEALS), lifecycle.override(node)]
    gate = lifecycle.standing_gate(node)
    if gate and lifecycle.closes(gate):
        stamps.append(gate)
    if drops_done_task(change, node) or (change.commit_range.audit and _was_dropped_when_done(node)):
        stamps.append(latest(node.stamps, "drop"))
    return [stamp for stamp in stamps if stamp and is_above_process(stamp) and _is_new(change, node, stamp)]


def _was_dropped_when_done(node: Node) -> bool:
    """An audit has no base that shows the task as done, so its stamps must."""
    drop = latest(node.stamps, "drop")
    if not drop or node.status != "dropped":
        return False
    before = latest(node.stamps[: drop.position], "gate", "reopen")
    return before is not None and before.act == "gate" and lifecycle.closes(before)


def _is_new(change: Change, node: Node, stamp: Stamp) -> bool:
    """The stamps of a node that had another type were never checked."""
    before = change.before(node)
    had_another_type = before is not None and not before.node.problem and before.node.type != node.type
    return had_another_type or change.is_new(node, stamp)


def _stood_in(deleted: Node) -> str:
    return f"its signature stood in {deleted.path}, which was deleted"


def _unsigned_finding(view: BundleView, node: Node, stamp: Stamp, why: str) -> Finding:
    message = f"this {stamp.act} claims {claimed(stamp)} authority, but {why}"
    fix = _signing_cure(node, stamp)
    return view.finding("stamp_unsigned", node.path, stamp.line, message, fix, subject=str(stamp.position))


def _signing_cure(node: Node, stamp: Stamp) -> str:
    if stamp.act == "drop":
        return remedies.with_key(remedies.drop(node, claimed(stamp)))
    command = remedies.gate(node, claimed(stamp))
    if stamp.act in SEALS:
        command = remedies.freeze(node, claimed(stamp))
    elif stamp.outcome != PASS:
        command = remedies.accept_risk(node)
    if node.is_withdrawn:
        command = remedies.steps(remedies.reopen(node, "direction"), remedies.freeze(node, claimed(stamp)))
    return remedies.with_key(command)


def _lists_of_signers(change: Change) -> dict[str, Sequence[ListedSigner]]:
    """By each commit of the trunk that changed the settings, newest first."""
    repo = change.tip.repo
    tips = change.tip.snapshot.tips[:1]
    if not tips:
        return {}
    commits = history.log(repo, tips, config.FILE, first_parent=True)
    return {commit.id: config.read(Committed(repo, commit.id)).signers for commit in commits}


def _lacks(repo: Repository, commit: str, origin: str | None) -> bool:
    """A stamp with no origin is not committed yet."""
    return origin is None or not repo.holds(commit, origin)
