"""The blob ids of a scope's files.

pygit2 walks a stored tree, and the snapshot says which files differ from that tree. In a working tree git hashes
those, because only git applies every filter. Where libgit2 cannot read the repository, git's plumbing gives every id.
"""

import weakref
from typing import NamedTuple

from add_git.git import libgit2
from add_git.git.listing import Entry, Listing
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot


class Backend(NamedTuple):
    name: str
    """Either "pygit2" or "git"."""
    reason: str = ""
    """Why it is git."""


def backend(repo: Repository) -> Backend:
    """What gives the ids in this repository. A hasher still turns to git if it finds that a tree is missing."""
    try:
        libgit2.object_store(repo)
    except libgit2.NeedsGit as error:
        return Backend("git", str(error))
    return Backend("pygit2")


class Hasher(Listing):
    """The ids of one snapshot's files. Give `prepare` all the folders first, and `files` then answers from memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        # A hasher is kept for as long as its snapshot lives, so it must not keep the snapshot alive.
        self._snapshot: Snapshot = weakref.proxy(snapshot)
        self.backend: Backend | None = None
        """What gave the latest ids. It is None until some are asked for."""

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        try:
            files = self._list_with_pygit2(folders)
        except libgit2.NeedsGit as error:
            self.backend = Backend("git", str(error))
            return self._list_with_git(folders)
        self.backend = Backend("pygit2")
        return files

    def _list_with_pygit2(self, folders: list[str]) -> dict[str, Entry]:
        store = libgit2.object_store(self._snapshot.repo)
        overlay = self._snapshot.overlay(folders)
        if overlay.tree is None:
            return overlay.applied_to({})
        return overlay.applied_to(store.files(overlay.tree, folders))

    def _list_with_git(self, folders: list[str]) -> dict[str, Entry]:
        self._snapshot.prepare(folders)
        files: dict[str, Entry] = {}
        for folder in folders or [""]:
            files.update(self._snapshot.files(folder))
        return files


_hashers: weakref.WeakKeyDictionary[Snapshot, Hasher] = weakref.WeakKeyDictionary()


def of(snapshot: Snapshot) -> Hasher:
    """The snapshot's one hasher, which all its scopes share."""
    if snapshot not in _hashers:
        _hashers[snapshot] = Hasher(snapshot)
    return _hashers[snapshot]
