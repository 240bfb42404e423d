"""Receipts that a team keeps out of git. No merge carries them, so a landing does."""

from add_git import disk
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import discovery


def carry(source: str, target: str) -> list[str]:
    """Copy them between worktrees. Returns those that cannot be, since the target has another of that name."""
    snapshot, other, clashing = WorkingTree(Repository(source)), Repository(target), []
    for bundle in discovery.present(snapshot):
        for path in bundle.ignored_records():
            text, place = disk.read(snapshot.repo.path(bundle.full(path))) or "", other.path(bundle.full(path))
            if (there := disk.read(place)) is None:
                disk.write(place, text)
            elif there != text:
                clashing.append(bundle.full(path))
    return clashing
