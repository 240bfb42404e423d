"""The output of `graph`: Mermaid, DOT or JSON."""

import re
from collections import defaultdict

from add_git.commands.graph import WorkGraph
from add_git.report.escaping import visible
from add_git.report.json_output import document
from add_git.work.store import DONE, Item

_MERMAID_SYNTAX = r"[^\w .,:-]|:(?! )"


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
            nodes = [f"subgraph g{number}[{mermaid_string(group)}]", *_indented(nodes), "end"]
        lines += _indented(nodes)
    lines += [f"  n{arrow.first} --> n{arrow.then}" for arrow in graph.arrows]
    lines.append("  classDef done fill:#dfd,color:#000")
    return "\n".join(lines)


def as_dot(graph: WorkGraph) -> str:
    lines = ["digraph work {", "  rankdir=LR;", "  node [shape=box];"]
    for number, (group, members) in enumerate(_by_group(graph).items()):
        nodes = [_dot_node(position, item) for position, item in members.items()]
        if group:
            nodes = [f"subgraph cluster_{number} {{", f"  label={dot_string(group)};", *_indented(nodes), "}"]
        lines += _indented(nodes)
    lines += [f"  n{arrow.first} -> n{arrow.then};" for arrow in graph.arrows]
    lines.append("}")
    return "\n".join(lines)


def _by_group(graph: WorkGraph) -> dict[str, dict[int, Item]]:
    groups: dict[str, dict[int, Item]] = defaultdict(dict)
    for position, item in enumerate(graph.items):
        groups[item.group][position] = item
    return dict(sorted(groups.items()))


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _label(item: Item) -> str:
    if item.title:
        return f"{item.id}: {item.title}"
    return item.id


def _mermaid_node(position: int, item: Item) -> str:
    node = f"n{position}[{mermaid_string(_label(item))}]"
    if item.state == DONE:
        return f"{node}:::done"
    return node


def mermaid_string(text: str) -> str:
    # Within quotes, `#35;` is a character and nothing else is syntax.
    escaped = re.sub(_MERMAID_SYNTAX, lambda found: f"#{ord(found[0])};", visible(text))
    return f'"{escaped}"'


def _dot_node(position: int, item: Item) -> str:
    attributes = f"label={dot_string(_label(item))}"
    if item.state == DONE:
        attributes += ", style=filled"
    return f"n{position} [{attributes}];"


def dot_string(text: str) -> str:
    escaped = visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
