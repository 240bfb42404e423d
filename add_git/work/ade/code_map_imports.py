"""Where the imports in ADE's code map differ from those in the code."""

from collections.abc import Collection, Iterator, Mapping

from add_git.code import import_graph
from add_git.code.import_graph import ImportGraph
from add_git.git.snapshot import Snapshot


def differences(snapshot: Snapshot, mapped: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    """By importer. Only files that the map lists and a reader can read are compared."""
    graph = import_graph.build(snapshot)
    found = {}
    for path, listed in sorted(mapped.items()):
        if path in graph.links and path not in graph.unreadable:
            lines = [*_unlisted(graph, path, listed, mapped), *_not_imported(graph, path, listed)]
            if lines:
                found[path] = list(dict.fromkeys(lines))
    return found


def _unlisted(graph: ImportGraph, path: str, listed: Collection[str], mapped: Collection[str]) -> Iterator[str]:
    for found in graph.links[path].imports:
        files = [file for file in graph.imported(path, found) if file in mapped and file != path]
        if files and not found.is_type_only and not any(file in listed for file in files):
            yield f"{path}:{found.line} imports {files[0]}, which the map does not say"


def _not_imported(graph: ImportGraph, path: str, listed: Collection[str]) -> Iterator[str]:
    imported = set(graph.imports_of(path))
    # The map may count the packages above a module as imported with it.
    for modules in graph.modules_for(path):
        imported.update([package for file in imported for package in modules.loaded_with(file)])
    for file in listed:
        if file in graph.tree.paths and file not in imported:
            yield f"{path} does not import {file}, though the map says so"
