"""The tests that some files of a snapshot define."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git.bundle import titles
from add_git.git.snapshot import Snapshot


class DefinedTest(NamedTuple):
    path: str
    name: str
    """In its canonical spelling, without the class or the group that holds it."""
    digest: str


def defined_tests(snapshot: Snapshot, paths: Iterable[str]) -> list[DefinedTest]:
    """A path that the snapshot lacks, or whose language has no reader, defines none."""
    # The readers would slow the start of every hook.
    from add_git.code.snapshot_sources import read_sources

    found = []
    for path, source in read_sources(snapshot, paths):
        found += [DefinedTest(path, titles.canonical(test.name), test.digest) for test in source.tests]
    return found
