"""All that a file may use when it runs: what it imports, what is loaded with it, and what its strings name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from add_git.code import file_kinds, languages, strings
from add_git.code.facts import Links
from add_git.code.file_tree import folder_of, folders_above, follow, name_of
from add_git.code.import_graph import ImportGraph
from add_git.git.snapshot import SYMLINK
from add_git.text import decode

_NAMED = "named"
_DATA_BELOW = "data below"
_ALL_BELOW = "all below"


class Group(NamedTuple):
    """Files of which any may be meant. One link to a group costs less than a link to each of its files."""

    kind: str
    place: str


class Uses(NamedTuple):
    files: set[str]
    groups: set[Group]
    """These are guesses. They select more tests, and never show that a file is tested."""


def groups_of(path: str) -> Iterator[Group]:
    """The groups that a file belongs to."""
    name = name_of(path)
    yield Group(_NAMED, name)
    is_data = languages.language_of(path) is None
    for folder in folders_above(path):
        yield Group(_ALL_BELOW, folder)
        if is_data:
            yield Group(_DATA_BELOW, folder)
    # An import leaves out the ending, and the name of an index file.
    stem = name.partition(".")[0]
    if stem == "index":
        stem = name_of(folder_of(path))
    yield Group(_NAMED, f"{stem}.*")


def uses_of(graph: ImportGraph, path: str) -> Uses:
    links = graph.links.get(path) or _links_without_reader(graph, path)
    files = {*graph.imports_of(path), *named_files(graph, path, links.strings), *_link_target(graph, path)}
    if languages.language_of(path):
        files.update(file for modules in graph.modules_for(path) for file in modules.loaded_with(path))
    groups = {*_groups_of_strings(graph, path, links), *_groups_of_unresolved(graph, path, links)}
    if links.has_computed_import:
        groups.update(Group(_ALL_BELOW, folder) for folder in _folders_to_import_from(graph, path, links))
    return Uses(files, groups)


def named_files(graph: ImportGraph, path: str, names: Iterable[str]) -> Iterator[str]:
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
    return Links(strings=strings.words(graph.tree.text(path)))


def _link_target(graph: ImportGraph, path: str) -> list[str]:
    entry = graph.snapshot.entry(path)
    if entry is None or entry.mode != SYMLINK:
        return []
    return graph.tree.existing([follow(folder_of(path), decode(graph.snapshot.read(path) or b""))])
