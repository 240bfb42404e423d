"""Carrying out the writes of `resolve`, so that a second call can finish them if the first is killed.

1. The writes are saved in git's folder.
2. One write of the index marks all their files as unmerged, with the new content in every stage.
3. Git's list of commits to apply is written, and then the working copies.
4. The files are staged, and the journal is removed.

While the marks are there git commits nothing, and `--abort` works. A journal without marks is out of date.
"""

import json
import os
from typing import Any

from add_git import disk
from add_git.errors import Refusal
from add_git.git import operation, rewrite
from add_git.git.operation import Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import Entry
from add_git.resolve import todo_list
from add_git.resolve.writes import Write, Writes
from add_git.threeway import Sides


def carry_out(writes: Writes, settled: dict[str, str]) -> None:
    if not writes.files and not writes.replaced_commits:
        return
    repo = writes.repo
    # `--abort` discards the working copy of an unmerged file, so one that keeps a person's edit is not marked.
    to_write = {path: write for path, write in writes.files.items() if write.new is not None}
    _require_unchanged(repo, to_write, "add-git resolve")
    journal = {"files": writes.files, "commits": writes.replaced_commits, "settled": settled}
    disk.write(_path(repo), json.dumps(journal))
    operation.mark_unmerged(repo, {path: _mark(write) for path, write in to_write.items()})
    _finish(repo, writes.files, writes.replaced_commits)


def resume(repo: Repository) -> dict[str, str]:
    """Finish the writes of a call that was cut short, and return what that call settled."""
    disk.sweep(_path(repo))
    text = disk.read(_path(repo))
    if not text:
        return {}
    journal = json.loads(text)
    files = {path: _read_write(*fields) for path, fields in journal["files"].items()}
    for path in files:
        disk.sweep(repo.path(path))

    unmerged = operation.unmerged(repo)
    marked = {path for path, write in files.items() if unmerged.get(path) == _mark(write)}
    if not marked:
        disk.remove(_path(repo))
        return {}
    unfinished = {path: write for path, write in files.items() if path in marked or write.new is None}
    _finish(repo, unfinished, journal["commits"])
    return dict(journal["settled"])


def _finish(repo: Repository, files: dict[str, Write], replaced_commits: dict[str, str]) -> None:
    """Every step can be repeated."""
    _require_unchanged(repo, files, "git add it when it is right, then add-git resolve")
    rewrite.copy_notes(repo, replaced_commits)
    todo_list.replace_commits(repo, replaced_commits)
    for path, write in files.items():
        if write.new is not None and disk.read(repo.path(path)) != write.new:
            disk.replace(repo.path(path), write.old, write.new)
    operation.mark_unmerged(repo, {path: write.stages for path, write in files.items() if write.stages})
    operation.mark_resolved(repo, {path: write.entry for path, write in files.items() if not write.stages})
    disk.remove(_path(repo))


def _require_unchanged(repo: Repository, files: dict[str, Write], fix: str) -> None:
    for path, write in files.items():
        if write.new is not None and disk.read(repo.path(path)) not in (write.old, write.new):
            raise Refusal(f"{path} was changed while add-git resolve was at work, so it was not overwritten", fix)


def _mark(write: Write) -> Stages:
    """Git itself never leaves a file unmerged with three equal stages."""
    return Sides(write.entry, write.entry, write.entry)


def _read_write(entry: list[str], stages: list[Any] | None, old: str | None, new: str | None) -> Write:
    if stages is None:
        return Write(Entry(*entry), None, old, new)
    return Write(Entry(*entry), Sides(*stages).map(lambda stage: stage and Entry(*stage)), old, new)


def _path(repo: Repository) -> str:
    return os.path.join(repo.git_dir, "add-git-resolve.json")
