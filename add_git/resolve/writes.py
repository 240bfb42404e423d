"""All that one call of `resolve` is going to write. It is collected first, so that `journal.py` can finish it."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git import disk
from add_git.git import operation
from add_git.git.operation import Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import Entry
from add_git.git.staging import REGULAR
from add_git.resolve.untouched import is_untouched
from add_git.text import decode, plain, styled_like
from add_git.threeway import Sides


class Write(NamedTuple):
    entry: Entry
    """The new content, as git stores it."""
    stages: Stages | None
    """What the index gets in place of that, if the file is left to a person."""
    old: str | None
    """The working copy as it was read. None if there was none."""
    new: str | None
    """The new working copy. None if only the index changes."""


class Writes:
    """Paths are full."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.files: dict[str, Write] = {}
        self.replaced_commits: dict[str, str] = {}
        """What git is to apply in place of a commit, by the name in its list."""
        self._as_read: dict[str, str | None] = {}

    def _working_copy(self, path: str) -> str | None:
        if path not in self._as_read:
            self._as_read[path] = disk.read(self.repo.path(path))
        return self._as_read[path]

    def as_read(self, path: str) -> str:
        return self._working_copy(path) or ""

    def is_untouched(self, path: str, sides: Sides[str], known: Iterable[str]) -> bool:
        """Say whether nobody has edited the working copy. A later edit is not overwritten either."""
        return self._working_copy(path) is not None and is_untouched(self.repo, path, sides, known)

    def settle(self, path: str, mode: str, text: str) -> None:
        self.settle_blob(path, Entry(mode, operation.store_blob(self.repo, text)))

    def settle_blob(self, path: str, entry: Entry) -> None:
        new = operation.checked_out_text(self.repo, path, entry.id)
        self.files[path] = Write(entry, None, self._working_copy(path), new)

    def stage_only(self, path: str, mode: str, text: str) -> None:
        entry = Entry(mode, operation.store_blob(self.repo, text))
        earlier = self.files.get(path, Write(entry, None, None, None))
        self.files[path] = earlier._replace(entry=entry)

    def leave_conflict(self, path: str, stages: Stages, text: str) -> None:
        entry = Entry(REGULAR, operation.store_blob(self.repo, text))
        new = styled_like(self.as_read(path), plain(text))
        self.files[path] = Write(entry, stages, self._working_copy(path), new)

    def settled_texts(self) -> dict[str, str]:
        blobs = {path: write.entry.id for path, write in self.files.items() if not write.stages}
        return {path: decode(self.repo.objects.read([blob])[0]) for path, blob in blobs.items()}
