"""graph.json: every node's frontmatter, and the edges that follow from it."""

import json
import re
from collections.abc import Mapping
from json.encoder import encode_basestring_ascii as _quoted
from typing import Any

from add_git.bundle.node import Node
from add_git.bundle.refs import edges
from add_git.bundle.schema import EDGE_KEYS
from add_git.bundle.values import Value, Values, as_map, literal

_BULKY = ("passed", "failed", "scope_digest")


def row(node: Node) -> Values:
    """A node's frontmatter, less the lists that make receipts long."""
    values = dict(node.written)
    receipt = as_map(values.get("receipt"))
    if receipt:
        # The engine drops these only as block lists: a count or a flow list stays.
        blocks = [key for key in _BULKY if re.search(rf"\n  {key}:[ \t]*\n", node.plain)]
        values["receipt"] = {key: value for key, value in receipt.items() if key not in blocks} or []
    return as_map(literal(values))


def parse(text: str) -> dict[str, Values]:
    """The rows by path. Raises ValueError if this is not such a graph."""
    graph = json.loads(text) if text.strip() else {"edges": [], "nodes": {}}
    if not isinstance(graph, dict) or graph.keys() != {"edges", "nodes"} or not isinstance(graph["nodes"], dict):
        raise ValueError("not a bundle's graph")
    return {path.removeprefix("/"): as_map(values) for path, values in graph["nodes"].items()}


def facts(node: Node) -> list[Any] | None:
    return None if node.problem else _piece(node.path, row(node))


def _piece(path: str, values: Values) -> list[Any]:
    """A node's entry as the file has it, and its edges."""
    found = [[edge.key, edge.ref, edge.path] for edge in edges(path, values, EDGE_KEYS)]
    return [f"  {_quoted(f'/{path}')}: {_written(values, '  ')}", found]


def _written(value: Value | None, margin: str) -> str:
    """As `json.dumps` with sorted keys and an indent of 1, which would take several times as long."""
    if isinstance(value, str):
        return _quoted(value)
    inner = f"{margin} "
    if isinstance(value, dict) and value:
        rows = [f"{inner}{_quoted(key)}: {_written(value[key], inner)}" for key in sorted(value)]
        return "{\n" + ",\n".join(rows) + f"\n{margin}}}"
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join([inner + _written(item, inner) for item in value]) + f"\n{margin}]"
    return json.dumps(value)


def render(rows: Mapping[str, Values]) -> str:
    return joined({path: _piece(path, values) for path, values in rows.items()})


def joined(pieces: Mapping[str, Any]) -> str:
    """From the `facts` of each node, by path."""
    found: list[Any] = [
        [f"/{path}", key, ref, f"/{target}" if target in pieces else None]
        for path in sorted(pieces, key=lambda path: path.split("/"))
        for key, ref, target in pieces[path][1]
    ]
    nodes = "{\n" + ",\n".join([pieces[path][0] for path in sorted(pieces)]) + "\n }" if pieces else "{}"
    return f'{{\n "edges": {_written(found, " ")},\n "nodes": {nodes}\n}}\n'
