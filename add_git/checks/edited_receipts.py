"""Receipts and interviews that a change edits or deletes. Each records one run."""

from collections.abc import Iterator
from functools import cache, partial

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.findings.finding import Finding
from add_git.git.restore import restore
from add_git.load.change import Change
from add_git.load.versions import Version, align, record_content
from add_git.work import reverts
from add_git.work.view import BundleView


def edited(view: BundleView, change: Change) -> Iterator[Finding]:
    reported = set()
    revert = cache(partial(reverts.reverted, view, change))
    for old in change.earlier():
        path = old.node.path
        owner = layout.record_owner(path)
        if not owner or path in reported or _is_kept(change, old):
            continue
        if _was_renumbered(change, old, owner):
            continue
        if view.bundle.node(path):
            what_happened = "edited"
        elif _may_be_absent(view, change, old, owner):
            continue
        else:
            what_happened = "deleted"
        reported.add(path)
        message = f"a receipt records one run, and this one was {what_happened}"
        fix = restore(view.bundle.repo, old.bundle.snapshot.commit or "HEAD", view.bundle.full(path))
        if owner in revert().paths:
            fix = revert().fix
        yield view.finding("receipt_edited", path, 1, message, fix)


def _is_kept(change: Change, old: Version) -> bool:
    """Whether the tip has the same record, at its path or, if that is gone, at another."""
    now = change.tip.node(old.node.path)
    if now is old.node:
        return True
    content = record_content(old.node)
    if now:
        return record_content(now) == content
    return content in change.record_contents


def _was_renumbered(change: Change, old: Version, owner: str) -> bool:
    """Whether the record gave its number to another run, and every stamp that cited it has followed."""
    content = record_content(old.node)
    old_task = old.bundle.node(owner)
    if old_task is None or content not in change.record_contents:
        return False
    task = change.successor(Version(old.bundle, old_task))
    if task is None:
        return False
    return _stamps_follow(Version(old.bundle, old_task), Version(change.tip, task), old.node)


def _stamps_follow(old: Version, new: Version, record: Node) -> bool:
    kept = align(old, new)
    for stamp in old.node.stamps:
        if cited(old.node, stamp) != record.path:
            continue
        if stamp.position not in kept:
            return False
        receipt = new.bundle.receipt(new.node, new.node.stamps[kept[stamp.position]])
        if receipt is None or record_content(receipt.node) != record_content(record):
            return False
    return True


def _may_be_absent(view: BundleView, change: Change, old: Version, owner: str) -> bool:
    # A deleted task is `stamp_removed`, and a stamp that cites what is gone is `receipt_missing`.
    old_task = old.bundle.node(owner)
    if old_task is None:
        return True
    task = change.successor(Version(old.bundle, old_task))
    if task is None or any(cited(task, stamp) == old.node.path for stamp in task.stamps):
        return True
    return bool(view.target.snapshot.ignored([view.bundle.full(old.node.path)]))
