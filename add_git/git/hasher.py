"""The blob ids of a scope's files. No other module imports pygit2.

pygit2 walks a stored tree, and the snapshot says which files differ from that tree. In a working tree git hashes
those, because only git applies every filter. Where libgit2 cannot read the repository, git's plumbing gives every id.
"""

import os
import weakref
from functools import lru_cache
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.text import decode
from add_git.git.listing import FOLDER, Entry, Listing
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot

# With these git looks for objects outside the repository, as it does for a push that pre-receive has yet to accept.
_OBJECTS_ELSEWHERE = ("GIT_QUARANTINE_PATH", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
_CACHED_TREES = 1024


class Backend(NamedTuple):
    name: str
    """Either "pygit2" or "git"."""
    reason: str = ""
    """Why it is git."""


class _NeedsGit(Exception):
    """libgit2 cannot read what git can. The message says why."""


class Hasher(Listing):
    """The ids of one snapshot's files. Give `prepare` all the folders first, and `files` then answers from memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        # A hasher is kept for as long as its snapshot lives, so it must not keep the snapshot alive.
        self._snapshot: Snapshot = weakref.proxy(snapshot)
        self.backend: Backend | None = None
        """What gave the latest ids. It is None until some are asked for."""

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        try:
            files = self._list_with_pygit2(folders)
        except _NeedsGit as error:
            self.backend = Backend("git", str(error))
            return self._list_with_git(folders)
        self.backend = Backend("pygit2")
        return files

    def _list_with_pygit2(self, folders: list[str]) -> dict[str, Entry]:
        store = _object_store(self._snapshot.repo)
        overlay = self._snapshot.overlay(folders)
        if overlay.tree is None:
            return overlay.applied_to({})
        return overlay.applied_to(store.files(overlay.tree, folders))

    def _list_with_git(self, folders: list[str]) -> dict[str, Entry]:
        self._snapshot.prepare(folders)
        files: dict[str, Entry] = {}
        for folder in folders or [""]:
            files.update(self._snapshot.files(folder))
        return files


_hashers: weakref.WeakKeyDictionary[Snapshot, Hasher] = weakref.WeakKeyDictionary()


def of(snapshot: Snapshot) -> Hasher:
    """The snapshot's one hasher, which all its scopes share."""
    if snapshot not in _hashers:
        _hashers[snapshot] = Hasher(snapshot)
    return _hashers[snapshot]


def backend(repo: Repository) -> Backend:
    """What gives the ids in this repository. A hasher still turns to git if it finds that a tree is missing."""
    try:
        _object_store(repo)
    except _NeedsGit as error:
        return Backend("git", str(error))
    return Backend("pygit2")


# Reading trees in this process.


class _ObjectStore:
    """A repository that libgit2 has opened. Making one, and every method, may raise _NeedsGit."""

    def __init__(self, git_dir: str) -> None:
        _import_pygit2()
        import pygit2

        # pygit2 gives libgit2's errors these types. A missing object is a KeyError.
        self._errors = (pygit2.GitError, KeyError, ValueError, OSError)
        try:
            self._repository = pygit2.Repository(git_dir, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        except self._errors as error:
            raise _NeedsGit(f"libgit2 cannot open this repository: {error}") from error
        # Looking a name up in a wide tree is slow in libgit2, so each tree is read once into a dictionary.
        self._children = lru_cache(_CACHED_TREES)(self._read_tree)

    def files(self, tree: str, folders: list[str]) -> dict[str, Entry]:
        """Every file of a tree or a commit that is at or below these paths, or every file if there are none."""
        files: dict[str, Entry] = {}
        try:
            for folder in folders or [""]:
                entry = self._find(tree, folder)
                if entry is not None:
                    files.update(self._walk(folder, entry))
        except self._errors as error:
            raise _NeedsGit(f"libgit2 cannot read a tree, as in a clone that was made without them: {error}") from error
        return files

    def _find(self, tree: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(FOLDER, tree)
        if not path:
            return entry
        for name in path.split("/"):
            if entry is None or entry.mode != FOLDER:
                return None
            entry = self._children(entry.id).get(name)
        return entry

    def _walk(self, top: str, top_entry: Entry) -> dict[str, Entry]:
        """The file at this path, or the files below it."""
        files = {}
        pending = [(top, top_entry)]
        while pending:
            path, entry = pending.pop()
            if entry.mode != FOLDER:
                files[path] = entry
                continue
            prefix = f"{path}/".removeprefix("/")
            pending += [(prefix + name, child) for name, child in self._children(entry.id).items()]
        return files

    def _read_tree(self, name: str) -> dict[str, Entry]:
        import pygit2

        tree = self._repository.revparse_single(name).peel(pygit2.Tree)
        return {decode(child.raw_name or b""): Entry(f"{child.filemode:o}", str(child.id)) for child in tree}


_opened: weakref.WeakKeyDictionary[Repository, _ObjectStore] = weakref.WeakKeyDictionary()


def _object_store(repo: Repository) -> _ObjectStore:
    """Open a repository once. Raises _NeedsGit if libgit2 cannot read it."""
    for variable in _OBJECTS_ELSEWHERE:
        if repo.git.env.get(variable):
            raise _NeedsGit(f"{variable} names objects that lie outside this repository")
    if repo not in _opened:
        _opened[repo] = _ObjectStore(repo.git_dir)
    return _opened[repo]


def _import_pygit2() -> None:
    """The import takes longer than all of a source-only commit's hook, so it waits until here."""
    try:
        import pygit2  # noqa: F401
    except ImportError as error:
        fix = "install add-git again, together with its dependencies"
        raise Failure(f"pygit2 cannot be imported: {error}", fix) from error
    except Exception as error:
        # The import loads the TLS certificates, and raises pygit2's own error, which cannot be named, if that fails.
        if "SSL_CERT_FILE" not in os.environ and "SSL_CERT_DIR" not in os.environ:
            raise
        raise _NeedsGit(f"pygit2 cannot start with this SSL_CERT_FILE and SSL_CERT_DIR: {error}") from error
