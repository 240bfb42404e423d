"""A change that takes back a landing, record and all, and the one command that mends the record."""

from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.authority import PROCESS, rank
from add_git.bundle.node import Node
from add_git.bundle.scope import held
from add_git.git.restore import restore, stage
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.load.versions import Version, align
from add_git.work import remedies
from add_git.work.floor import floor, sensitive_paths
from add_git.work.needs import need_edges
from add_git.work.view import BundleView


class Revert(NamedTuple):
    paths: frozenset[str] = frozenset()
    """The nodes that have lost stamps and gained none."""
    fix: str = ""


def reverted(view: BundleView, change: Change) -> Revert:
    """It is told by what it does, since a squash loses git's message: a done task loses its gate and its code."""
    base = change.base
    if base is None or change.commit_range.audit:
        return Revert()
    set_back = [old.node for old in change.earlier() if _is_set_back(change, old)]
    undone = [node for node in set_back if _is_undone(change, base, node)]
    if not undone:
        return Revert()

    # A task that is still done must not need one that is dropped.
    needed = {edge.target(base.has) for task in undone for edge in need_edges(task)}
    undone.sort(key=lambda task: task.path in needed)
    records = [path for node in set_back for path in record_paths(Version(base, node))]
    steps = [_taking_back(view, change, task) for task in undone]
    line = remedies.at_once(
        restore(base.repo, base.snapshot.commit or "HEAD", *records),
        *(command for command, _ in steps),
        stage(*(base.full(task.path) for task in undone)),
    )
    highest = max((authority for _, authority in steps), key=rank)
    return Revert(frozenset(node.path for node in set_back), remedies.for_whom(highest, line))


def record_paths(version: Version) -> list[str]:
    """A node's file, and the folder of its receipts if it has one."""
    file = version.bundle.full(version.node.path)
    folder = f"{file.removesuffix('.md')}.d"
    return [path for path in (file, folder) if version.bundle.snapshot.exists(path)]


def _is_set_back(change: Change, old: Version) -> bool:
    if not old.node.stamps:
        return False
    now = change.successor(old)
    if now is None:
        return not old.node.is_withdrawn
    gained_none = len(align(old, Version(change.tip, now))) == len(now.stamps)
    return now.path == old.node.path and gained_none and len(now.stamps) < len(old.node.stamps)


def _is_undone(change: Change, base: Bundle, old: Node) -> bool:
    if old.type != "Task" or old.status != "done":
        return False
    # A revert of a renewal leaves the task done by its earlier gate.
    now = change.tip.node(old.path)
    if now and now.status == "done" and lifecycle.closing_stamp(now):
        return False
    return bool(held(base.scope(old.texts("scope")), change.paths))


def _taking_back(view: BundleView, change: Change, task: Node) -> tuple[str, str]:
    """The command and its authority. A task is reopened, unless it could not then be merged while it is open."""
    altered = held(view.bundle.scope(task.texts("scope")), change.paths)
    is_sensitive = bool(held(sensitive_paths(view.target), altered))
    is_active = change.active_task is not None and change.active_task.path == task.path
    if is_sensitive or is_active:
        authority = floor(view, task)
        return remedies.drop_command(task, authority), authority
    return remedies.reopen(task), PROCESS
