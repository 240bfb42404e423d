"""The folder where git looks for hooks, and the folder beside it for the hooks that were there before ours."""

import os
import re
from contextlib import suppress
from pathlib import Path

from add_git import disk
from add_git.git.repository import Repository
from add_git.install import shipped
from add_git.text import plain

# Every hook script of ours reads this file.
SHARED_SCRIPT = "add-git.sh"

_READS_SHARED_SCRIPT = re.compile(r'^[^#\n]*\. "\$here/add-git\.sh"', re.M)


def read_file(path: Path) -> str:
    """Return a file's text, or an empty text if the path is not a file."""
    if not path.is_file():
        return ""
    return disk.read(str(path)) or ""


def reads_shared(path: Path) -> bool:
    """Say whether a script runs add-git as ours do."""
    return _READS_SHARED_SCRIPT.search(read_file(path)) is not None


def is_our_script(path: Path) -> bool:
    """Say whether a script began as ours. It may have been edited since."""
    return shipped.MARK in read_file(path) or reads_shared(path)


def is_edited(path: Path) -> bool:
    """Say whether something is at this path that add-git did not write. A checkout may change line ends."""
    if path.is_symlink():
        return True
    if not path.exists():
        return False
    script = plain(read_file(path))
    return not shipped.is_as_shipped(script) and not shipped.is_outdated(script)


class HooksFolder:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.path = Path(repo.git_path("hooks"))
        # In a folder beside it, a moved hook finds its own name, its neighbours and the repository as before.
        self.earlier_hooks = self.path.with_name(f"{self.path.name}.before-add-git")

    def is_shared(self) -> bool:
        """Say whether the folder lies outside the repository, where others may use it too."""
        own_folders = (self.repo.common_dir, self.repo.root)
        return not any(self.path.resolve().is_relative_to(Path(own).resolve()) for own in own_folders)

    def display_path(self, path: Path) -> str:
        """Return the path from the repository's root, or the absolute path if it lies outside."""
        if path.is_relative_to(self.repo.root):
            return os.path.relpath(path, self.repo.root)
        return str(path)

    def move_aside(self, script: Path, hook: str) -> None:
        """Move someone else's script to where our hook will run it."""
        self.earlier_hooks.mkdir(exist_ok=True)
        self._link_neighbours()
        target = self.earlier_hooks / hook
        if os.path.lexists(target):
            # Another tool has overwritten our hook since. Its newer hook runs, and the older is not lost.
            target.rename(self._unused_backup_path(hook))
        script.rename(target)

    def remove_shared_files(self) -> None:
        """Remove what our hooks shared, once no hook needs it."""
        shared = self.path / SHARED_SCRIPT
        disk.sweep(str(shared))
        if any(reads_shared(path) for path in self.path.glob("*")):
            return
        if not is_edited(shared):
            disk.remove(str(shared))
        if any(shipped.is_hook(path.name) for path in self.earlier_hooks.glob("*")):
            return
        for link in self.earlier_hooks.glob("*"):
            if link.is_symlink() and link.readlink() == self._link_target(link.name):
                link.unlink()
        with suppress(OSError):
            self.earlier_hooks.rmdir()

    def _unused_backup_path(self, hook: str) -> Path:
        number = 1
        while os.path.lexists(self.earlier_hooks / f"{hook}.{number}"):
            number += 1
        return self.earlier_hooks / f"{hook}.{number}"

    def _link_neighbours(self) -> None:
        """Link the files that a moved hook may expect to find beside itself."""
        for neighbour in self.path.iterdir():
            if is_our_script(neighbour) or shipped.is_hook(neighbour.name):
                continue
            link = self.earlier_hooks / neighbour.name
            if neighbour.suffix in (".sample", ".legacy") or os.path.lexists(link):
                continue
            with suppress(OSError):
                link.symlink_to(self._link_target(neighbour.name))

    def _link_target(self, name: str) -> Path:
        return Path("..", self.path.name, name)
