"""Giving a worktree the ignored files, such as `.env`, that `.worktreeinclude` names."""

import filecmp
import json
import os
import shutil
from functools import partial

from add_git import disk
from add_git.git import path_status
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.text import capped, count

FILE = ".worktreeinclude"


def copy_included(home: str, lane: str) -> list[str]:
    """Copy them from the checkout at `home`, and say what was done. The lane is open whatever happens here."""
    patterns = os.path.join(home, FILE)
    if not os.path.isfile(patterns):
        return []
    if not _is_inside(home, patterns):
        return [f"warning: {FILE} is a link that leads out of the checkout, so nothing was copied"]

    included = _included(home)
    missing = [path for path in included if _is_free(lane, path)]
    # A file that the lane does not ignore would end up in its next commit.
    ignored_in_lane = set(WorkingTree(Repository(lane)).ignored(missing))
    problems = []
    for path in missing:
        problem = "git does not ignore it in the lane"
        if path in ignored_in_lane:
            problem = _copy(home, lane, path)
        if problem:
            problems.append(f"warning: {path} was not copied: {problem}")

    lines = []
    copied = len(missing) - len(problems)
    if copied:
        lines.append(f"copied {count(copied, 'file')} that {FILE} names")
    # Someone may have changed the copy on purpose, so it is not overwritten.
    _, differing, _ = filecmp.cmpfiles(home, lane, list(filter(partial(_is_file, home), included)))
    for path in differing:
        problems.append(f"warning: {os.path.join(lane, path)} differs from the checkout's; delete it to get a new copy")
    return [*lines, *capped(problems)]


def refresh_included(home: str, worktree: str, record: str) -> list[str]:
    """For a worktree that is kept. The file `record` has the times of the copies, to tell which no one has edited."""
    for path, copied_at in json.loads(disk.read(record) or "{}").items():
        if _modified(worktree, path) == copied_at and _modified(home, path) not in (copied_at, None):
            disk.remove(os.path.join(worktree, path))
    lines = copy_included(home, worktree)
    times = {path: _modified(home, path) for path in _included(home)}
    disk.write(record, json.dumps({path: time for path, time in times.items() if time == _modified(worktree, path)}))
    return lines


def _included(home: str) -> list[str]:
    patterns = os.path.join(home, FILE)
    if not os.path.isfile(patterns):
        return []
    checkout = Repository(home)
    return sorted(WorkingTree(checkout).ignored(path_status.untracked_matching(checkout, patterns)))


def _modified(root: str, path: str) -> int | None:
    """A copy keeps the time of its original."""
    if not _is_file(root, path):
        return None
    return os.lstat(os.path.join(root, path)).st_mtime_ns


def _is_file(root: str, path: str) -> bool:
    return os.path.isfile(os.path.join(root, path))


def _is_inside(root: str, place: str) -> bool:
    return os.path.realpath(place).startswith(os.path.join(os.path.realpath(root), ""))


def _is_free(lane: str, path: str) -> bool:
    """Nothing is there, and no link lies on the way."""
    place = os.path.normpath(os.path.join(lane, path))
    return not os.path.lexists(place) and os.path.realpath(place) == place


def _copy(home: str, lane: str, path: str) -> str:
    """Returns why it could not be done. A link is copied as a link."""
    source = os.path.join(home, path)
    target = os.path.join(lane, path)
    if os.path.islink(source) and not _stays_inside(home, path):
        return "it is a link that would lead out of the lane"
    if path.endswith("/"):
        return "it is a repository of its own"
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
    except OSError as error:
        return error.strerror or str(error)
    return ""


def _stays_inside(home: str, link: str) -> bool:
    source = os.path.join(home, link)
    leads_to = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(source)))
    is_relative_to_root = not os.path.isabs(leads_to) and leads_to.split(os.sep)[0] != os.pardir
    return is_relative_to_root and _is_inside(home, source)
