"""The index and the working tree as snapshots. Both work on a copy of the index, never the user's."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from add_git import disk
from add_git.errors import Failure
from add_git.git.command import Git, GitFailed, nul_joined
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Entry, Snapshot, Tree
from add_git.text import encode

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


def staged(repo: Repository, *, ours_for_unmerged: bool = False) -> Tree:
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
                raise Failure("the index has unmerged paths", "resolve them, then git add them") from None
            raise


def _indexed(git: Git, folders: Sequence[str]) -> dict[str, Entry]:
    entries = {}
    for record in git.records("ls-files", "--stage", "-z", "--", *folders):
        about, _, path = record.partition("\t")
        mode, found, _ = about.split(" ")
        entries[path] = Entry(mode, found)
    return entries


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
        unstaged = self._unstaged(folders)
        if not unstaged:
            return _indexed(self.repo.git, folders)
        self._on_disk.update(unstaged)
        with index_copy(self.repo) as git:
            update = ("update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
            git.text(*_QUIET_COPY, *update, stdin=nul_joined(unstaged))
            return _indexed(git, folders)

    def _unstaged(self, folders: list[str]) -> list[str]:
        listed = self.repo.git.records("ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", *folders)
        # A name that ends in `/` is a repository of its own that was never added. In sorted order
        # a file that became a folder is removed before what is below it is added.
        return sorted({path for path in listed if not path.endswith("/")})

    def read_all(self, paths: Sequence[str]) -> list[bytes]:
        self.prepare(paths)
        stored = [path for path in paths if path not in self._on_disk and path not in self._proposed]
        contents = dict(zip(stored, super().read_all(stored), strict=True))
        return [contents[path] if path in contents else self._from_disk(path) for path in paths]

    def read_ignored(self, path: str) -> bytes | None:
        text = disk.read(self.repo.path(path)) if os.path.isfile(self.repo.path(path)) else None
        return None if text is None else encode(text)

    def _from_disk(self, path: str) -> bytes:
        if path in self._proposed:
            return encode(self._proposed[path])
        mode = self._entries[path].mode
        if mode in (SYMLINK, SUBMODULE):
            return os.fsencode(os.readlink(self.repo.path(path))) if mode == SYMLINK else b""
        with open(self.repo.path(path), "rb") as file:
            return file.read()

    def changed_since(self, commit: str | None) -> set[str]:
        other = Tree(self.repo, commit or self.repo.empty_tree)
        suspects = {*self.repo.git.records("diff-index", "--cached", "--name-only", "-z", other.tree)}
        suspects.update(self._unstaged([]), self._proposed)
        self.prepare(suspects)
        other.prepare(suspects)
        return {path for path in suspects if self.entry(path) != other.entry(path)}
