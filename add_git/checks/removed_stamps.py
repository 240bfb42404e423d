"""Stamps that a change edits, reorders or deletes. The record only grows."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.stamps import HARD_STOP, Stamp
from add_git.findings.finding import Finding
from add_git.git.restore import restore
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.load.versions import Version, align, reads_alike
from add_git.work import remedies, reverts
from add_git.work.needs import need_edges
from add_git.work.view import BundleView


class _Loss(NamedTuple):
    old: Version
    stamps: list[Stamp]
    successor: Node | None
    """What the node is now. None if it is gone."""


def removed(view: BundleView, change: Change) -> Iterator[Finding]:
    losses = [*_lost_since_base(view, change), *_lost_hard_stops(change)]
    if not losses:
        return
    revert = reverts.reverted(view, change)
    reported = set()
    for loss in losses:
        path = loss.old.node.path
        if path in reported:
            continue
        reported.add(path)
        finding = _finding(view, loss)
        if path in revert.paths:
            message = "this change reverts a landing, and has taken stamps with it; the record only grows"
            finding = finding._replace(message=message, fix=revert.fix)
        yield finding


def _lost_since_base(view: BundleView, change: Change) -> Iterator[_Loss]:
    needed_in = cache(partial(_needed_paths, view))
    # An audit sees every version, newest first, and it is the last that must have been dropped.
    last_versions: dict[str, Node] = {}
    for old in change.earlier():
        last = last_versions.setdefault(old.node.path, old.node)
        if not old.node.stamps:
            continue
        successor = change.successor(old)
        # A task may go once it has been dropped or archived, and no other needs it.
        if not successor and last.is_withdrawn and last.path not in needed_in(old.bundle):
            continue
        kept = _kept_positions(view, old, successor)
        lost = [stamp for stamp in old.node.stamps if stamp.position not in kept]
        if lost:
            yield _Loss(old, lost, successor)


def _kept_positions(view: BundleView, old: Version, successor: Node | None) -> set[int]:
    if successor is None:
        return set()
    # A task that became another type of node would keep its stamps and escape every check.
    is_no_longer_a_task = old.node.type == "Task" and successor.type != "Task" and not successor.problem
    if is_no_longer_a_task:
        return set()
    return set(align(old, Version(view.bundle, successor)))


def _needed_paths(view: BundleView, earlier: Bundle) -> set[str]:
    """The nodes of an earlier version that today's tasks need."""
    return {edge.target(earlier.has) for task in view.bundle.tasks for edge in need_edges(task)}


def _lost_hard_stops(change: Change) -> Iterator[_Loss]:
    """A HARD-STOP that any commit of the range had must still be there, though the base never had it."""
    if change.commit_range.audit:
        return
    for old in change.on_the_way():
        stops = [stamp for stamp in old.node.stamps if stamp.outcome == HARD_STOP]
        if not stops:
            continue
        successor = change.successor(old)
        if not successor and _is_withdrawn_in_base(change, old.node):
            continue
        lost = _missing_from(successor, stops)
        if lost:
            yield _Loss(old, lost, successor)


def _is_withdrawn_in_base(change: Change, node: Node) -> bool:
    if change.base is None:
        return False
    in_base = change.base.node(node.path)
    return in_base is not None and in_base.is_withdrawn


def _missing_from(node: Node | None, stamps: list[Stamp]) -> list[Stamp]:
    if node is None:
        return stamps
    return [wanted for wanted in stamps if not any(reads_alike(wanted, stamp) for stamp in node.stamps)]


def _finding(view: BundleView, loss: _Loss) -> Finding:
    old_bundle, old_node = loss.old
    successor = loss.successor
    commit = old_bundle.snapshot.commit or "HEAD"
    lines = [old_node.lines[stamp.line - 1].strip() for stamp in loss.stamps]
    subject = "".join(lines)

    if successor is None:
        paths = reverts.record_paths(loss.old)
        message = "the node is gone, and its stamps with it; drop a task first, and delete it in a later change"
        return view.finding(
            "stamp_removed",
            old_node.path,
            1,
            message,
            restore(view.bundle.repo, commit, *paths),
            *lines,
            subject=subject,
        )

    # Restoring the file would lose any stamp that it has gained.
    gained_none = len(successor.stamps) + len(loss.stamps) == len(old_node.stamps)
    undo = "put them back as they were"
    if gained_none and successor.path == old_node.path:
        undo = restore(view.bundle.repo, commit, old_bundle.full(old_node.path))
    message = f"stamps that it had in {commit[:10]} were edited, moved or deleted"
    fix = f"{undo}; then to take the claim back, {remedies.reopen(successor)}"
    line = successor.line("verified")
    return view.finding("stamp_removed", successor.path, line, message, fix, *lines, subject=subject)
