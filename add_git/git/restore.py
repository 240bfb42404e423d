"""The git commands that put files back, for a person to run."""

from shlex import join

from add_git.git.snapshot import Snapshot


def spec(path: str) -> str:
    """A path from the root that is no pattern, whatever folder the command is run in."""
    if any(character in path for character in "*?[\\"):
        return f":(top,literal){path}"
    return f":/{path}"


def restore(commit: str, *paths: str) -> str:
    return join(["git", "restore", f"--source={commit[:12]}", "--staged", "--worktree", "--", *map(spec, paths)])


def undo(base: Snapshot, path: str) -> str:
    """A file that the base lacks may hold a person's work, so no command is offered that would delete it."""
    if base.commit and base.exists(path):
        return restore(base.commit, path)
    return "move it out of this change"
