"""`graph --code`: the source files, and what each imports."""

from typing import NamedTuple

from add_git.code import import_graph
from add_git.code.file_tree import folder_of
from add_git.git.snapshot import Snapshot


class CodeGraph(NamedTuple):
    imports: dict[str, list[str]]
    unreadable: dict[str, str]
    """The files whose imports are not all known, and why."""

    def by_folder(self) -> dict[str, list[str]]:
        """The other folders that each folder's files import from. The root is `.`."""
        folders: dict[str, set[str]] = {}
        for path, imported in self.imports.items():
            folders.setdefault(_folder(path), set()).update(map(_folder, imported))
            for file in imported:
                folders.setdefault(_folder(file), set())
        return {folder: sorted(folders[folder] - {folder}) for folder in sorted(folders)}


def code_graph(snapshot: Snapshot) -> CodeGraph:
    graph = import_graph.build(snapshot)
    return CodeGraph(graph.imports, graph.unreadable)


def _folder(path: str) -> str:
    return folder_of(path) or "."
