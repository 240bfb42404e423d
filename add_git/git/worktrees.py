"""The worktrees of a repository."""

from typing import NamedTuple

from add_git.git.repository import Repository


class Worktree(NamedTuple):
    path: str
    branch: str
    """Empty if HEAD is detached."""


def listed(repo: Repository) -> list[Worktree]:
    """The main one comes first."""
    found: list[Worktree] = []
    for record in repo.git.records("worktree", "list", "--porcelain", "-z"):
        key, _, value = record.partition(" ")
        if key == "worktree":
            found.append(Worktree(value, ""))
        elif key == "branch":
            found[-1] = found[-1]._replace(branch=value.removeprefix("refs/heads/"))
    return found
