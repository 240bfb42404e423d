"""graph.json: every node's frontmatter, and the edges that follow from it."""

import json
from collections.abc import Mapping

from add_git.bundle.edges import edges
from add_git.bundle.node import Node
from add_git.bundle.schema import EDGE_KEYS
from add_git.bundle.values import Values, as_map, literal

_BULKY = ("passed", "failed", "scope_digest")


def row(node: Node) -> Values:
    """A node's frontmatter, less the lists that make receipts long."""
    values = node.written
    receipt = as_map(values.get("receipt"))
    if receipt:
        # The engine drops these only as block lists: a count or a flow list stays.
        blocks = [key for key in _BULKY if any(line.rstrip() == f"  {key}:" for line in node.lines[: node.body_start])]
        values["receipt"] = {key: value for key, value in receipt.items() if key not in blocks} or []
    return as_map(literal(values))


def parse(text: str) -> dict[str, Values]:
    """The rows by path. Raises ValueError if this is not such a graph."""
    graph = json.loads(text) if text.strip() else {"edges": [], "nodes": {}}
    if not isinstance(graph, dict) or graph.keys() != {"edges", "nodes"} or not isinstance(graph["nodes"], dict):
        raise ValueError("not a bundle's graph")
    return {path.removeprefix("/"): as_map(values) for path, values in graph["nodes"].items()}


def render(rows: Mapping[str, Values]) -> str:
    found = [
        [f"/{path}", edge.key, edge.ref, f"/{edge.path}" if edge.path in rows else None]
        for path in sorted(rows, key=lambda path: path.split("/"))
        for edge in edges(path, rows[path], EDGE_KEYS)
    ]
    nodes = {f"/{path}": values for path, values in rows.items()}
    return json.dumps({"edges": found, "nodes": nodes}, indent=1, sort_keys=True) + "\n"
