"""Reading trees in this process. No other module imports pygit2."""

import os
from functools import lru_cache
from weakref import WeakKeyDictionary

from add_git.errors import Failure
from add_git.git.listing import FOLDER, Entry
from add_git.git.repository import Repository
from add_git.text import decode

# With these git looks for objects outside the repository, as it does for a push that pre-receive has yet to accept.
_OBJECTS_ELSEWHERE = ("GIT_QUARANTINE_PATH", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
_CACHED_TREES = 1024


class NeedsGit(Exception):
    """libgit2 cannot read what git can. The message says why."""


class ObjectStore:
    """A repository that libgit2 has opened. Making one, and every method, may raise NeedsGit."""

    def __init__(self, git_dir: str) -> None:
        _import_pygit2()
        import pygit2

        # pygit2 gives libgit2's errors these types. A missing object is a KeyError.
        self._errors = (pygit2.GitError, KeyError, ValueError, OSError)
        try:
            self._repository = pygit2.Repository(git_dir, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        except self._errors as error:
            raise NeedsGit(f"libgit2 cannot open this repository: {error}") from error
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
            raise NeedsGit(f"libgit2 cannot read a tree, as in a clone that was made without them: {error}") from error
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


_opened: WeakKeyDictionary[Repository, ObjectStore] = WeakKeyDictionary()


def object_store(repo: Repository) -> ObjectStore:
    """Open a repository once. Raises NeedsGit if libgit2 cannot read it."""
    for variable in _OBJECTS_ELSEWHERE:
        if repo.git.env.get(variable):
            raise NeedsGit(f"{variable} names objects that lie outside this repository")
    if repo not in _opened:
        _opened[repo] = ObjectStore(repo.git_dir)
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
        raise NeedsGit(f"pygit2 cannot start with this SSL_CERT_FILE and SSL_CERT_DIR: {error}") from error
