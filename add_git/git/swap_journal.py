"""The record of the files that `prove` has swapped in a worktree, from which they are put back, even after a kill."""

import json
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from add_git import disk
from add_git.git.repository import SWAP_FOLDER, Repository

_JOURNAL = "journal.json"


class File(NamedTuple):
    text: str
    permissions: int


class Swap(NamedTuple):
    path: str
    original: File | None
    """None stands for a file that is not there."""
    replacement: File | None
    is_flagged: bool
    """Whether we set its skip-worktree flag."""
    has_placeholder: bool
    """Whether we put its path in the index, to carry that flag."""
    new_folders: list[str]
    """Those that the replacement needs."""


def folder_of(repo: Repository) -> str:
    return os.path.join(repo.git_dir, SWAP_FOLDER)


def save(repo: Repository, swaps: Sequence[Swap]) -> None:
    disk.write(os.path.join(folder_of(repo), _JOURNAL), json.dumps(swaps))


def load(repo: Repository) -> list[Swap]:
    """No file is touched until the journal is whole, so a folder without one has nothing to put back."""
    text = disk.read(os.path.join(folder_of(repo), _JOURNAL))
    swaps = []
    for path, original, replacement, *rest in json.loads(text or "[]"):
        swaps.append(Swap(path, _file(original), _file(replacement), *rest))
    return swaps


def _file(stored: tuple[str, int] | None) -> File | None:
    if stored is None:
        return None
    return File(*stored)


def discard(repo: Repository) -> None:
    shutil.rmtree(folder_of(repo))


def read_file(place: str) -> File | None:
    text = disk.read(place)
    if text is None:
        return None
    return File(text, stat.S_IMODE(os.stat(place).st_mode))


def write_file(place: str, file: File | None) -> None:
    """Python reuses bytecode while a file's size and whole second stay the same, so each write gets a later second."""
    if file is None:
        disk.remove(place)
        return
    second = time.time()
    with suppress(FileNotFoundError):
        second = max(second, int(os.stat(place).st_mtime) + 1)
    disk.write_dated(place, file.text, file.permissions, second)
