"""Giving some files of a worktree other contents for a while, so that tests run them in their real environment.

Meanwhile each has git's skip-worktree flag, so that `git add` and `git commit -a` pass it over, hook or no hook.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from add_git import disk
from add_git.errors import Failure
from add_git.git import skip_worktree, swap_journal, textmerge
from add_git.git.repository import Repository
from add_git.git.swap_journal import File, Swap, read_file, write_file

_LOCK = "add-git-swap.lock"
_KEPT = "add-git-kept"
_MARKER_SIZE = 7


def is_in_progress(repo: Repository) -> bool:
    return disk.is_locked(os.path.join(repo.git_dir, _LOCK))


def require_none_in_progress(repo: Repository) -> None:
    if is_in_progress(repo):
        raise Failure("`add-git prove` is sabotaging the files of this worktree", "wait until it has ended")


def last_start(repo: Repository) -> int | None:
    """A number that changes whenever swapping starts in this worktree."""
    try:
        return os.stat(os.path.join(repo.git_dir, _LOCK)).st_mtime_ns
    except FileNotFoundError:
        return None


@contextmanager
def reserved(repo: Repository) -> Iterator[None]:
    """Files may be swapped only within this."""
    lock = os.path.join(repo.git_dir, _LOCK)
    with disk.lock(lock, lambda: require_none_in_progress(repo)):
        os.utime(lock)
        yield


@contextmanager
def swapped(repo: Repository, files: Mapping[str, File | None]) -> Iterator[None]:
    """None takes a file away."""
    flags = skip_worktree.flags(repo)
    swaps = []
    for path, replacement in files.items():
        original = read_file(repo.path(path))
        is_flagged = not flags.get(path)
        swaps.append(Swap(path, original, replacement, is_flagged, path not in flags, _missing_folders(repo, path)))
    swap_journal.save(repo, swaps)
    try:
        scratch = os.path.join(swap_journal.folder_of(repo), "placeholders")
        skip_worktree.add_placeholders(repo, [swap.path for swap in swaps if swap.has_placeholder], scratch)
        skip_worktree.flag(repo, [swap.path for swap in swaps if swap.is_flagged])
        for swap in swaps:
            _replace(repo, swap)
        yield
    finally:
        _finish(repo)


def _replace(repo: Repository, swap: Swap) -> None:
    place = repo.path(swap.path)
    if read_file(place) != swap.original:
        raise Failure(f"{swap.path} was edited while `add-git prove` was at work", "commit it, then run it again")
    write_file(place, swap.replacement)


def finish_abandoned(repo: Repository) -> None:
    """Put back what a `prove` that was killed has left."""
    if not os.path.exists(swap_journal.folder_of(repo)) or is_in_progress(repo):
        return
    with disk.lock(os.path.join(repo.git_dir, _LOCK)):
        if os.path.exists(swap_journal.folder_of(repo)):
            _finish(repo)


def refuse_commit(repo: Repository) -> None:
    """For a commit hook, which cannot clear the flags: git may hold the index, and the commit was made with them."""
    require_none_in_progress(repo)
    kept = _put_files_back(repo)
    swap_journal.save(repo, [swap._replace(replacement=swap.original) for swap in swap_journal.load(repo)])
    message = "`add-git prove` was interrupted; its files are back, but git still passes them over"
    raise Failure(message, "add-git status, then commit again", *(f"an edit is kept in {place}" for place in kept))


def _finish(repo: Repository) -> None:
    kept = _put_files_back(repo)
    swaps = swap_journal.load(repo)
    skip_worktree.remove_placeholders(repo, [swap.path for swap in swaps if swap.has_placeholder])
    skip_worktree.unflag(repo, [swap.path for swap in swaps if swap.is_flagged])
    swap_journal.discard(repo)
    if kept:
        message = "a file that `add-git prove` had sabotaged was edited; it is back as it was, and the edit is here"
        raise Failure(message, "copy your edit back, then run the command again", *kept)


def _put_files_back(repo: Repository) -> list[str]:
    """Returns where the edits are kept that could not be told from the sabotage."""
    kept = []
    swaps = swap_journal.load(repo)
    for swap in swaps:
        place = repo.path(swap.path)
        disk.sweep(place)
        now = read_file(place)
        if swap.original in (now, swap.replacement):
            continue
        wanted = _with_edits(swap, now)
        if now and wanted is None and _is_edited(swap, now):
            kept.append(_keep(repo, swap.path, now))
        write_file(place, wanted or swap.original)
    _remove_new_folders(repo, swaps)
    return kept


def _remove_new_folders(repo: Repository, swaps: list[Swap]) -> None:
    """Python would take a folder that holds only bytecode for a package that is still there."""
    folders = {folder for swap in swaps for folder in swap.new_folders}
    for folder in sorted(folders, reverse=True):
        shutil.rmtree(repo.path(f"{folder}/__pycache__"), ignore_errors=True)
        with suppress(OSError):
            os.rmdir(repo.path(folder))


def _is_edited(swap: Swap, now: File) -> bool:
    return now.text not in [file.text for file in (swap.original, swap.replacement) if file]


def _with_edits(swap: Swap, now: File | None) -> File | None:
    """The original with what someone has saved in the replacement, if the two do not touch."""
    if not now or not swap.original or not swap.replacement or not _is_edited(swap, now):
        return None
    texts = (swap.replacement.text, now.text, swap.original.text)
    if any("\0" in text for text in texts):
        return None
    merged, has_conflicts = textmerge.merge(*texts, ("sabotaged", "edited", "original"), _MARKER_SIZE)
    if has_conflicts:
        return None
    return File(merged, swap.original.permissions)


def _keep(repo: Repository, path: str, file: File) -> str:
    place = os.path.join(repo.common_dir, _KEPT, "prove", path)
    while os.path.lexists(place):
        place += ".again"
    disk.write(place, file.text)
    return place


def _missing_folders(repo: Repository, path: str) -> list[str]:
    missing = []
    folder = path.rpartition("/")[0]
    while folder and not os.path.lexists(repo.path(folder)):
        missing.append(folder)
        folder = folder.rpartition("/")[0]
    return missing
