"""Keeping a lane's ignored files, such as `.env` or notes, which git would delete together with the worktree."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable

from add_git.bundle import layout
from add_git.bundle.scope import is_bytecode

# Tools make these again, and they can be huge.
_CACHE_NAMES = ("node_modules", "__pycache__", ".hypothesis", ".tox", ".nox")
_CACHE_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")


def worth_keeping(ignored: Collection[str], lane: str, home: str, bundle_roots: Iterable[str]) -> list[str]:
    """The ignored paths of a lane, less caches and what the checkout at `home` has too."""
    compiled = {f"{root}/{layout.GRAPH}" for root in bundle_roots}
    # Git lists a folder's files one by one if the folder ignores itself, as pytest's cache does.
    self_ignoring = [os.path.dirname(path) for path in ignored if path.endswith("/.gitignore")]
    caches = tuple(f"{folder}/" for folder in self_ignoring if _is_cache(os.path.join(lane, folder)))
    paths = []
    for entry in ignored:
        path = entry.removesuffix("/")
        place = os.path.join(lane, path)
        is_made_again = path in compiled or path.startswith(caches) or _is_cache(place)
        if not is_made_again and not _is_same(place, os.path.join(home, path)):
            paths.append(path)
    return paths


def _is_cache(place: str) -> bool:
    if os.path.basename(place) in _CACHE_NAMES or is_bytecode(os.path.basename(place)):
        return True
    return any(os.path.exists(os.path.join(place, marker)) for marker in _CACHE_MARKERS)


def _is_same(place: str, other: str) -> bool:
    """A link from the other checkout into the lane is no second copy."""
    if os.path.realpath(other) == os.path.realpath(place) and not os.path.islink(place):
        return False
    if os.path.isdir(place) and not os.path.islink(place):
        return all(_is_same(os.path.join(place, name), os.path.join(other, name)) for name in os.listdir(place))
    return os.path.isfile(place) and os.path.isfile(other) and filecmp.cmp(place, other, shallow=False)


def copy_out(paths: Iterable[str], lane: str, folder: str) -> None:
    """They are copied and not moved, since git may yet refuse to remove the lane."""
    for path in paths:
        _copy(os.path.join(lane, path), os.path.join(folder, path))


def _copy(source: str, target: str) -> None:
    """A socket or a pipe holds no data, and is left out."""
    if os.path.islink(source) or os.path.isfile(source):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.lexists(target):
            os.remove(target)
        shutil.copy2(source, target, follow_symlinks=False)
    elif os.path.isdir(source):
        for name in os.listdir(source):
            _copy(os.path.join(source, name), os.path.join(target, name))
