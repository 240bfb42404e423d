"""One of a coding agent's files, which is the team's and of which add-git has only a few lines."""

import os
from contextlib import suppress

from add_git import disk
from add_git.bundle.scope import within
from add_git.errors import Failure
from add_git.git.repository import Repository


class AgentFile:
    def __init__(self, repo: Repository, name: str) -> None:
        self.name = name
        self._place = os.path.realpath(repo.path(name))
        self._root = repo.root
        self.target = repo.relative(self._place)
        """The file that holds the text. It is another if this one is a symbolic link, which then stays one."""

    def read(self) -> str | None:
        """None if it is not there. Raises Failure if it is not for add-git to change."""
        if within(self.target, "..") or within(self.target, ".git"):
            raise Failure("it is a link that leads out of the working tree", "make it a file of this repository")
        if os.path.isdir(self._place):
            raise Failure("it is a folder", "make it a file")
        text = disk.read(self._place)
        if text and "\0" in text:
            raise Failure("it is UTF-16 or binary", "save it as UTF-8")
        return text

    def holds(self, words: str) -> bool:
        try:
            return words in (self.read() or "")
        except (Failure, OSError):
            return False

    def replace(self, old: str | None, new: str) -> None:
        disk.replace(self._place, old, new)

    def remove(self) -> None:
        """Its folder goes too, if that leaves it empty."""
        disk.remove(self._place)
        folder = os.path.dirname(self._place)
        if folder != self._root:
            with suppress(OSError):
                os.rmdir(folder)
