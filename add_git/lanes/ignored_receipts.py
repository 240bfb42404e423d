"""Receipts that a team keeps out of git. No merge carries them, so a landing does."""

import os

from add_git import disk
from add_git.git.snapshot import Snapshot
from add_git.load import discovery


def carry(committed: Snapshot, source: str, target: str) -> list[str]:
    """Copy those that the commit lacks from one worktree to another.

    Returns the ones that cannot be copied, since the target has another receipt of that name.
    """
    clashing = []
    for bundle in discovery.present(committed):
        for path in bundle.ignored_records(source):
            full_path = bundle.full(path)
            text = disk.read(os.path.join(source, full_path)) or ""
            place = os.path.join(target, full_path)
            text_in_target = disk.read(place)
            if text_in_target is None:
                disk.write(place, text)
            elif text_in_target != text:
                clashing.append(full_path)
    return clashing
