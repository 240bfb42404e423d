"""Makes a Python import this worktree's code where it would import another worktree's.

A copy of this file runs in the user's interpreter. So it must work on Python 3.7, import little and print nothing.
"""

from __future__ import annotations

import os
import sys

# Importing typing would slow the start of every interpreter.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_INSTALLED_PACKAGES = {"site-packages", "dist-packages"}


class Places:
    """Where a path of another worktree lies in this one. All roots are real paths."""

    def __init__(self, root: str, others: Iterable[str]) -> None:
        self.root = root
        # One worktree may lie within another, so the longest root is tried first.
        self.roots = sorted({root, *others}, key=len, reverse=True)

    def worktree_of(self, path: str) -> str:
        for root in self.roots:
            if is_within(root, path):
                return root
        return ""

    def counterpart(self, path: str) -> str:
        """It need not exist. It is empty unless the path lies in another worktree."""
        other = self.worktree_of(path)
        if other in ("", self.root):
            return ""
        return self.root + path[len(other) :]


def is_within(folder: str, path: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


class WorktreeFinder:
    """Asks the other finders, and corrects an answer that lies in another worktree."""

    def __init__(self, places: Places) -> None:
        self.add_git_places = places
        self._prefixes = {os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix)}
        self._real_folders: dict[str, str] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is not None:
            path = self.with_counterparts(path)
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
                if spec is not None:
                    return self._corrected(spec)
        return None

    def with_counterparts(self, folders: Iterable[str]) -> list[str]:
        """The other worktree's folder stays, since it may have what an install generated, such as metadata."""
        result = []
        for folder in folders:
            ours = self._counterpart(self._real_folder(str(folder)))
            if ours and ours not in result and os.path.exists(ours):
                result.append(ours)
            result.append(folder)
        return result

    def _corrected(self, spec: ModuleSpec) -> ModuleSpec:
        if not spec.has_location or not spec.origin:
            return spec
        origin = self._real_file(spec.origin)
        ours = self._counterpart(origin)
        if not ours:
            return spec
        for file in _forms_of_module(ours):
            if os.path.isfile(file):
                from importlib.util import spec_from_file_location

                return spec_from_file_location(spec.name, file) or spec
        if _is_ignored(self.add_git_places.worktree_of(origin), origin):
            return spec
        raise ModuleNotFoundError(f"No module named {spec.name!r} in {self.add_git_places.root}", name=spec.name)

    def _counterpart(self, path: str) -> str:
        """An interpreter or an installed package that merely lies in another worktree has none."""
        ours = self.add_git_places.counterpart(path)
        if not ours:
            return ""
        other = self.add_git_places.worktree_of(path)
        if _INSTALLED_PACKAGES.intersection(path[len(other) :].split(os.sep)):
            return ""
        for prefix in self._prefixes:
            if prefix != other and is_within(other, prefix) and is_within(os.path.join(prefix, "lib"), path):
                return ""
        return ours

    def _real_file(self, path: str) -> str:
        if os.path.islink(path):
            return os.path.realpath(path)
        folder, name = os.path.split(path)
        return os.path.join(self._real_folder(folder), name)

    def _real_folder(self, folder: str) -> str:
        folder = os.path.abspath(folder)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return self._real_folders[folder]


def _forms_of_module(file: str) -> list[str]:
    """A module may have become a package here, or a package a module."""
    stem, extension = os.path.splitext(file)
    if extension != ".py":
        return [file]
    if os.path.basename(stem) == "__init__":
        stem = os.path.dirname(stem)
    return [os.path.join(stem, "__init__.py"), stem + ".py"]


def _is_ignored(worktree: str, path: str) -> bool:
    """An ignored file is a dependency or was generated, so this worktree has not deleted it."""
    import subprocess

    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    question = ["git", "-C", worktree, "check-ignore", "--quiet", "--", path]
    try:
        return subprocess.run(question, env=variables, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def install(root: str, others: Sequence[str]) -> None:
    """It takes the place of an earlier hook for the same worktrees, such as that of a virtual environment."""
    roots = {root, *others}
    for earlier in list(sys.meta_path):
        places = getattr(earlier, "add_git_places", None)
        if type(earlier).__name__ == WorktreeFinder.__name__ and places and places.root in roots:
            roots.update(places.roots)
            sys.meta_path.remove(earlier)
    finder = WorktreeFinder(Places(root, roots))
    sys.path[:] = finder.with_counterparts(sys.path)
    sys.meta_path.insert(0, finder)
