"""The paths of a snapshot, as the resolvers of imports ask about them."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property

from add_git.code.file_contents import contents, is_plain_file
from add_git.git.snapshot import Snapshot
from add_git.text import decode, plain


class FileTree:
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
