"""Compiling a bundle's three files from its nodes, and comparing them with those that it has."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from add_git.base.errors import Refusal
from add_git.base.text import plain, styled_like
from add_git.bundle import layout
from add_git.bundle.layout import GRAPH, INDEX, LOG
from add_git.bundle.node import Node
from add_git.merge import graph_json, index, log
from add_git.work.bundle import Bundle
from add_git.work.cache import Summary, summaries


class Compiled(NamedTuple):
    behind: dict[str, str]
    """The new text of each file that differs."""
    unmarked: list[str]
    """Files left alone, because they have a body that is not declared compiled."""
    moved: list[str]
    """Hand-written lines that went to the notes."""


def compiled_texts(bundle: Bundle) -> dict[str, str]:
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
    return compile_files(rows, new_graph, current)


def compile_files(nodes: Mapping[str, Any], graph: str | None, current: Mapping[str, str]) -> Compiled:
    """Recompile the files in `current`. `nodes` has the `facts` of each node, by path, and `graph` is the new graph."""
    texts, moved = _index_and_log(nodes, current)
    if graph is not None:
        texts[GRAPH] = graph
    behind = {}
    for name, text in texts.items():
        if text != plain(current[name]):
            behind[name] = styled_like(current[name], text)
    unmarked = [name for name in current if name not in texts]
    return Compiled(behind, unmarked, moved)


def facts(node: Node) -> list[Any] | None:
    """What index.md and log.md need of a node."""
    if node.problem:
        return None
    row = index.facts(node)
    days = log.facts(node)
    if not row and not days:
        return None
    return [row, days]


def _index_and_log(nodes: Mapping[str, Any], current: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The new texts by name, and the hand-written lines that went to the notes."""
    texts = {}
    moved = []
    log_parts = None
    if LOG in current:
        log_parts = log.authored(plain(current[LOG]))
    if log_parts:
        moved += log_parts.strays

    new_index = _rebuilt_index(nodes, current)
    if new_index:
        moved += new_index.parts.strays
        if log_parts:
            # In index.md the engine would erase these lines, so they go to the log.
            new_index.parts.strays.clear()
        texts[INDEX] = index.render(new_index)

    if log_parts:
        days = [days for _, days in nodes.values() if days]
        texts[LOG] = log.joined(log_parts._replace(strays=moved), days)
    return texts, moved


def _rebuilt_index(nodes: Mapping[str, Any], current: Mapping[str, str]) -> index.Index | None:
    if INDEX not in current:
        return None
    rows = {path: row for path, (row, _) in nodes.items() if row}
    return index.rebuilt(plain(current[INDEX]), rows)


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
    return _problem(node) or facts(node)


def _graph_facts(node: Node) -> Any:
    return _problem(node) or graph_json.facts(node)


def _problem(node: Node) -> str | None:
    """The text that is cached in place of an unreadable node's facts. A file with no frontmatter is only left out."""
    if node.problem and node.body_start:
        return f"{node.problem.line}: {node.problem.message}"
    return None
