"""How a language's imports lead to the files of a snapshot, and their bytes. A file's size never fails a command."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from add_git.base.disk import TooLarge
from add_git.base.text import decode, plain
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot
from add_git.source.reader import MAX_BYTES, Import


class FileTree:
    """The paths of a snapshot, as the resolvers of imports ask about them."""

    def __init__(self, snapshot: Snapshot, deleted: Iterable[str] = ()) -> None:
        """The `deleted` paths count as files, so that an import of one still leads to it."""
        self.snapshot = snapshot
        self.paths = frozenset((*snapshot.files(""), *deleted))

    def existing(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path in self.paths]

    def named(self, name: str) -> list[str]:
        """The files of this name, in any folder."""
        return self._by_name.get(name, [])

    def inside(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        return self._by_folder.get(folder, [])

    def text(self, path: str) -> str:
        if not is_plain_file(self.snapshot, path):
            return ""
        return plain(decode(next(contents(self.snapshot, [path]))))

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(above for folder in self._by_folder for above in (folder, *folders_above(folder)))

    @cached_property
    def folder_names(self) -> frozenset[str]:
        return frozenset(map(name_of, self.folders))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            by_name.setdefault(name_of(path), []).append(path)
        return by_name

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            by_folder.setdefault(folder_of(path), []).append(path)
        return by_folder


class Modules(ABC):
    """A language must give `files_of`. Where the answer depends on how the code is run, it gives every candidate."""

    def __init__(self, tree: FileTree) -> None:
        self.tree = tree

    @abstractmethod
    def files_of(self, importer: str, module: str) -> list[str]:
        """The files that a module's name may stand for. There are none for an installed package."""

    def imported(self, importer: str, found: Import) -> list[str]:
        """The files that an import takes something from."""
        return self.files_of(importer, found.module)

    def named_by(self, importer: str, string: str) -> list[str]:
        """The files that a string stands for, if it is a module's name."""
        return self.files_of(importer, string)

    def folders_named_by(self, importer: str, string: str) -> list[str]:
        """The folders that a string or an import stands for, if it is the name of a package."""
        return []

    def loaded_with(self, path: str) -> list[str]:
        """The files that are loaded whenever this one is, although it does not import them."""
        return []

    def loaded_for_test(self, path: str) -> list[str]:
        """The files that a test runner loads for this test file."""
        return []

    def is_configured_test(self, path: str) -> bool:
        """Whether the runner's configuration makes this a test file, whatever its name."""
        return False


def is_plain_file(snapshot: Snapshot, path: str) -> bool:
    entry = snapshot.entry(path)
    return entry is not None and entry.mode not in (SYMLINK, SUBMODULE)


def contents(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[bytes]:
    """A file that is too large to fetch is given as blanks, enough of them for every reader to call it huge."""
    done = 0
    try:
        for data in snapshot.read_all(paths):
            done += 1
            yield data
    except TooLarge:
        # Files are fetched in batches, so it is not known which one it was.
        yield from (_one_file(snapshot, path) for path in paths[done:])


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folders_above(path: str) -> Iterator[str]:
    """The nearest first. The last is the root, which is the empty string."""
    while path:
        path = folder_of(path)
        yield path


def join(folder: str, name: str) -> str:
    if not folder:
        return name
    return f"{folder}/{name}"


def follow(folder: str, relative: str) -> str:
    """Where a relative path leads from a folder."""
    path = posixpath.normpath(join(folder, relative))
    if path == ".":
        return ""
    return path


def _one_file(snapshot: Snapshot, path: str) -> bytes:
    try:
        return snapshot.read(path) or b""
    except TooLarge:
        return b" " * (MAX_BYTES + 1)
