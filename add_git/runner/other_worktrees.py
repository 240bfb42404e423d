"""Which paths hold the code of another worktree of this repository."""

import os
import re
from typing import NamedTuple

from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree

_SOURCE = re.compile(r"\.(?:py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|php|rb|c|cc|cpp|h|hpp|swift|exs?)$")


class Foreign(NamedTuple):
    """A file or a folder in another worktree."""

    path: str
    ours: str
    """The same place in this worktree."""


class Lead(NamedTuple):
    """Something that would have the command load another worktree's code."""

    cause: str
    foreign: Foreign
    variable: str = ""
    """The search path that must have our own folder first, where that is the cure."""
    cure: str = ""
    """Otherwise, what to do before the next attempt."""


class OtherWorktrees:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        roots = {os.path.realpath(worktree.path) for worktree in worktrees.listed(repo)}
        # One worktree may lie within another, so the longest root is tried first.
        self._roots = sorted(roots | {repo.root}, key=len, reverse=True)
        self._trees: dict[str, Tree] = {}

    @property
    def exist(self) -> bool:
        return len(self._roots) > 1

    def is_ours(self, path: str) -> bool:
        return self._root_of(os.path.realpath(path)) == self.repo.root

    def code_at(self, path: str) -> Foreign | None:
        """Only committed source counts. A virtualenv or a dependency that merely lies in a worktree does not."""
        path = os.path.realpath(path)
        root = self._root_of(path)
        if root is None or root == self.repo.root or not os.path.exists(path):
            return None
        relative = path.removeprefix(root).replace(os.sep, "/").lstrip("/")
        if not any(map(_SOURCE.search, self._tree(root).files(relative))):
            return None
        return Foreign(path, os.path.normpath(self.repo.path(relative)))

    def _root_of(self, path: str) -> str | None:
        for root in self._roots:
            if path == root or path.startswith(os.path.join(root, "")):
                return root
        return None

    def _tree(self, root: str) -> Tree:
        if root not in self._trees:
            self._trees[root] = Tree(self.repo, worktrees.head_of(self.repo, root) or self.repo.empty_tree)
        return self._trees[root]
