"""Which test files a change reaches. A missed test is the worst fault, and a needless one is cheap."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from add_git import progress
from add_git.code import file_kinds, languages
from add_git.code.import_graph import ImportGraph
from add_git.code.snapshot_sources import read_sources
from add_git.code.uses import Group, groups_of, uses_of


class Selection(NamedTuple):
    tests: list[str]
    """The test files that reach a changed file, or are one."""
    unreached: list[str]
    """The changed files, prose apart, of which it is not known what tests they bear on."""
    unreadable: dict[str, str]
    """The changed files and the files that tests reach which cannot be read, and why."""
    every_test: list[str]

    def to_run(self, critical_tests: Collection[str] = ()) -> list[str]:
        """An unreached file adds the critical test files, or every one if there are none."""
        if not self.unreached:
            return self.tests
        return sorted({*self.tests, *(critical_tests or self.every_test)})


def select(graph: ImportGraph, changed: Collection[str]) -> Selection:
    """`changed` may hold paths that were deleted, and so both ends of a rename."""
    return Reach(graph.with_deleted(changed)).select(changed)


class Reach:
    """What the test files of one graph reach. Keep it to ask about several changes."""

    def __init__(self, graph: ImportGraph) -> None:
        self._graph = graph
        self._tests = frozenset(graph.test_files)
        self._used: dict[str, set[str]] = {}
        self._users: dict[str | Group, list[str]] = {}
        for path in progress.counted(graph.links, len(graph.links), "following imports"):
            self._add_with_data(path)
        self._tested = self.files_reached_by(self._tests)

    def select(self, changed: Collection[str]) -> Selection:
        code = [path for path in changed if not file_kinds.is_prose(path)]
        unreadable = {}
        if code:
            unreadable = self._unreadable(code)
        # A file that cannot be read may import anything, so the tests that reach it are selected for any change.
        tests = self.tests_reaching([*changed, *unreadable])
        unreached = [path for path in code if path in unreadable or not self._is_tested(path)]
        return Selection(tests, sorted(unreached), unreadable, self._graph.test_files)

    def tests_reaching(self, paths: Iterable[str]) -> list[str]:
        seen: set[str | Group] = set(paths)
        waiting = list(seen)
        while waiting:
            current = waiting.pop()
            following: list[str | Group] = [*self._users.get(current, [])]
            if isinstance(current, str):
                following += groups_of(current)
            new = set(following) - seen
            seen |= new
            waiting += new
        return sorted(test for test in self._tests if test in seen)

    def files_reached_by(self, tests: Iterable[str]) -> set[str]:
        """The tests and the files that they are known to use. Guesses are left out."""
        seen = set(tests)
        waiting = list(seen)
        while waiting:
            new = self._used.get(waiting.pop(), set()) - seen
            seen |= new
            waiting += new
        return seen

    def _add_with_data(self, source: str) -> None:
        """A file without a reader is read only once something names it."""
        waiting = [source]
        while waiting:
            path = waiting.pop()
            if path not in self._used:
                self._add(path)
                waiting += [file for file in self._used[path] if file not in self._graph.links]

    def _add(self, path: str) -> None:
        files, groups = uses_of(self._graph, path)
        if path in self._tests:
            for modules in self._graph.modules_for(path):
                files.update(modules.loaded_for_test(path))
        self._used[path] = files
        for file in files:
            self._users.setdefault(file, []).append(path)
        for group in groups:
            self._users.setdefault(group, []).append(path)

    def _is_tested(self, path: str) -> bool:
        is_deleted_test = languages.is_named_as_test(path) and path not in self._graph.links
        return (path in self._tested or is_deleted_test) and not file_kinds.is_settings(path)

    def _unreadable(self, changed: list[str]) -> dict[str, str]:
        """For the graph only a part of a file may have been parsed. A changed file is parsed whole."""
        found = {path: problem for path, problem in self._graph.unreadable.items() if path in self._tested}
        sources = read_sources(self._graph.snapshot, changed)
        for path, source in progress.counted(sources, len(changed), "reading changed files"):
            if source.problem:
                found[path] = source.problem
        return dict(sorted(found.items()))
