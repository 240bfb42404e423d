"""The titles of the tests in JavaScript and TypeScript files. A title that is computed is not found."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from add_git.code import languages, titles
from add_git.code.snapshot_sources import read_sources
from add_git.git.snapshot import Snapshot


class SourceTitles(NamedTuple):
    """Each title is in its canonical spelling."""

    every: frozenset[str] = frozenset()
    todo: frozenset[str] = frozenset()


def on_demand(snapshot: Snapshot) -> Callable[[], SourceTitles]:
    """Most reports can be read without them."""
    return cache(lambda: _find(snapshot))


def _find(snapshot: Snapshot) -> SourceTitles:
    paths = [path for path in snapshot.files("") if languages.may_hold_tests(path) and not path.endswith(".py")]
    every = set()
    todo = set()
    for _, source in read_sources(snapshot, paths):
        for test in source.tests:
            title = titles.canonical(test.name)
            every.add(title)
            if test.is_todo:
                todo.add(title)
    return SourceTitles(frozenset(every), frozenset(todo))
