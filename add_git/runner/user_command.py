"""The command that follows `--`."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git import shell

TESTS = "{tests}"


class Command(NamedTuple):
    words: Sequence[str]
    reports: Sequence[str]
    """What `--junit` named."""
    cwd: str = "."

    def after(self, *verb: str) -> str:
        """The command line that runs it through a verb of add-git."""
        words = ["add-git", *verb]
        for path in self.reports:
            words += ["--junit", path]
        return shell.join([*words, "--", *self.words])

    @property
    def selects_tests(self) -> bool:
        return TESTS in self.words

    def with_tests(self, root: str, paths: Iterable[str]) -> "Command":
        """With these files of the worktree at `root` in the place of `{tests}`."""
        files = [self._argument(os.path.join(root, path)) for path in paths]
        words: list[str] = []
        for word in self.words:
            if word == TESTS:
                words += files
            else:
                words.append(word)
        return self._replace(words=words)

    def _argument(self, place: str) -> str:
        relative = os.path.relpath(place, os.path.realpath(self.cwd))
        # A runner would take such a name for an option, or for a file of options.
        if relative.startswith(("-", "@")):
            return os.path.join(".", relative)
        return relative
