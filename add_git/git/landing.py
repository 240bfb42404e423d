"""The merges, commits and ref updates of a landing. None of them runs the user's hooks."""

import os
from collections.abc import Sequence

from add_git.git.repository import Repository

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def add_detached_worktree(repo: Repository, path: str, commit: str) -> None:
    repo.git.text(*_NO_HOOKS, "worktree", "add", "--quiet", "--force", "--detach", path, commit)


def merge_without_commit(repo: Repository, commit: str) -> bool:
    """Merge into the index and the working tree, and say whether that went without a conflict."""
    options = ("--no-commit", "--no-ff", "--no-autostash", "--no-rerere-autoupdate")
    exit_code, _ = repo.git.call(*_NO_HOOKS, "merge", "--quiet", *options, commit, allow=[1])
    return exit_code == 0


def stage_all(repo: Repository, folder: str) -> None:
    repo.git.text("add", "--all", "--", folder)


def signs_commits(repo: Repository) -> bool:
    return repo.setting("commit.gpgSign", "--type=bool") == "true"


def commit_tree(repo: Repository, tree: str, parents: Sequence[str], message: str, *, signed: bool) -> str:
    options = []
    if signed:
        options.append("-S")
    for parent in parents:
        options += ["-p", parent]
    return repo.git.text("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *options, tree, stdin=f"{message}\n")


def reset_scratch(repo: Repository, commit: str) -> None:
    """This discards all that is not committed, so it is only for a worktree of add-git's own."""
    repo.git.text(*_NO_HOOKS, "reset", "--quiet", "--hard", commit)
    repo.head = commit


def fast_forward_checkout(checkout: Repository, commit: str) -> None:
    checkout.git.text(*_NO_HOOKS, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
    checkout.head = commit


def move_branch(repo: Repository, branch: str, old: str, new: str) -> None:
    repo.git.as_user().text("update-ref", "-m", "add-git land", f"refs/heads/{branch}", new, old)


def delete_branch(repo: Repository, branch: str, tip: str) -> None:
    repo.git.as_user().text("update-ref", "-d", f"refs/heads/{branch}", tip)


def push(repo: Repository, remote: str, branch: str) -> None:
    repo.git.as_user().text("push", "--quiet", "--", remote, f"refs/heads/{branch}")


def checked_out(checkout: Repository) -> tuple[str, str]:
    """HEAD's commit and its ref, as they are at this moment."""
    commit, ref = checkout.git.text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").split()
    return commit, ref
