"""Fast-forwarding a checkout, so that a move which is cut short can be undone.

Git writes the files first, then the index, and then the ref. If it is stopped between them, the files that it has
written look like a person's edits. So a note in the git folder says which move was under way.
"""

import os

from add_git import disk
from add_git.git import landing
from add_git.git.command import GitFailed, nul_joined
from add_git.git.landing import LandingSettings
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import Staged, WorkingTree


def _note(checkout: Repository) -> str:
    return os.path.join(checkout.git_dir, "add-git-moving")


def fast_forward_checkout(checkout: Repository, settings: LandingSettings, old: str, new: str) -> None:
    disk.write(_note(checkout), f"{old} {new}\n")
    try:
        landing.fast_forward(settings.git_for(checkout), new)
    except GitFailed:
        undo_unfinished_move(checkout, settings)
        raise
    checkout.head = new
    disk.remove(_note(checkout))


def undo_unfinished_move(checkout: Repository, settings: LandingSettings) -> None:
    note = disk.read(_note(checkout))
    if note is None:
        return
    old, new = note.split()
    if checkout.commit("HEAD") == old:
        _put_back(checkout, settings, Committed(checkout, old), Committed(checkout, new))
    disk.remove(_note(checkout))


def _put_back(checkout: Repository, settings: LandingSettings, old: Committed, new: Committed) -> None:
    """A file that holds anything but what one of the two commits has is a person's, and stays as it is."""
    moved = sorted(new.changed_since(old.commit))
    on_disk = WorkingTree(checkout)
    on_disk.prepare(moved)
    staged = Staged(checkout)
    to_reset = []
    to_remove = []
    for path in moved:
        known = (old.blob(path), new.blob(path), None)
        is_as_it_was = on_disk.entry(path) == staged.entry(path) == old.entry(path)
        if is_as_it_was or on_disk.blob(path) not in known or staged.blob(path) not in known:
            continue
        to_reset.append(path)
        if on_disk.entry(path) and not old.entry(path):
            to_remove.append(path)
    if not to_reset:
        return

    git = settings.git_for(checkout)
    for path in to_remove:
        disk.remove(checkout.path(path))
    git.text("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=nul_joined(to_reset))
    to_write = [path for path in to_reset if old.entry(path)]
    git.text("checkout-index", "--force", "--index", "-z", "--stdin", stdin=nul_joined(to_write))
