"""Compiling the nodes of a snapshot, and comparing the result with the compiled files that it has."""

from collections.abc import Mapping, Sequence
from typing import Any

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.compile import compiled_files, graph
from add_git.compile.compiled_files import Compiled
from add_git.errors import Refusal
from add_git.load.bundle import Bundle
from add_git.load.cache import Summary, summaries


def held(bundle: Bundle) -> dict[str, str]:
    """The compiled files that the snapshot has."""
    return {name: text for name in layout.COMPILED if (text := bundle.text(name)) is not None}


def _rows(node: Node) -> Any:
    """A file with no frontmatter at all has no row. One whose row cannot be known has its place and fault instead."""
    return (
        f"{node.problem.line}: {node.problem.message}"
        if node.problem and node.body_start
        else compiled_files.facts(node)
    )


def _pieces(node: Node) -> Any:
    return _rows(node) if node.problem else graph.facts(node)


def recompile(bundle: Bundle, current: Mapping[str, str], more: Sequence[Node] = ()) -> Compiled:
    """`more` are nodes that the snapshot lacks."""

    def read(summary: Summary) -> dict[str, Any]:
        found = summaries(bundle, summary) | {node.path: facts for node in more if (facts := summary.of(node))}
        if places := [f"{bundle.full(path)}:{facts}" for path, facts in found.items() if isinstance(facts, str)]:
            raise Refusal(
                "a node cannot be read, so nothing was compiled", "mend it, then add-git sync", *sorted(places)
            )
        return found

    rows = read(Summary("rows", _rows)) if current.keys() - {layout.GRAPH} else {}
    pieces = read(Summary("graph", _pieces, with_records=True)) if layout.GRAPH in current else None
    return compiled_files.compile_files(rows, None if pieces is None else graph.joined(pieces), current)
