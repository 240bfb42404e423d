"""The worktrees of a repository."""

import os
from typing import NamedTuple

from add_git.base import disk
from add_git.git.repository import Repository

# While these last HEAD is detached, and only these files say which branch git will come back to.
_RETURNS_TO = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
_STOPPED = (*_RETURNS_TO, "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class Worktree(NamedTuple):
    path: str
    branch: str
    """Empty if it has none."""


def listed(repo: Repository) -> list[Worktree]:
    """The main worktree comes first."""
    found: list[Worktree] = []
    for record in repo.git.records("worktree", "list", "--porcelain", "-z"):
        key, _, value = record.partition(" ")
        if key == "worktree":
            found.append(Worktree(value, ""))
        elif key == "branch":
            found[-1] = found[-1]._replace(branch=value.removeprefix("refs/heads/"))
        elif key == "detached":
            found[-1] = found[-1]._replace(branch=_branch_to_return_to(found[-1].path))
    return found


def same_folder_in(repo: Repository, worktree: str) -> str:
    """The current folder's place in another worktree, or else its root."""
    folder = os.path.normpath(os.path.join(worktree, repo.relative(os.path.realpath("."))))
    if os.path.isdir(folder):
        return folder
    return worktree


def add(repo: Repository, path: str, branch: str, start: str | None) -> None:
    """With `start`, the branch is new and begins there."""
    if start:
        repo.git.as_user().text("worktree", "add", "--quiet", "--no-track", "-b", branch, "--", path, start)
    else:
        repo.git.as_user().text("worktree", "add", "--quiet", "--", path, branch)


def set_upstream(repo: Repository, branch: str, remote: str) -> None:
    """`--track` would fail in a clone that fetches only some branches."""
    repo.set(f"branch.{branch}.remote", remote)
    repo.set(f"branch.{branch}.merge", f"refs/heads/{branch}")


def remove(repo: Repository, path: str) -> None:
    """It is never forced: git knows of more that could be lost, such as a submodule's commits."""
    repo.git.text("worktree", "remove", path)


def forget_missing(repo: Repository, path: str) -> bool:
    """Drop git's record of one worktree whose folder is not there, and say whether that was done.

    The folder may only have been moved, so the record stays if it holds anything that no commit has.
    """
    for name in disk.names(os.path.join(repo.common_dir, "worktrees")):
        record = os.path.join(repo.common_dir, "worktrees", name)
        dot_git = (disk.read(os.path.join(record, "gitdir")) or "").rstrip("\r\n")
        if os.path.normpath(os.path.join(record, dot_git, "..")) != os.path.normpath(path):
            continue
        if _has_any(record, (*_STOPPED, "locked")) or _has_staged_changes(repo, record):
            return False
        remove(repo, path)
        return True
    return False


def _has_staged_changes(repo: Repository, record: str) -> bool:
    git = repo.git.with_env(GIT_DIR=record, GIT_INDEX_FILE=os.path.join(record, "index"))
    return git.maybe("diff-index", "--cached", "--quiet", "HEAD", "--") is None


def _has_any(git_dir: str, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(os.path.join(git_dir, name)) for name in names)


def is_busy(path: str) -> bool:
    """Whether a rebase, a merge, a pick or a bisection is under way there."""
    return _has_any(git_dir_of(path), _STOPPED)


def _branch_to_return_to(path: str) -> str:
    folder = git_dir_of(path)
    for name in _RETURNS_TO:
        ref = disk.read(os.path.join(folder, name))
        if ref:
            return ref.strip().removeprefix("refs/heads/")
    return ""


def git_dir_of(worktree: str) -> str:
    dot_git = os.path.join(worktree, ".git")
    if not os.path.isfile(dot_git):
        return dot_git
    link = disk.read(dot_git) or ""
    return os.path.join(worktree, link.removeprefix("gitdir: ").rstrip("\r\n"))
