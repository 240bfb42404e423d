"""The index and the working tree as snapshots. Neither ever writes the user's index."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from add_git import disk
from add_git.errors import Failure
from add_git.git.command import Git, GitFailed, nul_joined
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Entry, Snapshot, Tree
from add_git.text import encode

_UNMERGED = "the index has unmerged paths", "resolve them, then git add them"
_QUIET_COPY = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.fsmonitor=false")


@contextmanager
def index_copy(repo: Repository) -> Iterator[Git]:
    repo.need_work_tree()
    # Importing tempfile would cost a quick hook a tenth of its time.
    folder = repo.git_dir if os.access(repo.git_dir, os.W_OK) else os.environ.get("TMPDIR", "/tmp")
    copy = os.path.join(folder, f"add-git-index-{os.urandom(8).hex()}")
    try:
        with suppress(FileNotFoundError), open(repo.index_file, "rb") as source:
            written = os.fstat(source.fileno()).st_mtime_ns
            with open(copy, "xb") as target:
                target.write(source.read())
            # Git distrusts entries as new as the index itself, so the copy must be no newer.
            os.utime(copy, ns=(written, written))
        yield repo.git.with_env(GIT_INDEX_FILE=copy)
    finally:
        disk.remove(copy)


def staged_tree(repo: Repository, *, ours_for_unmerged: bool = False) -> Tree:
    with index_copy(repo) as git:
        if ours_for_unmerged:
            # Of the stages of one path the last one given stands, and ours is stage 2.
            rows = (record.partition("\t") for record in git.records("ls-files", "--unmerged", "-z"))
            settled = (f"{about[:-1]}0\t{path}" for about, _, path in sorted(rows, key=lambda row: row[0][-1] == "2"))
            git.text(*_QUIET_COPY, "update-index", "-z", "--index-info", stdin=nul_joined(settled))
        try:
            return Tree(repo, git.text(*_QUIET_COPY, "write-tree"))
        except GitFailed as error:
            if "unmerged" in error.said:
                raise Failure(*_UNMERGED) from None
            raise


class Staged(Snapshot):
    """The index, as HEAD and what differs from it. Writing its tree would cost a quick hook too much."""

    def __init__(self, repo: Repository) -> None:
        repo.need_work_tree()
        super().__init__(repo)
        self._head = Tree(repo, repo.head or repo.empty_tree)
        options = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
        records = repo.git.records("diff-index", *options, self._head.tree, "--")
        self._changes: dict[str, Entry | None] = {}
        for about, path in zip(records[::2], records[1::2], strict=True):
            _, mode, _, found, how = about.split(" ")
            if how == "U":
                raise Failure(*_UNMERGED)
            self._changes[path] = None if how == "D" else Entry(mode, found)

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        return {path: entry for path, entry in (self._head._list(folders) | self._changes).items() if entry}

    def prepare_to_probe(self, paths: Iterable[str]) -> None:
        """It answers without a listing."""

    def entry(self, path: str) -> Entry | None:
        if path in self._entries or self.is_listed(path):
            return self._entries.get(path)
        return self._changes[path] if path in self._changes else self._head.entry(path)

    def is_folder(self, path: str) -> bool:
        below = [entry for changed, entry in self._changes.items() if changed.startswith(f"{path}/")]
        return any(below) or (super().is_folder(path) if below else self._head.is_folder(path))

    def changed_since(self, commit: str | None) -> set[str]:
        other = Tree(self.repo, commit or self.repo.empty_tree)
        staged = {
            path for path, entry in self._changes.items() if other.tree == self._head.tree or entry != other.entry(path)
        }
        return self._head.changed_since(other.tree) - self._changes.keys() | staged


def _indexed(git: Git, folders: Sequence[str], *more: str) -> tuple[dict[str, Entry], list[str]]:
    """The index's entries, and with `more` options the paths that differ on disk."""
    records = git.records("ls-files", "-t", "--stage", "-z", *more, "--", *folders)
    # An entry is a tag, a mode of six digits, an id and a stage, then a tab and the path.
    tab = next((record.index("\t") for record in records if record[0] != "?"), 0)
    entries = {each[tab + 1 :]: Entry(sys.intern(each[2:8]), each[9 : tab - 2]) for each in records if each[0] != "?"}
    differing = {each[2:] if each[0] == "?" else each[tab + 1 :] for each in records if each[0] in "?CM"}
    # A name that ends in `/` is a repository of its own that was never added. In sorted order
    # a file that became a folder is removed before what is below it is added.
    return entries, sorted(path for path in differing if not path.endswith("/"))


class WorkingTree(Snapshot):
    """What `git add --all` would stage. Git hashes it, so filters, LFS and line ends come out right."""

    def __init__(self, repo: Repository, proposed: Mapping[str, str] | None = None) -> None:
        """`proposed` are new texts for some files, to be judged before they are written."""
        repo.need_work_tree()
        super().__init__(repo)
        self._on_disk: set[str] = set()
        self._proposed = proposed or {}

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        entries = self._hashed(folders)
        return entries | {path: entries[path]._replace(id="proposed") for path in self._proposed if path in entries}

    def _hashed(self, folders: list[str]) -> dict[str, Entry]:
        entries, unstaged = _indexed(self.repo.git, folders, "--modified", "--others", "--exclude-standard")
        if not unstaged:
            return entries
        self._on_disk.update(unstaged)
        with index_copy(self.repo) as git:
            update = ("update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
            git.text(*_QUIET_COPY, *update, stdin=nul_joined(unstaged))
            return _indexed(git, folders)[0]

    def is_folder(self, path: str) -> bool:
        """Until it is listed, a folder that is committed and is not empty on the disk is taken to be there."""
        head, place = None if self.is_listed(path) else self.repo.head, self.repo.path(path)
        if head and Tree(self.repo, head).is_folder(path) and disk.names(place) and not os.path.islink(place):
            return True
        return super().is_folder(path)

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        self.prepare(path for path in paths if path not in self._entries)
        unstored = self._on_disk | self._proposed.keys()
        stored = super().read_all([path for path in paths if path not in unstored])
        return (self._from_disk(path) if path in unstored else next(stored) for path in paths)

    def read_ignored(self, path: str) -> bytes | None:
        place = self.repo.path(path)
        return disk.read_bytes(place) if os.path.isfile(place) else None

    def _from_disk(self, path: str) -> bytes:
        if path in self._proposed:
            return encode(self._proposed[path])
        mode = self._entries[path].mode
        if mode in (SYMLINK, SUBMODULE):
            return os.fsencode(os.readlink(self.repo.path(path))) if mode == SYMLINK else b""
        return disk.read_bytes(self.repo.path(path))

    def changed_since(self, commit: str | None) -> set[str]:
        other = Tree(self.repo, commit or self.repo.empty_tree)
        self.prepare([""])
        staged = self.repo.git.records(
            "diff-index", "--cached", "--name-only", "-z", "--ignore-submodules=none", other.tree, "--"
        )
        suspects = {*staged, *self._on_disk, *self._proposed}
        return {path for path in suspects if self.entry(path) != other.entry(path)}
