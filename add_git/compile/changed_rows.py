"""Whether the compiled files show a change to a few nodes. The other nodes are not read."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from add_git.bundle import layout
from add_git.compile import compiled_files, graph_json, log
from add_git.compile.recompile import held
from add_git.load.bundle import Bundle
from add_git.text import plain


def behind(base: Bundle, tip: Bundle, paths: Collection[str]) -> list[str]:
    """The compiled files that do not say of these nodes what a compile would, where that differs from the base."""
    if not paths:
        return []
    current = held(tip)
    graph = current.pop(layout.GRAPH, None)
    names = _index_and_log_behind(base, tip, paths, current)
    if graph is not None and _is_graph_behind(base, tip, paths, graph):
        names.append(layout.GRAPH)
    return names


def _index_and_log_behind(base: Bundle, tip: Bundle, paths: Collection[str], current: Mapping[str, str]) -> list[str]:
    facts = _facts(tip, paths)
    changed = _differing(_facts(base, paths), facts)
    if not changed:
        return []
    links = {*changed, *map(log.link_target, changed)}
    written = {name: _without_other_rows(text, links) for name, text in current.items()}
    fresh = compiled_files.compile_files(facts, None, written).behind
    return [name for name, text in fresh.items() if _rows_of(text, links) != _rows_of(written[name], links)]


def _facts(bundle: Bundle, paths: Collection[str]) -> dict[str, Any]:
    nodes = bundle.nodes(path for path in paths if not layout.record_owner(path))
    facts = {node.path: compiled_files.facts(node) for node in nodes}
    return {path: found for path, found in facts.items() if found}


def _any_link(links: Collection[str]) -> str:
    """A pattern for the end of a Markdown link to any of these."""
    return "|".join(re.escape(f"]({link})") for link in links)


def _without_other_rows(text: str, links: Collection[str]) -> str:
    return re.sub(rf"\n- \[(?!.*(?:{_any_link(links)})).*", "", plain(text))


def _rows_of(text: str, links: Collection[str]) -> list[str]:
    return re.findall(rf"\n(- \[.*(?:{_any_link(links)}).*)", text)


def _is_graph_behind(base: Bundle, tip: Bundle, paths: Collection[str], text: str) -> bool:
    rows = _graph_rows(tip, paths)
    changed = _differing(_graph_rows(base, paths), rows)
    if not changed:
        return False
    try:
        written = graph_json.parse(plain(text))
    except (ValueError, RecursionError):
        return True
    return any(written.get(path) != rows.get(path) for path in changed)


def _graph_rows(bundle: Bundle, paths: Collection[str]) -> dict[str, Any]:
    return {node.path: graph_json.row(node) for node in bundle.nodes(paths) if not node.problem}


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> set[str]:
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}
