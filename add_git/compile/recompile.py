"""Compiling the nodes of a snapshot, and comparing the result with the compiled files that it has."""

from collections.abc import Mapping, Sequence
from typing import Any

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.compile import compiled_files, graph_json
from add_git.compile.compiled_files import Compiled
from add_git.errors import Refusal
from add_git.load.bundle import Bundle
from add_git.load.cache import Summary, summaries


def held(bundle: Bundle) -> dict[str, str]:
    """The compiled files that the snapshot has."""
    texts = {}
    for name in layout.COMPILED:
        text = bundle.text(name)
        if text is not None:
            texts[name] = text
    return texts


def recompile(bundle: Bundle, current: Mapping[str, str], more: Sequence[Node] = ()) -> Compiled:
    """`more` are nodes that the snapshot lacks."""
    rows = {}
    if current.keys() - {layout.GRAPH}:
        rows = _read(bundle, Summary("rows", _row_facts), more)
    new_graph = None
    if layout.GRAPH in current:
        pieces = _read(bundle, Summary("graph", _graph_facts, with_records=True), more)
        new_graph = graph_json.joined(pieces)
    return compiled_files.compile_files(rows, new_graph, current)


def _read(bundle: Bundle, summary: Summary, more: Sequence[Node]) -> dict[str, Any]:
    found = summaries(bundle, summary)
    for node in more:
        facts = summary.of(node)
        if facts:
            found[node.path] = facts
    problems = [f"{bundle.full(path)}:{facts}" for path, facts in found.items() if isinstance(facts, str)]
    if problems:
        message = "a node cannot be read, so nothing was compiled"
        raise Refusal(message, "correct it, then add-git sync", *sorted(problems))
    return found


def _row_facts(node: Node) -> Any:
    return _problem(node) or compiled_files.facts(node)


def _graph_facts(node: Node) -> Any:
    return _problem(node) or graph_json.facts(node)


def _problem(node: Node) -> str | None:
    """The text that is cached in place of an unreadable node's facts. A file with no frontmatter is only left out."""
    if node.problem and node.body_start:
        return f"{node.problem.line}: {node.problem.message}"
    return None
