"""Collecting the writes of `resolve`, and carrying them out so that a second call can finish them.

1. The writes are saved in git's folder.
2. One write of the index marks all their files as unmerged, with the new content in every stage.
3. Git's list of commits to apply is written, and then the working copies.
4. The files are staged, and the journal is removed.

While the marks are there git commits nothing, and `--abort` works. A journal without marks is out of date.
"""

import json
import os
import re
from collections.abc import Iterable, Mapping
from glob import glob
from typing import Any, NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure, Refusal
from add_git.base.text import decode, plain, styled_like
from add_git.base.threeway import Sides
from add_git.git import operation, rewrite, textmerge
from add_git.git.listing import Entry
from add_git.git.operation import Stages
from add_git.git.repository import Repository
from add_git.git.rewrite import REGULAR
from add_git.merge.sync import Recompiled

OUTSIDE = "it is outside the bundle"
ONE_SIDED = "one side deleted or moved it, and the other changed it; git add it, or git rm it"
EDITED = "you have edited it; git add it when it is right"

_CONFLICT = re.compile(
    r"^<{7,}.*\n(?P<ours>(?:.*\n)*?)"
    r"(?:\|{7,}.*\n(?:.*\n)*?)?"
    r"={7,}\n(?P<theirs>(?:.*\n)*?)"
    r">{7,}.*\n?",
    re.M,
)
_NO_LABELS = ("", "", "")
_MARKER_SIZE = 7

# Each pattern ends with its one group, which is the commit's name.
_TODO_LINE = re.compile(r"^(?:p|pick|r|reword|e|edit|s|squash|f|fixup)(?: -[cC])? ([0-9a-f]{4,})\b", re.M)
_PATCH_HEADER = re.compile(r"\AFrom ([0-9a-f]{40,})\b")


class Resolution(NamedTuple):
    """What `resolve` has settled, and what it leaves to a person."""

    settled: dict[str, str]
    """What was done, by full path."""
    left: dict[str, str]
    """Why a person must see to it, by full path."""
    recompiled: list[Recompiled]
    """Every recompile that ran. Each may have a warning for the caller to show."""
    warnings: list[str]
    """What may be wrong, though git can go on."""

    def settle(self, path: str, how: str) -> None:
        self.left.pop(path, None)
        self.settled[path] = how

    def leave(self, path: str, reason: str) -> None:
        self.left[path] = reason


class Write(NamedTuple):
    entry: Entry
    """The new content, as git stores it."""
    stages: Stages | None
    """What the index gets in place of that, if the file is left to a person."""
    old: str | None
    """The working copy as it was read. None if there was none."""
    new: str | None
    """The new working copy. None if only the index changes."""


class Writes:
    """All that one call of `resolve` is going to write. Paths are full."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.files: dict[str, Write] = {}
        self.replaced_commits: dict[str, str] = {}
        """What git is to apply in place of a commit, by the name in its list."""
        self._as_read: dict[str, str | None] = {}

    def _working_copy(self, path: str) -> str | None:
        if path not in self._as_read:
            self._as_read[path] = disk.read(self.repo.path(path))
        return self._as_read[path]

    def as_read(self, path: str) -> str:
        return self._working_copy(path) or ""

    def is_untouched(self, path: str, sides: Sides[str], known: Iterable[str]) -> bool:
        """Say whether nobody has edited the working copy. A later edit is not overwritten either."""
        return self._working_copy(path) is not None and is_untouched(self.repo, path, sides, known)

    def settle(self, path: str, mode: str, text: str) -> None:
        self.settle_blob(path, Entry(mode, rewrite.store_blob(self.repo.git, text)))

    def settle_blob(self, path: str, entry: Entry) -> None:
        new = operation.checked_out_text(self.repo, path, entry.id)
        self.files[path] = Write(entry, None, self._working_copy(path), new)

    def stage_only(self, path: str, mode: str, text: str) -> None:
        entry = Entry(mode, rewrite.store_blob(self.repo.git, text))
        earlier = self.files.get(path, Write(entry, None, None, None))
        self.files[path] = earlier._replace(entry=entry)

    def leave_conflict(self, path: str, stages: Stages, text: str) -> None:
        entry = Entry(REGULAR, rewrite.store_blob(self.repo.git, text))
        new = styled_like(self.as_read(path), plain(text))
        self.files[path] = Write(entry, stages, self._working_copy(path), new)

    def settled_texts(self) -> dict[str, str]:
        blobs = {path: write.entry.id for path, write in self.files.items() if not write.stages}
        return {path: decode(self.repo.objects.read([blob])[0]) for path, blob in blobs.items()}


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
    _replace_commits(repo, replaced_commits)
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


# Whether a conflicted file still is what git, or an earlier `resolve`, wrote.


def is_untouched(repo: Repository, path: str, sides: Sides[str], known: Iterable[str]) -> bool:
    """Say whether nobody has edited the working copy. `known` are the texts that add-git could have written there."""
    working_copy = disk.read(repo.path(path))
    if working_copy is None:
        return False
    if any(_same_but_for_markers(working_copy, text) for text in known):
        return True
    return _is_auto_merge(repo, path, working_copy) or _is_text_merge(sides, working_copy)


def _is_auto_merge(repo: Repository, path: str, working_copy: str) -> bool:
    tree = operation.auto_merge_tree(repo)
    if tree is None:
        return False
    written = tree.read(path)
    return written is not None and plain(decode(written)) == plain(working_copy)


def _is_text_merge(sides: Sides[str], working_copy: str) -> bool:
    """Merge the text again, for the strategies that do not record what they wrote."""
    try:
        merged, _ = textmerge.merge(*sides, _NO_LABELS, _MARKER_SIZE)
    except Failure:
        return False
    return _same_but_for_markers(working_copy, merged)


def _same_but_for_markers(one: str, other: str) -> bool:
    """Compare two texts, whatever the labels and the style of their conflicts."""
    return all(_taking(side, one) == _taking(side, other) for side in ("ours", "theirs"))


def _taking(side: str, text: str) -> str:
    """Return the text with each conflict replaced by one of its sides."""
    return _CONFLICT.sub(rf"\g<{side}>", plain(text)).rstrip("\n")


# The files in which git lists the commits that a rebase or a pick has still to apply.


def pending_commits(repo: Repository) -> list[str]:
    """List the commits as git has written them down, which may be abbreviated."""
    names = []
    for path, pattern in _todo_files(repo).items():
        names += pattern.findall(disk.read(path) or "")
    return names


def _replace_commits(repo: Repository, replacements: Mapping[str, str]) -> None:
    """Make git apply other commits in place of these."""

    def replace(match: re.Match[str]) -> str:
        name = match[1]
        return match[0].removesuffix(name) + replacements.get(name, name)

    new_texts = {}
    as_read = {}
    for path, pattern in _todo_files(repo).items():
        old_text = disk.read(path) or ""
        new_text = pattern.sub(replace, old_text)
        if new_text != old_text:
            new_texts[path] = new_text
            as_read[path] = old_text
    disk.write_all(new_texts, as_read=as_read)


def _todo_files(repo: Repository) -> dict[str, re.Pattern[str]]:
    """Return the pattern that finds the commits in each file, by the file's path."""
    files = {
        os.path.join(repo.git_dir, "rebase-merge", "git-rebase-todo"): _TODO_LINE,
        os.path.join(repo.git_dir, "sequencer", "todo"): _TODO_LINE,
    }
    # The apply backend keeps one numbered patch for each commit. `git am` uses the folder too, without `rebasing`.
    folder = os.path.join(repo.git_dir, "rebase-apply")
    if not os.path.exists(os.path.join(folder, "rebasing")):
        return files
    current = int(disk.read(os.path.join(folder, "next")) or 0)
    for name in glob("[0-9]*", root_dir=folder):
        if int(name) > current:
            files[os.path.join(folder, name)] = _PATCH_HEADER
    return files
