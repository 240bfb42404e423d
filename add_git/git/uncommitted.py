"""The index and the working tree as snapshots. Neither ever writes the user's index."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.text import encode
from add_git.git.command import Git, GitFailed, nul_joined
from add_git.git.listing import Entry, span_below
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Committed, Overlay, Snapshot, Tree

# Each of these settings would otherwise let git take a file for unchanged without looking at it.
_LOOK_AT_DISK = (
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.ignoreStat=false"),
    *("-c", "core.trustctime=true"),
    *("-c", "core.checkStat=default"),
    *("-c", "sparse.expectFilesOutsideOfPatterns=false"),
)
# `ls-files -v` tags an assume-unchanged entry in lower case, and a skip-worktree entry with S.
_ASSUME_UNCHANGED = "h"
_SKIP_WORKTREE = "Ss"
_FLAGGED = _ASSUME_UNCHANGED + _SKIP_WORKTREE

# Work on a copy of the index leaves no shared index, starts no daemon or hook, and does not stop at mixed line ends.
QUIET_COPY = (
    *("-c", "core.splitIndex=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.safecrlf=false"),
)
# Without `-r`, git names a folder that a sparse index holds as one entry, and not the files in it.
_DIFF_INDEX = ("diff-index", "--cached", "-r", "-z", "--ignore-submodules=none")
_OUR_STAGE = "2"
_NEW_FILE_MODE = "100644"

_STATUS = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames")
_EVERYTHING = ("--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")


class _IndexListing(NamedTuple):
    entries: dict[str, Entry]
    unstaged: set[str]
    """The paths that git sees to differ on the disk, if the options asked for those."""
    flagged: dict[str, str]
    """The tag of each path that git was told not to look at."""


class Uncommitted(NamedTuple):
    tracked: list[str]
    untracked: list[str]
    ignored: list[str]
    """A folder that is ignored whole is one entry, which ends in `/`."""


def snapshot(from_index: bool = False, rev: str | None = None) -> Snapshot:
    """The snapshot that a command's options name."""
    if from_index and rev is not None:
        raise Failure("--staged and --rev name different things to read", "give one of them")
    repo = Repository()
    if rev is not None:
        return Committed(repo, repo.need_commit(rev))
    if from_index:
        return Staged(repo)
    return WorkingTree(repo)


class Staged(Snapshot):
    """The index, as HEAD and what differs from it. Writing its tree would cost a quick hook too much."""

    def __init__(self, repo: Repository) -> None:
        repo.need_work_tree()
        super().__init__(repo)
        self._head = Tree(repo, repo.head or repo.empty_tree)
        self._changes = _staged_changes(repo.git, self._head.tree)
        self._changed_paths = sorted(self._changes)

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        return self.overlay(folders).applied_to(self._head._list(folders))

    def overlay(self, folders: list[str]) -> Overlay:
        return Overlay(self._head.tree, self._changes)

    def prepare_to_probe(self, paths: Iterable[str]) -> None:
        """It answers without a listing."""

    def entry(self, path: str) -> Entry | None:
        if path in self._entries or self.is_listed(path):
            return self._entries.get(path)
        if path in self._changes:
            return self._changes[path]
        return self._head.entry(path)

    def is_folder(self, path: str) -> bool:
        start, end = span_below(self._changed_paths, path)
        if start == end:
            return self._head.is_folder(path)
        if any(self._changes[self._changed_paths[index]] for index in range(start, end)):
            return True
        # Files were only deleted there, and it takes a listing to see whether one is left.
        return super().is_folder(path)

    def changed_since(self, commit: str | None) -> set[str]:
        other = Tree(self.repo, commit or self.repo.empty_tree)
        if other.tree == self._head.tree:
            return set(self._changes)
        committed = self._head.changed_since(other.tree) - self._changes.keys()
        staged = {path for path, entry in self._changes.items() if entry != other.entry(path)}
        return committed | staged


class WorkingTree(Snapshot):
    """The files on the disk, as `git add --all` would stage them if no flag in the index hid an edit from it.

    Git hashes them, so filters, LFS and line ends come out right.
    """

    def __init__(self, repo: Repository, proposed: Mapping[str, str] | None = None) -> None:
        """`proposed` are new texts for some files, to be judged before they are written."""
        repo.need_work_tree()
        super().__init__(repo)
        self._on_disk: set[str] = set()
        self._hidden_edits: set[str] = set()
        self._proposed = proposed or {}
        self._whole_overlay: Overlay | None = None
        self._changed_since: dict[str | None, set[str]] = {}

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        index = _list_index(self.repo.git, folders, "--modified", "--others", "--exclude-standard")
        flagged = self._without_sparse(index.flagged)
        entries = index.entries
        if index.unstaged or flagged:
            entries = self._index_after_adding(index.unstaged, flagged, folders)
        self._on_disk.update(index.unstaged)
        self._hidden_edits.update(path for path in flagged if entries.get(path) != index.entries[path])
        self._on_disk.update(self._hidden_edits)
        for path in self._proposed:
            if path in entries:
                entries[path] = entries[path]._replace(id="proposed")
            elif not os.path.lexists(self.repo.path(path)):
                entries[path] = Entry(_NEW_FILE_MODE, "proposed")
        return entries

    def hidden_edits(self, folders: Sequence[str]) -> list[str]:
        """The edits that `git add` leaves out because of a flag in the index. It has all of those in the folders."""
        self.prepare(folders)
        return sorted(self._hidden_edits)

    def ignored_entries(self) -> list[str]:
        """The ignored files, links and folders, without what those folders hold."""
        records = self.repo.git.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return [record.removesuffix("/") for record in records]

    def _without_sparse(self, flagged: Mapping[str, str]) -> set[str]:
        """In a sparse checkout git clears skip-worktree on each file that is there, so the rest were left out."""
        skipped = {path for path, tag in flagged.items() if tag in _SKIP_WORKTREE}
        if skipped and self._is_sparse:
            return flagged.keys() - skipped
        return set(flagged)

    @cached_property
    def _is_sparse(self) -> bool:
        return self.repo.setting("core.sparseCheckout", "--type=bool") == "true"

    def _index_after_adding(self, unstaged: set[str], flagged: set[str], folders: list[str]) -> dict[str, Entry]:
        """What the index would hold in the folders if these paths were staged. No object is written."""
        update = (*QUIET_COPY, *_LOOK_AT_DISK, "update-index", "-z")
        add = ("--add", "--remove", "--replace", "--info-only")
        with index_copy(self.repo) as git:
            if flagged:
                # Git changes only one flag in a call.
                git.text(*update, "--no-assume-unchanged", "--stdin", stdin=nul_joined(flagged))
                git.text(*update, "--no-skip-worktree", "--stdin", stdin=nul_joined(flagged))
            # In sorted order, a file that became a folder is removed before what is below it is added.
            git.text(*update, *add, "--stdin", stdin=nul_joined(sorted(unstaged | flagged)))
            return _list_index(git, folders).entries

    def overlay(self, folders: list[str]) -> Overlay:
        """HEAD, then what is staged, then what differs on the disk, then the proposed texts. The later one stands."""
        if self._whole_overlay is not None:
            return self._whole_overlay
        staged, unstaged = _staged_and_unstaged(self.repo.git, folders)
        on_disk = self._entries_on_disk(unstaged, folders)
        proposed = {path: self.entry(path) for path in self._proposed}
        return Overlay(staged.tree, {**staged.changes, **on_disk, **proposed})

    def _entries_on_disk(self, unstaged: set[str], folders: list[str]) -> dict[str, Entry | None]:
        """The entry of each file that may differ from the index, or None if it is deleted."""
        flagged = self._flagged(folders)
        paths = unstaged | flagged
        is_hashed_already = all(self.is_listed(path) for path in paths)
        if is_hashed_already:
            entries = self._entries
        else:
            entries = self._index_after_adding(unstaged, flagged, folders)
        return {path: entries.get(path) for path in paths}

    def _flagged(self, folders: list[str]) -> set[str]:
        """The files whose edits `git status` would miss, because they are assume-unchanged or skip-worktree."""
        # Listing the root has looked at every such file, and has kept those that were edited.
        if self.is_listed(""):
            return self._hidden_edits
        return self._without_sparse(_flagged_paths(self.repo.git, folders))

    def is_folder(self, path: str) -> bool:
        """Until it is listed, a folder that is committed and is not empty on the disk is taken to be there."""
        if not self.is_listed(path) and self._is_committed_folder_on_disk(path):
            return True
        return super().is_folder(path)

    def _is_committed_folder_on_disk(self, path: str) -> bool:
        head = self.repo.head
        if head is None or not Tree(self.repo, head).is_folder(path):
            return False
        place = self.repo.path(path)
        return bool(disk.names(place)) and not os.path.islink(place)

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        self.prepare(path for path in paths if path not in self._entries)
        unstored = self._on_disk | self._proposed.keys()
        stored = super().read_all([path for path in paths if path not in unstored])
        for path in paths:
            if path in unstored:
                yield self._read_unstored(path)
            else:
                yield next(stored)

    def read_ignored(self, path: str) -> bytes | None:
        return disk.read_if_file(self.repo.path(path))

    def _read_unstored(self, path: str) -> bytes:
        if path in self._proposed:
            return encode(self._proposed[path])
        mode = self._entries[path].mode
        if mode == SUBMODULE:
            return b""
        if mode == SYMLINK:
            return os.fsencode(os.readlink(self.repo.path(path)))
        return disk.read_bytes(self.repo.path(path))

    def changed_since(self, commit: str | None) -> set[str]:
        if commit not in self._changed_since:
            self._changed_since[commit] = self._compare_with(Tree(self.repo, commit or self.repo.empty_tree))
        return set(self._changed_since[commit])

    def _compare_with(self, other: Tree) -> set[str]:
        self.prepare([""])
        staged = self.repo.git.records(*_DIFF_INDEX, "--name-only", other.tree, "--")
        candidates = {*staged, *self._on_disk, *self._proposed}
        changed = {path for path in candidates if self.entry(path) != other.entry(path)}
        # This is all that the hasher needs to know, so it need not ask git again.
        self._whole_overlay = Overlay(other.tree, {path: self.entry(path) for path in changed})
        return changed


# Working on a copy of the index.


def staged_tree(repo: Repository, *, ours_for_unmerged: bool = False) -> Tree:
    with index_copy(repo) as git:
        if ours_for_unmerged:
            _take_ours(git)
        try:
            return Tree(repo, git.text(*QUIET_COPY, "write-tree"))
        except GitFailed as error:
            if "unmerged" in error.said:
                raise _unmerged_paths() from None
            raise


@contextmanager
def index_copy(repo: Repository) -> Iterator[Git]:
    """A git that works on a copy of the index, which is removed afterwards."""
    repo.need_work_tree()
    # Importing tempfile would cost a quick hook a tenth of its time.
    folder = repo.git_dir
    if not repo.is_writable:
        folder = os.environ.get("TMPDIR", "/tmp")
    copy = os.path.join(folder, f"add-git-index-{os.urandom(8).hex()}")
    try:
        # A new repository has no index yet.
        with suppress(FileNotFoundError):
            _copy_with_time(repo.index_file, copy)
        yield repo.git.with_env(GIT_INDEX_FILE=copy)
    finally:
        disk.remove(copy)


def _copy_with_time(index: str, copy: str) -> None:
    with open(index, "rb") as source, open(copy, "xb") as target:
        written = os.fstat(source.fileno()).st_mtime_ns
        target.write(source.read())
    # Git distrusts entries as new as the index itself, so the copy must be no newer.
    os.utime(copy, ns=(written, written))


def _take_ours(git: Git) -> None:
    """Settle each unmerged path as our side has it, or as the other side does if ours has none."""
    ours = []
    others = []
    for record in git.records("ls-files", "--unmerged", "-z"):
        about, _, path = record.partition("\t")
        mode, blob, stage = about.split(" ")
        settled = f"{mode} {blob} 0\t{path}"
        if stage == _OUR_STAGE:
            ours.append(settled)
        else:
            others.append(settled)
    # Of several lines for one path, the last one stands.
    git.text(*QUIET_COPY, "update-index", "-z", "--index-info", stdin=nul_joined(others + ours))


def _unmerged_paths() -> Failure:
    return Failure("the index has unmerged paths", "resolve them, then git add them")


# What git says of the index, and of how the disk differs from it.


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


def _list_index(git: Git, folders: Sequence[str], *options: str) -> _IndexListing:
    entries = {}
    unstaged = set()
    flagged = {}
    for record in git.records(*_LOOK_AT_DISK, "ls-files", "-v", "--stage", "-z", *options, "--", *folders):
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
    return _IndexListing(entries, unstaged, flagged)


def _flagged_paths(git: Git, folders: Sequence[str]) -> dict[str, str]:
    """The tag of each path that git was told not to look at. `git status` is silent about these."""
    records = git.records(*_LOOK_AT_DISK, "ls-files", "-v", "-z", "--", *folders)
    return {record[2:]: record[0] for record in records if record[0] in _FLAGGED}


def _staged_and_unstaged(git: Git, folders: Sequence[str]) -> tuple[Overlay, set[str]]:
    """What is staged, as changes to HEAD, and the paths that differ from that on the disk."""
    # In a sparse index, status misses a staged change at a path below a folder that is not checked out.
    status = ("-c", "index.sparse=false", "--no-optional-locks", "status")
    form = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
    reach = ("--untracked-files=all", "--ignore-submodules=dirty")
    head = None
    staged: dict[str, Entry | None] = {}
    unstaged = set()
    for record in git.records(*_LOOK_AT_DISK, *status, *form, *reach, "--", *folders):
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


def _staged_changes(git: Git, tree: str) -> dict[str, Entry | None]:
    records = git.records(*_DIFF_INDEX, "--raw", "--no-renames", "--ita-invisible-in-index", tree, "--")
    changes: dict[str, Entry | None] = {}
    for about, path in zip(records[::2], records[1::2], strict=True):
        _, mode, _, blob, status = about.split(" ")
        if status == "U":
            raise _unmerged_paths()
        if status == "D":
            changes[path] = None
        else:
            changes[path] = Entry(mode, blob)
    return changes
