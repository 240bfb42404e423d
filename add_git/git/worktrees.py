"""The worktrees of a repository."""

import os
from typing import NamedTuple

from add_git import disk
from add_git.git.repository import Repository

# While these last HEAD is detached, and only these files say which branch git will come back to.
_RETURNS_TO = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
_STOPPED = (*_RETURNS_TO, "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class Worktree(NamedTuple):
    path: str
    branch: str
    """Empty if it has none."""


def listed(repo: Repository) -> list[Worktree]:
    """The main one comes first."""
    found: list[Worktree] = []
    for record in repo.git.records("worktree", "list", "--porcelain", "-z"):
        key, _, value = record.partition(" ")
        if key == "worktree":
            found.append(Worktree(value, ""))
        elif key in ("branch", "detached"):
            ref = value or "".join(disk.read(path) or "" for path in _state(found[-1].path, _RETURNS_TO)[:1])
            found[-1] = found[-1]._replace(branch=ref.strip().removeprefix("refs/heads/"))
    return found


def is_busy(path: str) -> bool:
    """Whether a rebase, a merge, a pick or a bisection is under way there."""
    return bool(_state(path, _STOPPED))


def _state(worktree: str, names: tuple[str, ...]) -> list[str]:
    folder = os.path.join(worktree, ".git")
    if os.path.isfile(folder):
        folder = os.path.join(worktree, (disk.read(folder) or "").removeprefix("gitdir: ").rstrip("\r\n"))
    return [path for name in names if os.path.exists(path := os.path.join(folder, name))]
