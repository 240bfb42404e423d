"""Having `git add` and `git commit -a` pass over some paths, hook or no hook, by the index's skip-worktree flag."""

import os
from collections.abc import Sequence

from add_git import disk
from add_git.git.command import nul_joined
from add_git.git.repository import Repository

_WITHOUT_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def flags(repo: Repository) -> dict[str, bool]:
    """Whether each path of the index has the flag."""
    return {record[2:]: record.startswith("S") for record in repo.git.records("ls-files", "-z", "-t")}


def add_placeholders(repo: Repository, paths: Sequence[str], scratch: str) -> None:
    """Only a path of the index can have the flag, and no commit takes one that is only intended to be added.

    Git wants to see a file for each. They are made in `scratch`, where nobody can commit them.
    """
    if not paths:
        return
    for path in paths:
        disk.write(os.path.join(scratch, path), "")
    there = ("-C", scratch, f"--git-dir={repo.git_dir}", "--work-tree=.", "--literal-pathspecs")
    options = ("--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul")
    repo.git.text(*_WITHOUT_HOOKS, *there, "add", *options, stdin=nul_joined(paths))


def remove_placeholders(repo: Repository, paths: Sequence[str]) -> None:
    _update_index(repo, "--force-remove", paths)


def flag(repo: Repository, paths: Sequence[str]) -> None:
    _update_index(repo, "--skip-worktree", paths)


def unflag(repo: Repository, paths: Sequence[str]) -> None:
    """Git refuses a path that has left the index."""
    in_index = flags(repo)
    _update_index(repo, "--no-skip-worktree", [path for path in paths if path in in_index])


def _update_index(repo: Repository, option: str, paths: Sequence[str]) -> None:
    if paths:
        repo.git.text(*_WITHOUT_HOOKS, "update-index", option, "-z", "--stdin", stdin=nul_joined(paths))
