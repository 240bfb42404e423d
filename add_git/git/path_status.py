"""What `git status` says, and what it has been told to overlook."""

from typing import NamedTuple

from add_git.git.repository import Repository

_STATUS = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames")
_EVERYTHING = ("--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")


class Uncommitted(NamedTuple):
    tracked: list[str]
    untracked: list[str]
    ignored: list[str]
    """A folder that is ignored whole is one entry, which ends in `/`."""


def uncommitted(repo: Repository, *paths: str) -> Uncommitted:
    """What is modified, staged, untracked or ignored, at or below these paths or else anywhere."""
    found = Uncommitted([], [], [])
    for record in repo.git.records(*_STATUS, *_EVERYTHING, "--", *paths):
        state, path = record[:2], record[3:]
        if state == "??":
            found.untracked.append(path)
        elif state == "!!":
            found.ignored.append(path)
        else:
            found.tracked.append(path)
    return found


def untracked_matching(repo: Repository, pattern_file: str) -> list[str]:
    """The untracked files that a file in the syntax of .gitignore names. Git follows no link to find them."""
    return repo.git.records("ls-files", "-z", "--others", "--ignored", f"--exclude-from={pattern_file}")


def has_uncommitted_changes(repo: Repository, *paths: str) -> bool:
    found = uncommitted(repo, *paths)
    return bool(found.tracked or found.untracked)


def has_changed_tracked_files(repo: Repository, *paths: str) -> bool:
    """Quicker than `has_uncommitted_changes`, since git lists no folder."""
    return bool(repo.git.records(*_STATUS, "--untracked-files=no", "--", *paths))


def is_ignored(repo: Repository, path: str) -> bool:
    """The file need not be there. One that is tracked is never ignored."""
    # This command takes no pathspec magic, not even `literal`.
    git = repo.git.with_env(GIT_LITERAL_PATHSPECS="0")
    return git.maybe("check-ignore", "--quiet", "--", f"./{path}") is not None
