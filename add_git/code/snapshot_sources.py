"""Reading the source files of a snapshot."""

from collections.abc import Iterable, Iterator, Sequence

from add_git.code import languages
from add_git.code.source import MAX_BYTES, Source
from add_git.disk import TooLarge
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot


def read_source(snapshot: Snapshot, path: str) -> Source | None:
    """None if there is no such file, or if it has no reader."""
    return dict(read_sources(snapshot, [path])).get(path)


def read_sources(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[tuple[str, Source]]:
    """Those of the paths that are files with a reader."""
    wanted = [path for path in paths if languages.language_of(path)]
    snapshot.prepare_to_probe(wanted)
    present = [path for path in wanted if is_plain_file(snapshot, path)]
    for path, data in zip(present, contents(snapshot, present), strict=True):
        source = languages.read(path, data)
        assert source is not None
        yield path, source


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
