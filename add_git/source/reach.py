"""Which test files a change reaches. A missed test is the worst fault, and a needless one is cheap."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from add_git.base import progress
from add_git.base.text import decode
from add_git.git.snapshot import SYMLINK, Snapshot
from add_git.source import file_kinds, languages, reader
from add_git.source.import_graph import ImportGraph
from add_git.source.languages import read_sources
from add_git.source.modules import contents, folder_of, folders_above, follow, is_plain_file, name_of
from add_git.source.reader import Import, Links

_NAMED = "named"
_DATA_BELOW = "data below"
_ALL_BELOW = "all below"


class Group(NamedTuple):
    """Files of which any may be meant. One link to a group costs less than a link to each of its files."""

    kind: str
    place: str


_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_WORD = re.compile(r"[\w./@+-]+")


class _Uses(NamedTuple):
    files: set[str]
    groups: set[Group]
    """These are guesses. They select more tests, and never show that a file is tested."""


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
                following += _groups_of(current)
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
        files, groups = _uses_of(self._graph, path)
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
        sources = read_sources(self._graph.snapshot, filter(languages.is_in_graph, changed))
        for path, source in progress.counted(sources, len(changed), "reading changed files"):
            if source.problem:
                found[path] = source.problem
        return dict(sorted(found.items()))


# All that a file may use when it runs: what it imports, what is loaded with it, and what its strings name.


def _groups_of(path: str) -> Iterator[Group]:
    """The groups that a file belongs to."""
    name = name_of(path)
    yield Group(_NAMED, name)
    is_data = not languages.is_in_graph(path)
    for folder in folders_above(path):
        yield Group(_ALL_BELOW, folder)
        if is_data:
            yield Group(_DATA_BELOW, folder)
    # An import leaves out the ending, and the name of an index file.
    stem = name.partition(".")[0]
    if stem == "index":
        stem = name_of(folder_of(path))
    yield Group(_NAMED, f"{stem}.*")


def _uses_of(graph: ImportGraph, path: str) -> _Uses:
    links = graph.links.get(path) or _links_without_reader(graph, path)
    files = {*graph.imports_of(path), *_named_files(graph, path, links.strings), *_link_target(graph, path)}
    if languages.is_in_graph(path):
        files.update(file for modules in graph.modules_for(path) for file in modules.loaded_with(path))
    groups = {*_groups_of_strings(graph, path, links), *_groups_of_unresolved(graph, path, links)}
    if links.has_computed_import:
        groups.update(Group(_ALL_BELOW, folder) for folder in _folders_to_import_from(graph, path, links))
    return _Uses(files, groups)


def _named_files(graph: ImportGraph, path: str, names: Iterable[str]) -> Iterator[str]:
    """The files that these strings of a file name, by path or as modules."""
    resolvers = graph.modules_for(path)
    for string in names:
        namesakes = graph.tree.named(name_of(string))
        # A path is often put together from parts, so a name that only one file has is enough.
        if len(namesakes) == 1:
            yield namesakes[0]
        elif namesakes:
            yield from graph.tree.existing(_places(path, string))
        for modules in resolvers:
            yield from modules.named_by(path, string)


def _places(path: str, string: str) -> list[str]:
    """Where a relative path may lead, from any folder above the file."""
    return [follow(folder, string.lstrip("/")) for folder in folders_above(path)]


def _folders(graph: ImportGraph, path: str, string: str) -> list[str]:
    places = _places(path, string)
    # The fixed part of a computed path may end within a name, as in `cases/test-{number}`.
    if "/" in string and name_of(string) and not graph.tree.named(name_of(string)):
        places += _places(path, folder_of(string))
    return [place for place in places if place and place in graph.tree.folders]


def _groups_of_strings(graph: ImportGraph, path: str, links: Links) -> Iterator[Group]:
    for string in links.strings:
        is_exact = "/" in string and string in graph.tree.paths
        if graph.tree.named(name_of(string)) and not is_exact:
            yield Group(_NAMED, name_of(string))
        if "/" in string or string in graph.tree.folder_names:
            yield from (Group(_DATA_BELOW, folder) for folder in _folders(graph, path, string))


def _groups_of_unresolved(graph: ImportGraph, path: str, links: Links) -> Iterator[Group]:
    """Such an import may go through an alias that is set in code, or to a file that a package builds."""
    for found in links.imports:
        if graph.imported(path, found):
            continue
        if "/" in found.module:
            yield Group(_NAMED, f"{name_of(found.module).partition('.')[0]}.*")
        for modules in graph.modules_for(path):
            yield from (Group(_ALL_BELOW, folder) for folder in modules.folders_named_by(path, found.module))


def _folders_to_import_from(graph: ImportGraph, path: str, links: Links) -> Iterator[str]:
    """A computed name may lead below the file's own folder, or below any folder or package that the file names."""
    yield folder_of(path)
    for string in links.strings:
        yield from _folders(graph, path, string)
        for modules in graph.modules_for(path):
            yield from modules.folders_named_by(path, string)
    yield from (folder_of(file) for file in graph.imports_of(path) if name_of(file).startswith("__init__."))


def _links_without_reader(graph: ImportGraph, path: str) -> Links:
    """A shell script, a template or a data file can name further files, so its words are taken for strings."""
    if file_kinds.is_prose(path) or file_kinds.is_settings(path):
        return Links()
    return Links(strings=reader.words(graph.tree.text(path)))


def _link_target(graph: ImportGraph, path: str) -> list[str]:
    entry = graph.snapshot.entry(path)
    if entry is None or entry.mode != SYMLINK:
        return []
    return graph.tree.existing([follow(folder_of(path), decode(graph.snapshot.read(path) or b""))])


# Which files call a file, and which docs mention it.


def callers(graph: ImportGraph, paths: Collection[str]) -> list[str]:
    """The other files that import or name one of these, or that import one of its names through a re-export."""
    graph = graph.with_deleted(paths)
    wanted = set(paths)
    importers: dict[str, list[tuple[str, Import]]] = {}
    found = set()
    for path, links in graph.links.items():
        for statement in links.imports:
            for file in graph.imported(path, statement):
                importers.setdefault(file, []).append((path, statement))
        # A single word is too often the name of a module by chance.
        strings = [string for string in links.strings if not string.isidentifier()]
        if not wanted.isdisjoint(_named_files(graph, path, strings)):
            found.add(path)

    waiting = [pair for path in wanted for pair in importers.get(path, [])]
    seen = set(waiting)
    while waiting:
        path, statement = waiting.pop()
        found.add(path)
        further = {pair for pair in importers.get(path, []) if _passes_on(path, statement, pair[1])} - seen
        seen |= further
        waiting += further
    return sorted(found - wanted)


def _passes_on(path: str, own: Import, outer: Import) -> bool:
    """Whether what a file takes with its own import may be what another file imports from it."""
    is_index = name_of(path).startswith(("__init__.", "index."))
    if is_index and (own.is_star or not outer.names):
        return True
    return bool(set(own.names) & set(outer.names) - {"default"})


def docs(snapshot: Snapshot, paths: Collection[str], left_out: Collection[str] = ()) -> list[str]:
    """The prose files that hold one of the paths, written from the root or from their own folder.

    Files at or below a path in `left_out` are not read.
    """
    skipped = tuple(f"{path}/" for path in left_out)
    files = [path for path in snapshot.files("") if not f"{path}/".startswith(skipped)]
    prose = [path for path in files if file_kinds.is_prose(path) and not path.endswith(_IMAGES)]
    prose = [path for path in prose if is_plain_file(snapshot, path)]
    wanted = set(paths)
    names = {name_of(path) for path in paths}
    unusual = [path for path in paths if not _WORD.fullmatch(path)]
    found = []
    for doc, data in zip(prose, contents(snapshot, prose), strict=True):
        text = decode(data)
        if wanted & _paths_in(doc, text, names) - {doc} or any(path in text for path in unusual):
            found.append(doc)
    return sorted(found)


def holds_path(text: str, path: str) -> bool:
    """Whether the text holds the path, written from the root, and not only as a part of another."""
    if not _WORD.fullmatch(path):
        return path in text
    return path in _paths_in("", text, {name_of(path)})


def _paths_in(doc: str, text: str, names: set[str]) -> set[str]:
    """The paths that a doc's words may mean, of those words that end in one of the names."""
    paths = set()
    for word in set(_WORD.findall(text)):
        path = word.rstrip(".")
        if name_of(path) in names:
            paths.add(posixpath.normpath(path).lstrip("/"))
            paths.add(posixpath.normpath(posixpath.join(folder_of(doc), path)))
    return paths
