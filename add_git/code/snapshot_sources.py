"""Reading the source files of a snapshot."""

from collections.abc import Iterable, Iterator

from add_git.code import languages
from add_git.code.file_contents import contents, is_plain_file
from add_git.code.source import Source
from add_git.git.snapshot import Snapshot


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
