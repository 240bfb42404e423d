"""Keeping a lane's ignored files, such as `.env` or notes, which git would delete together with the worktree."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable

from add_git.bundle import layout
from add_git.runner.furnish import is_made_again


def worth_keeping(ignored: Collection[str], lane: str, home: str, bundle_roots: Iterable[str]) -> list[str]:
    """The ignored paths of a lane, less caches and what the checkout at `home` has too."""
    compiled = {f"{root}/{layout.GRAPH}" for root in bundle_roots}
    paths = []
    for entry in ignored:
        path = entry.removesuffix("/")
        place = os.path.join(lane, path)
        is_generated = path in compiled or is_made_again(lane, path)
        if not is_generated and not _is_same(place, os.path.join(home, path)):
            paths.append(path)
    return paths


def _is_same(place: str, other: str) -> bool:
    """A link from the other checkout into the lane is no second copy."""
    if os.path.realpath(other) == os.path.realpath(place) and not os.path.islink(place):
        return False
    if os.path.isdir(place) and not os.path.islink(place):
        return all(_is_same(os.path.join(place, name), os.path.join(other, name)) for name in os.listdir(place))
    return os.path.isfile(place) and os.path.isfile(other) and filecmp.cmp(place, other, shallow=False)


def copy_out(paths: Iterable[str], lane: str, folder: str, left_out: Collection[str]) -> None:
    """They are copied and not moved, since git may yet refuse to remove the lane. `left_out` has full paths."""
    for path in paths:
        _copy(os.path.join(lane, path), os.path.join(folder, path), left_out)


def _copy(source: str, target: str, left_out: Collection[str]) -> None:
    """A socket or a pipe holds no data, and is not copied."""
    if os.path.normpath(source) in left_out:
        return
    if os.path.islink(source) or os.path.isfile(source):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.lexists(target):
            os.remove(target)
        shutil.copy2(source, target, follow_symlinks=False)
    elif os.path.isdir(source):
        for name in os.listdir(source):
            _copy(os.path.join(source, name), os.path.join(target, name), left_out)
