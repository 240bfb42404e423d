"""The git commands that put files back or stage them, for a person to run."""

import os
from functools import lru_cache

from add_git.base import shell
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import WorkingTree


def spec(path: str) -> str:
    """A path from the root that is no pattern, whatever folder the command is run in."""
    # After `:/`, git would read a leading `!`, `^` or `:` as more of the magic.
    if path.startswith(("!", "^", ":")) or any(character in path for character in "*?[\\"):
        return f":(top,literal){path}"
    return f":/{path}"


def restore(repo: Repository, commit: str, *paths: str) -> str:
    """`git restore` overwrites what was never committed, so any such text goes to the stash first."""
    source = f"--source={commit[:12]}"
    command = shell.join(["git", "restore", source, "--staged", "--worktree", "--", *map(spec, paths)])
    at_risk = [path for path in paths if path in _paths_with_uncommitted_text(repo)]
    if not at_risk:
        return command
    stash = shell.join(["git", "stash", "push", "--include-untracked", "--", *map(spec, at_risk)])
    return f"{stash} && {command}"


def conflict_again(repo: Repository, path: str) -> str:
    """`git checkout --merge` overwrites the file, and nothing can be stashed in a conflict, so it is copied first."""
    place = repo.path(path)
    copy = f"{place}.orig"
    while os.path.lexists(copy):
        copy += ".orig"
    checkout = shell.join(["git", "checkout", "--merge", "--", spec(path)])
    if not os.path.lexists(place):
        return checkout
    return f"{shell.join(['cp', place, copy])} && {checkout}"


def stage(*paths: str, force: bool = False) -> str:
    words = ["git", "add"]
    if force:
        words.append("--force")
    return shell.join([*words, *map(spec, paths)])


def undo(base: Snapshot, path: str) -> str:
    """A file that the base lacks may hold a person's work, so no command is offered that would delete it."""
    if base.commit and base.exists(path):
        return restore(base.repo, base.commit, path)
    return "move it out of this change"


@lru_cache(maxsize=1)
def _paths_with_uncommitted_text(repo: Repository) -> set[str]:
    """The files that are edited or new, and the folders above them. Git is asked once, however many findings ask."""
    if repo.is_bare:
        return set()
    tree = WorkingTree(repo)
    paths = set()
    for path in filter(tree.entry, tree.changed_since(repo.head)):
        while path:
            paths.add(path)
            path = path.rpartition("/")[0]
    return paths
