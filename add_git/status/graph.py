"""`graph`: what waits for what, or what imports what, as Mermaid, DOT or JSON."""

import re
from collections import defaultdict
from typing import NamedTuple

from add_git.base.text import visible
from add_git.git.snapshot import Snapshot
from add_git.source import import_graph
from add_git.source.modules import folder_of
from add_git.stores.project import Project
from add_git.verify.reports import document
from add_git.work.store import DONE, DROPPED, Item, require_readable

_MERMAID_SYNTAX = r"[^\w .,:-]|:(?! )"


class Arrow(NamedTuple):
    """From what comes first to what waits for it, by their positions among the items."""

    first: int
    then: int


class WorkGraph(NamedTuple):
    items: list[Item]
    arrows: list[Arrow]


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


# `graph`: the work items, and what waits for what.


def graph(project: Project) -> WorkGraph:
    stores = project.stores
    require_readable(stores)
    items: list[Item] = []
    arrows = []
    for store in stores:
        shown = [item for item in store.items if item.state != DROPPED]
        arrows += _arrows(shown, first_position=len(items))
        items += shown
    return WorkGraph(items, arrows)


def as_json(graph: WorkGraph) -> str:
    items = graph.items
    nodes = [{"id": item.id, "store": item.store, "title": item.title, "state": item.state} for item in items]
    edges = [{"from": items[arrow.first].id, "to": items[arrow.then].id} for arrow in graph.arrows]
    return document(nodes=nodes, edges=edges)


def as_mermaid(graph: WorkGraph) -> str:
    lines = ["flowchart LR"]
    for number, (group, members) in enumerate(_by_group(graph).items()):
        nodes = [_mermaid_node(position, item) for position, item in members.items()]
        if group:
            nodes = [f"subgraph g{number}[{_mermaid_string(group)}]", *_indented(nodes), "end"]
        lines += _indented(nodes)
    lines += [f"  n{arrow.first} --> n{arrow.then}" for arrow in graph.arrows]
    lines.append("  classDef done fill:#dfd,color:#000")
    return "\n".join(lines)


def as_dot(graph: WorkGraph) -> str:
    lines = ["digraph work {", "  rankdir=LR;", "  node [shape=box];"]
    for number, (group, members) in enumerate(_by_group(graph).items()):
        nodes = [_dot_node(position, item) for position, item in members.items()]
        if group:
            nodes = [f"subgraph cluster_{number} {{", f"  label={_dot_string(group)};", *_indented(nodes), "}"]
        lines += _indented(nodes)
    lines += [f"  n{arrow.first} -> n{arrow.then};" for arrow in graph.arrows]
    lines.append("}")
    return "\n".join(lines)


def _arrows(items: list[Item], first_position: int) -> list[Arrow]:
    positions = {item.id: position for position, item in enumerate(items, first_position)}
    arrows = []
    for position, item in enumerate(items, first_position):
        arrows += [Arrow(positions[name], position) for name in item.after if name in positions]
    return arrows


def _by_group(graph: WorkGraph) -> dict[str, dict[int, Item]]:
    groups: dict[str, dict[int, Item]] = defaultdict(dict)
    for position, item in enumerate(graph.items):
        groups[item.group][position] = item
    return dict(sorted(groups.items()))


def _mermaid_node(position: int, item: Item) -> str:
    node = f"n{position}[{_mermaid_string(_label(item))}]"
    if item.state == DONE:
        return f"{node}:::done"
    return node


def _label(item: Item) -> str:
    if item.title:
        return f"{item.id}: {item.title}"
    return item.id


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _dot_node(position: int, item: Item) -> str:
    attributes = f"label={_dot_string(_label(item))}"
    if item.state == DONE:
        attributes += ", style=filled"
    return f"n{position} [{attributes}];"


# `graph --code`: the source files, and what each imports. JSON is by file, and Mermaid and DOT are by folder.


def code_graph(snapshot: Snapshot) -> CodeGraph:
    graph = import_graph.build(snapshot)
    return CodeGraph(graph.imports, graph.unreadable)


def code_as_json(graph: CodeGraph) -> str:
    files = {path: {"imports": imported} for path, imported in graph.imports.items()}
    return document(files=files, unreadable=graph.unreadable)


def code_as_mermaid(graph: CodeGraph) -> str:
    folders = graph.by_folder()
    lines = ["flowchart LR"]
    lines += [f"  n{number}[{_mermaid_string(folder)}]" for number, folder in enumerate(folders)]
    lines += [f"  n{importer} --> n{imported}" for importer, imported in _folder_arrows(folders)]
    return "\n".join(lines)


def code_as_dot(graph: CodeGraph) -> str:
    folders = graph.by_folder()
    lines = ["digraph code {", "  rankdir=LR;", "  node [shape=box];"]
    lines += [f"  n{number} [label={_dot_string(folder)}];" for number, folder in enumerate(folders)]
    lines += [f"  n{importer} -> n{imported};" for importer, imported in _folder_arrows(folders)]
    lines.append("}")
    return "\n".join(lines)


def warnings(graph: CodeGraph) -> list[str]:
    return [f"add-git: {path} {why}, so it may import more" for path, why in graph.unreadable.items()]


def _folder(path: str) -> str:
    return folder_of(path) or "."


def _folder_arrows(folders: dict[str, list[str]]) -> list[tuple[int, int]]:
    numbers = {folder: number for number, folder in enumerate(folders)}
    return [(numbers[folder], numbers[other]) for folder, imported in folders.items() for other in imported]


# Text that stays text in Mermaid and in DOT.


def _mermaid_string(text: str) -> str:
    # Within quotes, `#35;` is a character and nothing else is syntax.
    escaped = re.sub(_MERMAID_SYNTAX, lambda found: f"#{ord(found[0])};", visible(text))
    return f'"{escaped}"'


def _dot_string(text: str) -> str:
    escaped = visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
