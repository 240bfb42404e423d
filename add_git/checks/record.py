"""The record only grows: stamps, receipts and a milestone's criteria."""

import re
from collections.abc import Iterator

from add_git.bundle import contract, layout
from add_git.bundle.criteria import criteria
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.stamps import HARD_STOP, SEALS, Stamp, latest
from add_git.findings.finding import Finding
from add_git.git.restore import restore
from add_git.load.change import Change
from add_git.load.versions import Version, align, reads_alike, record_content
from add_git.work import remedies
from add_git.work.needs import need_edges
from add_git.work.view import BundleView


def _may_be_deleted(view: BundleView, change: Change, old: Version) -> bool:
    """In an audit it is the last version that must have been dropped, and the newest comes first."""
    last = (
        next(version for version in change.earlier() if version.node.path == old.node.path)
        if change.commit_range.audit
        else old
    )
    needed = (edge.target(old.bundle.has) for task in view.bundle.tasks for edge in need_edges(task))
    return last.node.is_withdrawn and old.node.path not in needed


def stamps(view: BundleView, change: Change) -> Iterator[Finding]:
    reported: set[str] = set()
    for old, lost, successor in (*_lost_stamps(view, change), *_lost_stops(change)):
        if old.node.path not in reported:
            reported.add(old.node.path)
            yield _removal(view, old, lost, successor)


def _lost_stamps(view: BundleView, change: Change) -> Iterator[tuple[Version, list[Stamp], Node | None]]:
    for old in change.earlier():
        if old.node.stamps:
            successor = change.successor(old)
            # A task that became another type of node would keep its stamps and escape every check.
            escaped = successor is not None and old.node.type == "Task" != successor.type and not successor.problem
            kept = align(old, Version(view.bundle, successor)) if successor and not escaped else {}
            lost = [stamp for stamp in old.node.stamps if stamp.position not in kept]
            if lost and (successor or not _may_be_deleted(view, change, old)):
                yield old, lost, successor


def _lost_stops(change: Change) -> Iterator[tuple[Version, list[Stamp], Node | None]]:
    for old in change.on_the_way() if not change.commit_range.audit else ():
        if stops := [stamp for stamp in old.node.stamps if stamp.outcome == HARD_STOP]:
            successor = change.successor(old)
            lost = [
                stop
                for stop in stops
                if not (successor and any(reads_alike(stop, stamp) for stamp in successor.stamps))
            ]
            based = change.base.node(old.node.path) if change.base else None
            if lost and (successor or not based or not based.is_withdrawn):
                yield old, lost, successor


def _removal(view: BundleView, old: Version, lost: list[Stamp], successor: Node | None) -> Finding:
    lines = [old.node.lines[stamp.line - 1].strip() for stamp in lost]
    commit, node = old.bundle.snapshot.commit or "HEAD", old.node
    if successor is None:
        paths = [
            path
            for path in (node.path, f"{node.path.removesuffix('.md')}.d")
            if old.bundle.snapshot.exists(old.bundle.full(path))
        ]
        message = "the node is gone, and its stamps with it; drop a task first, and delete it in a later change"
        fix = restore(commit, *map(old.bundle.full, paths))
    else:
        message = f"stamps that it had in {commit[:10]} were edited, moved or deleted"
        # Restoring the file would lose any stamp that it has gained.
        only_lost = successor.path == node.path and len(successor.stamps) + len(lost) == len(node.stamps)
        undo = restore(commit, old.bundle.full(node.path)) if only_lost else "put them back as they were"
        fix = f"{undo}; then to take the claim back, {remedies.reopen(successor)}"
    line = successor.line("verified") if successor else 1
    return view.finding("stamp_removed", (successor or node).path, line, message, fix, *lines, subject="".join(lines))


def receipts(view: BundleView, change: Change) -> Iterator[Finding]:
    bundle, reported = view.bundle, set()
    for old in change.earlier():
        path, owner = old.node.path, layout.record_owner(old.node.path)
        if not owner or path in reported or _is_kept(change, old):
            continue
        now = bundle.node(path)
        task = old.bundle.node(owner)
        successor = task and change.successor(Version(old.bundle, task))
        # A deleted task, and a stamp that cites what is gone, have findings of their own.
        excused = not successor or any(cited(successor, stamp) == path for stamp in successor.stamps)
        if now or not (excused or view.target.snapshot.ignored([bundle.full(path)])):
            reported.add(path)
            message = f"a receipt records one run, and this one was {'edited' if now else 'deleted'}"
            yield view.finding(
                "receipt_edited",
                path,
                1,
                message,
                restore(old.bundle.snapshot.commit or "HEAD", bundle.full(path)),
            )


def _is_kept(change: Change, old: Version) -> bool:
    content = record_content(old.node)
    if now := change.tip.node(old.node.path):
        return now is old.node or record_content(now) == content
    return any(record_content(node) == content for node in change.nodes if layout.record_owner(node.path))


def exit_criteria(view: BundleView, change: Change) -> Iterator[Finding]:
    reported = set()
    for old in change.earlier():
        if old.node.type == "Milestone" and (latest(old.node.stamps, *SEALS) or old.node.values.get("ratified")):
            successor = change.successor(old)
            remaining = (
                " ".join(" ".join(successor.section("EXIT").lines).replace("~~", "").split()) if successor else ""
            )
            for criterion in criteria(old.node):
                # The task that it names may have been renamed.
                words = re.sub(r"\s*\(←[^()]*\).*", "", criterion.text)
                if words not in remaining and not contract.placeholder(words) and words not in reported:
                    reported.add(words)
                    line = successor.section("EXIT").start + 1 if successor else 1
                    fix = f"put it back, struck through and dated: - [ ] ~~{criterion.text}~~ <date>"
                    message = f"the EXIT criterion `{words}` is gone"
                    yield view.finding(
                        "criterion_removed", (successor or old.node).path, line, message, fix, subject=words
                    )
