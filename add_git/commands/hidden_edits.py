"""Edits in a task's scope that the tests see and a commit would leave out, because of a flag in the index."""

from collections.abc import Sequence

from add_git import shell
from add_git.bundle import scope
from add_git.bundle.node import Node
from add_git.git.uncommitted import WorkingTree
from add_git.load.bundle import Bundle
from add_git.work import remedies

PROBLEM = "git was told to overlook edits in the scope, so a commit would not hold what the tests saw"


def in_scope(bundle: Bundle, task: Node) -> list[str]:
    if not isinstance(bundle.snapshot, WorkingTree):
        return []
    entries = bundle.scope(task.texts("scope"))
    edits = bundle.snapshot.hidden_edits([entry.folder for entry in entries])
    return [path for path in edits if scope.holds(entries, path)]


def cure(bundle: Bundle, paths: Sequence[str]) -> str:
    """The commands that clear both flags. Git takes only one in a call."""
    update = ["git", "-C", bundle.repo.root, "update-index"]
    commands = [shell.join([*update, flag, "--", *paths]) for flag in ("--no-assume-unchanged", "--no-skip-worktree")]
    return remedies.steps(*commands)
