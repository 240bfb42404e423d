"""The set of files that a task's `scope:` names. Paths here are relative to the repository's root."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Protocol

from add_git.bundle.globs import Glob, escaped

_WILDCARD = re.compile(r"[*?\[]")
_BYTECODE = re.compile(r"(?:^|/)__pycache__/|\.py[co]$")
_LAST_CHARACTER = "\U0010ffff"
# No real pattern names this character, so only a wildcard can match it.
_UNUSED_CHARACTER = "\x01"


def within(path: str, folder: str) -> bool:
    """Whether a path is `folder` or lies below it. The root is the empty string."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def starting_with(ordered: Sequence[str], prefix: str) -> Sequence[str]:
    """Those of the sorted paths that start with the prefix."""
    start = bisect_left(ordered, prefix)
    end = bisect_left(ordered, prefix + _LAST_CHARACTER)
    return ordered[start:end]


def is_bytecode(path: str) -> bool:
    return _BYTECODE.search(path) is not None


class Paths(Protocol):
    """One entry of a scope or of rails, in any store's dialect."""

    @property
    def written(self) -> str: ...

    def holds(self, path: str) -> bool: ...

    def among(self, paths: Sequence[str]) -> list[str]:
        """Those of the sorted paths that it holds."""

    def globs(self, is_file: Callable[[str], bool | None]) -> list[Glob]: ...


def _assume_exists(path: str) -> bool:
    return True


class ScopeEntry:
    """A file, a folder with all below it, or a glob."""

    def __init__(self, written: str, parent: str = "", exists: Callable[[str], bool] = _assume_exists) -> None:
        self.written = written
        self.pattern = _pattern_from_root(written, parent)
        self._exists = exists

        # All that the entry holds is `folder` or lies below it.
        wildcard = _WILDCARD.search(self.pattern)
        self._has_wildcard = wildcard is not None
        if wildcard is None:
            self.folder = self.pattern
            self.is_whole_folder = True
        else:
            self.folder = self.pattern[: wildcard.start()].rpartition("/")[0]
            below_folder = self.pattern.removeprefix(self.folder).lstrip("/")
            self.is_whole_folder = below_folder in ("**", "**/*")

    def holds(self, path: str) -> bool:
        if not within(path, self.folder):
            return False
        return self.is_whole_folder or within(path, self.pattern) or self._glob.matches(path)

    def among(self, paths: Sequence[str]) -> list[str]:
        return [path for path in starting_with(paths, self.folder) if self.holds(path)]

    def globs(self, is_file: Callable[[str], bool | None]) -> list[Glob]:
        """Globs that together match what it holds. `is_file` gives None for a path that does not exist."""
        as_file = escaped(self.pattern)
        as_folder = f"{as_file}/**".lstrip("/")
        if self._has_wildcard:
            is_also_a_name = "[" in self.pattern and self._exists(self.pattern)
            if is_also_a_name:
                return [self._glob, Glob(as_file), Glob(as_folder)]
            return [self._glob]

        if self.written.rstrip().endswith("/") or not self.pattern:
            return [Glob(as_folder)]
        names_a_file = is_file(self.pattern)
        if names_a_file is None:
            return [Glob(as_file), Glob(as_folder)]
        if names_a_file:
            return [Glob(as_file)]
        return [Glob(as_folder)]

    @cached_property
    def _glob(self) -> Glob:
        """Brackets are plain text in a name such as `app/[id]`, if there is a path of that very name."""
        names = self.pattern.split("/")
        parts = []
        for depth, name in enumerate(names, start=1):
            if "[" in name and self._exists("/".join(names[:depth])):
                parts.append(name.replace("[", "[[]"))
            else:
                parts.append(name)
        return Glob("/".join(parts))


def _pattern_from_root(written: str, parent: str) -> str:
    relative = written.strip().lstrip("/")
    pattern = posixpath.normpath(posixpath.join(parent, relative))
    if pattern == ".":
        return ""
    return pattern


def holds(entries: Iterable[Paths], path: str) -> bool:
    return any(entry.holds(path) for entry in entries)


def covers(entries: list[ScopeEntry], other: ScopeEntry) -> bool:
    """Whether the entries hold all that another could. This tries paths that only a wildcard can match."""
    if any(entry.pattern == other.pattern for entry in entries):
        return True
    is_plain_name = other.folder == other.pattern
    if is_plain_name and holds(entries, other.pattern):
        return True

    pattern = other.pattern
    if other.is_whole_folder:
        pattern = posixpath.join(other.folder, "**")
    shallow = _sample_path(pattern, depth=0)
    deep = _sample_path(pattern, depth=3)
    return holds(entries, shallow) and holds(entries, deep)


def _sample_path(pattern: str, depth: int) -> str:
    """A path that the pattern matches, in which each `**` stands for `depth` folders."""
    folders = "*/" * depth
    path = pattern.replace("**/", folders).replace("**", f"{folders}*")
    # A `*` becomes two characters so that another pattern's `?` does not match it.
    return path.replace("*", _UNUSED_CHARACTER * 2).replace("?", _UNUSED_CHARACTER)
