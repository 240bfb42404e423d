"""Files by path, listed a few folders at a time and remembered."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

FOLDER = "40000"

# Git tries every pathspec on every path, so past a few it is quicker to list their parents.
_MAX_PATHSPECS = 100


class Entry(NamedTuple):
    mode: str
    id: str


def can_exist(path: str) -> bool:
    """Paths come from files too, and git dies on one that leads out of the repository."""
    if path in (".", "..") or "\0" in path:
        return False
    return not path.startswith(("/", "./", "../"))


class Listing(ABC):
    """Paths are relative to the repository's root. A folder is listed when it is first asked for."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._sorted: list[str] = []
        self._listed: set[str] = set()

    @abstractmethod
    def _list(self, folders: list[str]) -> dict[str, Entry]:
        """Every file at or below these paths, or every file of all if there are none."""

    def prepare(self, folders: Iterable[str]) -> None:
        """List many folders in one go."""
        wanted = {folder for folder in folders if can_exist(folder) and not self.is_listed(folder)}
        if not wanted:
            return
        wanted = _few_parents(wanted)
        self._entries.update(self._list(sorted(wanted - {""})))
        self._sorted = sorted(self._entries)
        self._listed |= wanted

    def is_listed(self, path: str) -> bool:
        while path and path not in self._listed:
            path = path.rpartition("/")[0]
        return path in self._listed

    def files(self, folder: str) -> dict[str, Entry]:
        """The file of this name, or every file below it."""
        self.prepare([folder])
        if not folder:
            return dict(self._entries)
        if folder in self._entries:
            return {folder: self._entries[folder]}
        start, end = span_below(self._sorted, folder)
        return {path: self._entries[path] for path in self._sorted[start:end]}

    def entry(self, path: str) -> Entry | None:
        if path not in self._entries:
            self.prepare([path])
        return self._entries.get(path)

    def blob(self, path: str) -> str | None:
        entry = self.entry(path)
        if entry is None:
            return None
        return entry.id

    def is_folder(self, path: str) -> bool:
        self.prepare([path])
        if not path:
            return bool(self._entries)
        start, end = span_below(self._sorted, path)
        return start < end


def span_below(ordered: list[str], folder: str) -> tuple[int, int]:
    """Where a folder's files start and end among the sorted paths."""
    # "0" is the character after "/".
    return bisect_left(ordered, f"{folder}/"), bisect_left(ordered, f"{folder}0")


def _few_parents(folders: set[str]) -> set[str]:
    """At most _MAX_PATHSPECS folders that hold all of these. The root is the empty string, and stands alone."""
    while "" not in folders and len(folders) > _MAX_PATHSPECS:
        depth = max(folder.count("/") for folder in folders)
        deepest = {folder for folder in folders if folder.count("/") == depth}
        parents = {folder.rpartition("/")[0] for folder in deepest}
        folders = (folders - deepest) | parents
    if "" in folders:
        return {""}
    return folders
