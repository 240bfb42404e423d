"""`uninstall`: undoing what `install` did in this clone."""

import shutil

from add_git.git.repository import Repository
from add_git.install.install import setup_lock
from add_git.install.wiring import Wiring


def uninstall(repo: Repository) -> list[str]:
    """Remove the cache and every piece of wiring, and return a line for each change."""
    pieces = Wiring(repo).pieces()
    changes = []
    with setup_lock(repo):
        for piece in reversed(pieces):
            changes += piece.uninstall()
    shutil.rmtree(repo.cache_folder, ignore_errors=True)
    return changes
