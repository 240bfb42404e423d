"""The set of files that a task's `scope:` names. Paths here are relative to the repository's root."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from add_git.bundle.globs import Glob, escaped, is_covered

T = TypeVar("T")

_WILDCARD = re.compile(r"[*?\[]")
_BYTECODE = re.compile(r"(?:^|/)__pycache__/|\.py[co]$")
_LAST_CHARACTER = "\U0010ffff"


def within(path: str, folder: str) -> bool:
    """Whether a path is `folder` or lies below it. The root is the empty string."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def starting_with(ordered: Sequence[str], prefix: str) -> Sequence[str]:
    """Those of the sorted paths that start with the prefix."""
    start = bisect_left(ordered, prefix)
    end = bisect_left(ordered, prefix + _LAST_CHARACTER)
    return ordered[start:end]


class PrefixIndex(Generic[T]):
    """Patterns, by the text that all their matches start with."""

    def __init__(self, patterns: Iterable[tuple[str, T]]) -> None:
        self._by_prefix: dict[str, list[T]] = {}
        for prefix, pattern in patterns:
            self._by_prefix.setdefault(prefix, []).append(pattern)
        self._prefixes = sorted(self._by_prefix)

    def starting_alike(self, prefix: str) -> Iterator[T]:
        """Those whose fixed start begins this one, or begins with it. No others share a path with it."""
        for length in range(len(prefix)):
            yield from self._by_prefix.get(prefix[:length], [])
        for longer in starting_with(self._prefixes, prefix):
            yield from self._by_prefix[longer]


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

    @property
    def prefix(self) -> str:
        """What all that it holds starts with."""
        if self.is_whole_folder:
            return self.folder
        return _WILDCARD.split(self.pattern, maxsplit=1)[0]

    @property
    def is_a_name(self) -> bool:
        """Whether it names one file or folder. A name such as `app/[id]` does if there is such a path."""
        return not self._has_wildcard or ("[" in self.pattern and self._exists(self.pattern))

    def holds(self, path: str) -> bool:
        if not within(path, self.folder):
            return False
        return self.is_whole_folder or within(path, self.pattern) or self._glob.matches(path)

    def among(self, paths: Sequence[str]) -> list[str]:
        return [path for path in starting_with(paths, self.prefix) if self.holds(path)]

    def globs(self, is_file: Callable[[str], bool | None]) -> list[Glob]:
        """Globs that together match what it holds. `is_file` gives None for a path that does not exist."""
        as_file = escaped(self.pattern)
        as_folder = f"{as_file}/**".lstrip("/")
        if self._has_wildcard:
            if self.is_a_name:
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


def held(entries: Iterable[Paths], paths: Iterable[str]) -> set[str]:
    """The paths that any entry holds. Each entry looks only at those that start as it does."""
    ordered = sorted(paths)
    found: set[str] = set()
    for entry in entries:
        found.update(entry.among(ordered))
    return found


def _never(path: str) -> bool:
    return False


def _could_be_either(path: str) -> None:
    return None


class Coverage:
    """Decides whether some entries together hold all that another entry could."""

    def __init__(self, entries: Sequence[ScopeEntry], is_folder: Callable[[str], bool] = _never) -> None:
        self._is_folder = is_folder
        self._patterns = {entry.pattern for entry in entries}
        self._index = PrefixIndex((entry.prefix, entry) for entry in entries)

    def covers(self, other: ScopeEntry) -> bool:
        if other.pattern in self._patterns:
            return True
        entries = list(self._index.starting_alike(other.prefix))
        if not entries:
            return False
        if any(entry.is_whole_folder and within(other.folder, entry.folder) for entry in entries):
            return True
        if other.is_a_name and holds(entries, other.pattern) and not self._is_folder(other.pattern):
            return True
        outer = []
        for entry in entries:
            outer += entry.globs(_could_be_either)
        return all(is_covered(glob, outer) for glob in other.globs(self._is_file))

    def _is_file(self, path: str) -> bool | None:
        if self._is_folder(path):
            return False
        return None
