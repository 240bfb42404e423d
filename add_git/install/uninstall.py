"""`uninstall`: undoing what `install` did in this clone."""

import shutil

from add_git.git.repository import Repository
from add_git.install.wiring import Wiring
from add_git.load import cache


def uninstall(repo: Repository) -> list[str]:
    """Remove the cache and every piece of wiring, and return a line for each change."""
    shutil.rmtree(cache.folder(repo), ignore_errors=True)
    changes = []
    for piece in reversed(Wiring(repo).pieces()):
        changes += piece.uninstall()
    return changes
