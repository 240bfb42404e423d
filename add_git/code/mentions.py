"""Which files call a file, and which docs mention it."""

import posixpath
import re
from collections.abc import Collection

from add_git.code import file_kinds
from add_git.code.facts import Import
from add_git.code.file_contents import contents, is_plain_file
from add_git.code.file_tree import folder_of, name_of
from add_git.code.import_graph import ImportGraph
from add_git.code.uses import named_files
from add_git.git.snapshot import Snapshot
from add_git.text import decode

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_WORD = re.compile(r"[\w./@+-]+")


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
        if not wanted.isdisjoint(named_files(graph, path, strings)):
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
