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


def within(path: str, folder: str) -> bool:
    """Whether a path is `folder` or lies below it. The root is the empty string."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def starting_with(ordered: Sequence[str], prefix: str) -> Sequence[str]:
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, f"{prefix}\U0010ffff")]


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


class ScopeEntry:
    """A file, a folder with all below it, or a glob."""

    def __init__(self, written: str, parent: str = "", exists: Callable[[str], bool] = bool) -> None:
        self.written = written
        pattern = posixpath.normpath(posixpath.join(parent, written.strip().lstrip("/")))
        self.pattern = "" if pattern == "." else pattern
        self._exists = exists
        wildcard = _WILDCARD.search(self.pattern)
        self.folder = self.pattern[: wildcard.start()].rpartition("/")[0] if wildcard else self.pattern
        self.is_whole_folder = not wildcard or self.pattern[len(self.folder) :].lstrip("/") in ("**", "**/*")

    @cached_property
    def _glob(self) -> Glob:
        # Brackets are plain text in a name such as `app/[id]`, if there is a path of that very name.
        names = self.pattern.split("/")
        for at, name in enumerate(names):
            if "[" in name and self._exists("/".join(self.pattern.split("/")[: at + 1])):
                names[at] = name.replace("[", "[[]")
        return Glob("/".join(names))

    def globs(self, is_file: Callable[[str], bool | None]) -> list[Glob]:
        """Globs that together match what it holds. A plain name stands for a file, a folder's files, or either."""
        literal = escaped(self.pattern)
        both = [literal, f"{literal}/**".lstrip("/")]
        if self.folder != self.pattern:
            return [self._glob, *map(Glob, both if "[" in self.pattern and self._exists(self.pattern) else ())]
        if self.written.rstrip().endswith("/") or not self.pattern:
            return [Glob(both[1])]
        known = is_file(self.pattern)
        return [*map(Glob, both)] if known is None else [Glob(both[0] if known else both[1])]

    def among(self, paths: Sequence[str]) -> list[str]:
        return [path for path in starting_with(paths, self.folder) if self.holds(path)]

    def holds(self, path: str) -> bool:
        if not within(path, self.folder):
            return False
        return self.is_whole_folder or within(path, self.pattern) or self._glob.matches(path)


def holds(entries: Iterable[Paths], path: str) -> bool:
    return any(entry.holds(path) for entry in entries)


def covers(entries: list[ScopeEntry], other: ScopeEntry) -> bool:
    """Whether the entries hold all that another could. This tries paths that only a wildcard can match."""
    if any(entry.pattern == other.pattern for entry in entries):
        return True
    if other.is_whole_folder and other.folder == other.pattern and holds(entries, other.pattern):
        return True
    pattern = posixpath.join(other.folder, "**") if other.is_whole_folder else other.pattern
    samples = [pattern.replace("**/", depth).replace("**", f"{depth}*") for depth in ("", "*/*/*/")]
    return all(holds(entries, sample.replace("*", "\1\1").replace("?", "\1")) for sample in samples)
