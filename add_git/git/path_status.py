"""What `git status` says."""

from typing import NamedTuple

from add_git.git.repository import Repository

_STATUS = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames")


class Uncommitted(NamedTuple):
    tracked: list[str]
    untracked: list[str]


def uncommitted(repo: Repository, *paths: str) -> Uncommitted:
    """What is modified, staged or untracked, at or below these paths or else anywhere."""
    found = Uncommitted([], [])
    for record in repo.git.records(*_STATUS, "--untracked-files=all", "--", *paths):
        state, path = record[:2], record[3:]
        if state == "??":
            found.untracked.append(path)
        else:
            found.tracked.append(path)
    return found


def has_uncommitted_changes(repo: Repository, path: str) -> bool:
    found = uncommitted(repo, path)
    return bool(found.tracked or found.untracked)
