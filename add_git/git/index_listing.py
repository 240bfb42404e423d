"""What `git ls-files` and `git status` say of the index, and of how the disk differs from it."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from add_git.git.command import Git
from add_git.git.snapshot import Entry, Overlay

# Each of these settings would otherwise let git take a file for unchanged without looking at it.
LOOK_AT_DISK = (
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.ignoreStat=false"),
    *("-c", "core.trustctime=true"),
    *("-c", "core.checkStat=default"),
    *("-c", "sparse.expectFilesOutsideOfPatterns=false"),
)
# `ls-files -v` tags an assume-unchanged entry in lower case, and a skip-worktree entry with S.
_ASSUME_UNCHANGED = "h"
SKIP_WORKTREE = "Ss"
_FLAGGED = _ASSUME_UNCHANGED + SKIP_WORKTREE


class IndexListing(NamedTuple):
    entries: dict[str, Entry]
    unstaged: set[str]
    """The paths that git sees to differ on the disk, if the options asked for those."""
    flagged: dict[str, str]
    """The tag of each path that git was told not to look at."""


def list_index(git: Git, folders: Sequence[str], *options: str) -> IndexListing:
    entries = {}
    unstaged = set()
    flagged = {}
    for record in git.records(*LOOK_AT_DISK, "ls-files", "-v", "--stage", "-z", *options, "--", *folders):
        if record[0] == "?":
            unstaged.update(_untracked_file(record))
            continue
        about, _, path = record.partition("\t")
        tag, mode, blob, _ = about.split(" ")
        entries[path] = Entry(sys.intern(mode), blob)
        # The tag is C for a changed file, and M for an unmerged one.
        if tag in "CMm":
            unstaged.add(path)
        elif tag in _FLAGGED:
            flagged[path] = tag
    return IndexListing(entries, unstaged, flagged)


def flagged_paths(git: Git, folders: Sequence[str]) -> dict[str, str]:
    """The tag of each path that git was told not to look at. `git status` is silent about these."""
    records = git.records(*LOOK_AT_DISK, "ls-files", "-v", "-z", "--", *folders)
    return {record[2:]: record[0] for record in records if record[0] in _FLAGGED}


def staged_and_unstaged(git: Git, folders: Sequence[str]) -> tuple[Overlay, set[str]]:
    """What is staged, as changes to HEAD, and the paths that differ from that on the disk."""
    # In a sparse index, status misses a staged change at a path below a folder that is not checked out.
    status = ("-c", "index.sparse=false", "--no-optional-locks", "status")
    form = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
    reach = ("--untracked-files=all", "--ignore-submodules=dirty")
    head = None
    staged: dict[str, Entry | None] = {}
    unstaged = set()
    for record in git.records(*LOOK_AT_DISK, *status, *form, *reach, "--", *folders):
        if record.startswith("# branch.oid ") and not record.endswith("(initial)"):
            head = record.removeprefix("# branch.oid ")
        elif record.startswith("? "):
            unstaged.update(_untracked_file(record))
        elif record.startswith("u "):
            unstaged.add(record.split(" ", 10)[-1])
        elif record.startswith("1 "):
            _, letters, _, _, mode, _, _, blob, path = record.split(" ", 8)
            # As in `git status --short`, the first letter is about the index and the second about the disk.
            staged[path] = Entry(mode, blob)
            if letters[0] == "D":
                staged[path] = None
            if letters[1] != ".":
                unstaged.add(path)
    return Overlay(head, staged), unstaged


def _untracked_file(record: str) -> list[str]:
    """The path in a `?` record. One that ends in `/` is a repository of its own that was never added, and no file."""
    if record.endswith("/"):
        return []
    return [record.removeprefix("? ")]
