"""The bytes of a snapshot's files. A file's size never fails a command."""

from collections.abc import Iterator, Sequence

from add_git.code.source import MAX_BYTES
from add_git.disk import TooLarge
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot


def is_plain_file(snapshot: Snapshot, path: str) -> bool:
    entry = snapshot.entry(path)
    return entry is not None and entry.mode not in (SYMLINK, SUBMODULE)


def contents(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[bytes]:
    """A file that is too large to fetch is given as blanks, enough of them for every reader to call it huge."""
    done = 0
    try:
        for data in snapshot.read_all(paths):
            done += 1
            yield data
    except TooLarge:
        # Files are fetched in batches, so it is not known which one it was.
        yield from (_one_file(snapshot, path) for path in paths[done:])


def _one_file(snapshot: Snapshot, path: str) -> bytes:
    try:
        return snapshot.read(path) or b""
    except TooLarge:
        return b" " * (MAX_BYTES + 1)
