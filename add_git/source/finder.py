"""Finding tests in a snapshot's source by their names. Files are parsed, never run."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from add_git.base.text import encode
from add_git.git.snapshot import Snapshot
from add_git.source import file_kinds, import_graph, languages, test_ids
from add_git.source.import_graph import ImportGraph
from add_git.source.languages import read_source, read_sources
from add_git.source.modules import contents, folder_of, folders_above, is_plain_file, join, name_of
from add_git.source.reader import Asserts, Source, Test
from add_git.source.rust import RustSource
from add_git.source.test_ids import Reported

# What may stand between a test's own name and its file, class or group.
_BEFORE_OWN_NAME = re.compile(r"::| > |_>_")
_CASE = re.compile(r"[\[(].*")
_WORD = re.compile(r"[^\W\d_]+")


class FoundTest(NamedTuple):
    path: str
    test: Test

    @property
    def id(self) -> str:
        """As a check could name it."""
        language = languages.language_of(self.path)
        assert language
        return language.reader.test_id(self.path, self.test)


class SourceTitles(NamedTuple):
    """The titles of JavaScript and TypeScript tests, in canonical spelling. A title that is computed is not found."""

    every: frozenset[str] = frozenset()
    todo: frozenset[str] = frozenset()


def test_side(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """Those of the paths that a runner would collect, or that lie among the tests and that only tests load."""
    sides = _Sides(snapshot)
    return set(filter(sides.is_for_tests, paths))


def may_hold_tests(path: str) -> bool:
    """By its name, in any language."""
    if languages.is_in_graph(path):
        return languages.may_hold_tests(path)
    return file_kinds.is_test_file(path) or file_kinds.is_named_as_any_test(path)


def may_hold_any_tests(path: str) -> bool:
    return may_hold_tests(path) or languages.may_have_inline_tests(path)


def own_name(name: str) -> str:
    last = _BEFORE_OWN_NAME.split(name)[-1]
    return _CASE.sub("", last) or last


class TestFinder:
    """It parses only the files that have the words of a name, and each at most once."""

    def __init__(self, snapshot: Snapshot, paths: Iterable[str] | None = None) -> None:
        """`paths` are the files to look in. By default they are all that are named like tests."""
        self._snapshot = snapshot
        self._paths = paths
        self._with_word: dict[str, set[str]] = {}
        self._sources: dict[str, Source | None] = {}
        self._by_id: dict[tuple[str, ...], Reported] = {}

    @classmethod
    def with_inline_tests(cls, snapshot: Snapshot) -> "TestFinder":
        """It also looks in the source files that may hold their own tests."""
        return cls(snapshot, filter(may_hold_any_tests, snapshot.files("")))

    def tests(self, name: str) -> list[FoundTest]:
        """The tests that a name may mean. The name of a file means all of its tests."""
        if file_kinds.is_source_file(name):
            return self.tests_in(self._files_called(name))
        # A name with underscores may be in one file by chance, and be the title of a test in another.
        return self._matching(name, self._files_with_name(name)) or self._matching(name, self._files_with_words(name))

    def function_ids(self, name: str) -> list[str]:
        """The ids of the functions that a name may mean. pytest can be told to take any function for a test."""
        ids = []
        for path in self.files_mentioning(name):
            source = self.source(path)
            if source:
                ids += ["::".join([path, *each.parents, each.name]) for each in source.functions if not each.is_nested]
        return Reported(dict.fromkeys(ids, True)).matching(name)

    @property
    def paths(self) -> list[str]:
        return list(self._data)

    @cached_property
    def every_test(self) -> list[FoundTest]:
        return self.tests_in(self._data)

    def may_hide(self, found: FoundTest) -> bool:
        """Whether the test's file has its name, and cannot be read well enough to say that it lacks the test."""
        source = self.source(found.path)
        return bool(source and source.problem and found.path in self._files_with(found.test.name))

    def files(self, name: str) -> list[str]:
        """The files that hold the test or, where no reader finds it, those that may."""
        if file_kinds.is_source_file(name):
            return self._files_called(name)
        return sorted({each.path for each in self.tests(name)}) or self.files_mentioning(name)

    def tests_in(self, paths: Iterable[str]) -> list[FoundTest]:
        found = []
        for path in paths:
            source = self.source(path)
            if source:
                found += [FoundTest(path, test) for test in source.tests]
        return found

    def files_mentioning(self, name: str) -> list[str]:
        return self._files_with_name(name) or self._files_with_words(name)

    def asserts(self, found: FoundTest) -> Asserts:
        if found.test.asserts == Asserts.SOMETHING:
            return Asserts.SOMETHING
        helpers = [source for _, source in read_sources(self._snapshot, self._support_files(found.path))]
        return _asserts_with_helpers(found.test, helpers)

    def _support_files(self, test_file: str) -> set[str]:
        """Where imports are not read, the helper may be in any file of the language that is there for tests."""
        if languages.is_in_graph(test_file):
            return _imported_support_files(self._graph, test_file)
        suffix = posixpath.splitext(test_file)[1]
        paths = [path for path in self._snapshot.files("") if path.endswith(suffix) and path != test_file]
        # A Go test must pass `t` to a helper, which its own reader sees.
        paths = [path for path in paths if file_kinds.is_test_support(path) and not path.endswith("_test.go")]
        return test_side(self._snapshot, paths)

    @cached_property
    def _graph(self) -> import_graph.ImportGraph:
        return import_graph.build(self._snapshot)

    def _matching(self, name: str, paths: list[str]) -> list[FoundTest]:
        key = tuple(paths)
        if key not in self._by_id:
            self._by_id[key] = Reported({each.id: True for each in self.tests_in(paths)})
        ids = self._by_id[key].matching(name) or self._by_id[key].matching(_CASE.sub("", name))
        if not ids:
            return []
        return [each for each in self.tests_in(paths) if each.id in ids]

    def _files_with_name(self, name: str) -> list[str]:
        return sorted(self._files_with(own_name(name)))

    def _files_with_words(self, name: str) -> list[str]:
        """A check may put a class or a group before the title, and write its spaces as underscores."""
        own = own_name(name)
        paths = set(self._data)
        for word in _WORD.findall(own.rpartition(".")[2] or own):
            paths &= self._files_with(word)
        return sorted(paths)

    def _files_called(self, name: str) -> list[str]:
        return [path for path in self._data if f"/{path}".endswith(f"/{name}")]

    def _files_with(self, word: str) -> set[str]:
        if word not in self._with_word:
            wanted = encode(word)
            self._with_word[word] = {path for path, data in self._data.items() if wanted in data}
        return self._with_word[word]

    def source(self, path: str) -> Source | None:
        if path not in self._sources and path in self._data:
            self._sources[path] = languages.read(path, self._data[path])
        return self._sources.get(path)

    @cached_property
    def _data(self) -> dict[str, bytes]:
        snapshot = self._snapshot
        if self._paths is None:
            wanted = sorted(filter(may_hold_tests, snapshot.files("")))
        else:
            wanted = sorted(set(self._paths))
            snapshot.prepare_to_probe(wanted)
        paths = [path for path in wanted if is_plain_file(snapshot, path)]
        return dict(zip(paths, contents(snapshot, paths), strict=True))


class Locator:
    """From a check's name to the node ids that pytest accepts, among the Python files of one folder."""

    def __init__(self, snapshot: Snapshot, folder: str) -> None:
        self._snapshot = snapshot
        self._folder = folder

    def node_ids(self, test: str, reported: Sequence[str]) -> list[str]:
        """The ids are relative to the repository's root. `reported` are the ids that a run gave the check."""
        bare_test = _without_parameters(test)
        parameters = test.removeprefix(bare_test)

        file = bare_test.partition("::")[0]
        path = posixpath.join(self._folder, file)
        if file.endswith(".py") and self._snapshot.blob(path):
            return [path + test.removeprefix(file)]

        found: set[str] = set()
        for name in reported or [test]:
            found.update(self._finder.function_ids(_without_parameters(name)))
        return sorted(node_id + parameters for node_id in found)

    @cached_property
    def _finder(self) -> TestFinder:
        paths = [path for path in self._snapshot.files(self._folder) if path.endswith(".py")]
        return TestFinder(self._snapshot, filter(may_hold_tests, paths))


class _Sides:
    """Tells the tests' files from the product's. Imports are read only where a path leaves that open."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def is_for_tests(self, path: str) -> bool:
        if path.endswith(".rs"):
            return self._is_rust_for_tests(path)
        if self._is_collected(path):
            return True
        if not file_kinds.lies_among_tests(path):
            return False
        if path.endswith(".go"):
            return not self._is_go_package_of_product(folder_of(path))
        return path not in self._loaded_by_product

    def _is_rust_for_tests(self, path: str) -> bool:
        """A module is built for tests alone if its `mod` line is, or if the file with that line is."""
        folder, name = posixpath.split(path.removesuffix(".rs").removesuffix("/mod"))
        parents = [f"{folder}.rs", *(join(folder, file) for file in ("mod.rs", "lib.rs", "main.rs"))]
        for parent, source in read_sources(self._snapshot, parents):
            assert isinstance(source, RustSource)
            is_for_tests = source.is_module_for_tests(name)
            if is_for_tests is not None and name not in ("lib", "main"):
                return is_for_tests or self._is_rust_for_tests(parent)
        return file_kinds.lies_among_tests(path)

    def _is_go_package_of_product(self, folder: str, seen: Collection[str] = ()) -> bool:
        """An import path ends with the package's folder, from that of `go.mod`."""
        if not file_kinds.lies_among_tests(join(folder, "")):
            return True
        module = next((above for above in folders_above(folder) if self._snapshot.entry(join(above, "go.mod"))), "")
        ending = encode(f'/{folder.removeprefix(join(module, ""))}"')
        importers = {folder_of(path) for path, data in self._go_code.items() if ending in data} - {folder, *seen}
        return any(self._is_go_package_of_product(importer, {folder, *seen}) for importer in importers)

    @cached_property
    def _go_code(self) -> dict[str, bytes]:
        paths = [path for path in self._snapshot.files("") if path.endswith(".go") and not self._is_collected(path)]
        return {path: source.data for path, source in read_sources(self._snapshot, paths)}

    def _is_collected(self, path: str) -> bool:
        if languages.is_named_as_test(path) or name_of(path) == "conftest.py":
            return True
        if not languages.is_in_graph(path):
            return file_kinds.is_collected_by_name(path)
        if any(modules.is_configured_test(path) for modules in self._without_imports.modules_for(path)):
            return True
        source = languages.may_hold_tests(path) and read_source(self._snapshot, path)
        if not source:
            return False
        # Only unittest collects a file such as `testimony.py`, and only for its test cases.
        if path.endswith(".py") and not file_kinds.is_test_file(name_of(path)):
            return b"TestCase" in source.data
        return source.links.has_test_words

    @cached_property
    def _without_imports(self) -> ImportGraph:
        return ImportGraph(self._snapshot, {})

    @cached_property
    def _loaded_by_product(self) -> set[str]:
        graph = import_graph.build(self._snapshot)
        waiting = [path for path in graph.links if not file_kinds.lies_among_tests(path)]
        # A runner's settings load the files that set the tests up.
        waiting = [path for path in waiting if not file_kinds.is_runner_settings(path)]
        loaded = set()
        while waiting:
            path = waiting.pop()
            if path not in loaded and not self._is_collected(path):
                loaded.add(path)
                waiting += graph.imports_of(path)
                waiting += [file for modules in graph.modules_for(path) for file in modules.loaded_with(path)]
        return loaded


def titles_on_demand(snapshot: Snapshot) -> Callable[[], SourceTitles]:
    """Most reports can be read without them."""
    return cache(lambda: _source_titles(snapshot))


def _asserts_with_helpers(test: Test, sources: Sequence[Source]) -> Asserts:
    """What a test asserts, with the helpers that it calls in other files.

    Helpers are found by name. An `assert` or a `raise` in the code under test is no assertion of the test.
    """
    strongest = test.asserts
    asked: set[str] = set()
    calls = set(test.outside_calls)
    while calls:
        asked |= calls
        answers = [source.assertions(None, calls) for source in sources]
        strongest = max([strongest, *(found for found, _ in answers)])
        calls = {name for _, outside_calls in answers for name in outside_calls} - asked
    return strongest


def _imported_support_files(graph: ImportGraph, test_file: str) -> set[str]:
    waiting = graph.imports_of(test_file)
    for modules in graph.modules_for(test_file):
        waiting += modules.loaded_for_test(test_file)
    found = set()
    while waiting:
        path = waiting.pop()
        if path not in found and file_kinds.is_test_support(path):
            found.add(path)
            waiting += graph.imports_of(path)
    return found


def _without_parameters(test: str) -> str:
    return test.partition("[")[0]


def _source_titles(snapshot: Snapshot) -> SourceTitles:
    paths = [path for path in snapshot.files("") if languages.may_hold_tests(path) and not path.endswith(".py")]
    every = set()
    todo = set()
    for _, source in read_sources(snapshot, paths):
        for test in source.tests:
            title = test_ids.canonical(test.name)
            every.add(title)
            if test.is_todo:
                todo.add(title)
    return SourceTitles(frozenset(every), frozenset(todo))
