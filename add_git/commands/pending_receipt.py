"""A note, in git's folder, of the receipt that `run` is writing. After a kill, the next run undoes that write."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from add_git import disk
from add_git.git.repository import Repository
from add_git.git.uncommitted import Staged

_NAME = "add-git-pending-receipt"


@contextmanager
def noted(repo: Repository, receipt: str, task: str) -> Iterator[None]:
    """The paths are from the repository's root. The caller holds the lock."""
    note = os.path.join(repo.git_dir, _NAME)
    disk.write(note, f"{receipt}\0{task}")
    yield
    disk.remove(note)


def undo_unfinished(repo: Repository) -> None:
    """Remove the drafts of a killed run, and its receipt unless a stamp cites it or someone has added it to git."""
    note = os.path.join(repo.git_dir, _NAME)
    disk.sweep(note)
    text = disk.read(note)
    if not text:
        return
    receipt, _, task = text.partition("\0")
    disk.sweep(repo.path(receipt))
    disk.sweep(repo.path(task))
    name = receipt.rpartition(".d/")[2]
    is_cited = f".d/{name}" in (disk.read(repo.path(task)) or "")
    if not is_cited and Staged(repo).entry(receipt) is None:
        disk.remove(repo.path(receipt))
    disk.remove(note)
