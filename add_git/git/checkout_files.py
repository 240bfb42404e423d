"""A commit's files as a checkout would write them."""

import os
from collections.abc import Iterable

from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot
from add_git.git.swap_journal import File
from add_git.text import decode

_PERMISSIONS = {"100755": 0o755}
_USUAL_PERMISSIONS = 0o644


def checked_out(commit: Snapshot, path: str) -> File | None:
    """Through git's filters, such as those for line ends and LFS. None if the commit has no plain file there."""
    entry = commit.entry(path)
    if entry is None or entry.mode in (SYMLINK, SUBMODULE):
        return None
    _, data = commit.repo.git.call("cat-file", "--filters", f"--path={path}", entry.id)
    return File(decode(data), _PERMISSIONS.get(entry.mode, _USUAL_PERMISSIONS))


def swappable(tip: Snapshot, other: Snapshot, paths: Iterable[str]) -> list[str]:
    """The paths at which a plain file, or none, can be made what `other` has. Links and submodules are left."""
    return sorted(path for path in paths if _is_plain_or_absent(other, path) and _is_ours_to_swap(tip, path))


def _is_plain_or_absent(snapshot: Snapshot, path: str) -> bool:
    entry = snapshot.entry(path)
    return entry is None or entry.mode not in (SYMLINK, SUBMODULE)


def _is_ours_to_swap(tip: Snapshot, path: str) -> bool:
    """An ignored file is the user's own, and a link on the way would lead out of the worktree."""
    place = tip.repo.path(path)
    if os.path.realpath(place) != os.path.normpath(place):
        return False
    if tip.entry(path):
        return os.path.isfile(place)
    folder = os.path.dirname(place)
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    return os.path.isdir(folder) and not os.path.lexists(place)
