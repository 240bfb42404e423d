"""ADE's map of the code."""

import json
from collections.abc import Iterator
from typing import Any

from add_git.merge.json_values import documents, merge_json
from add_git.threeway import Sides

_BY_PATH = ("callers", "tests", "docs")


def _table(graph: Any, key: str) -> dict[str, Any]:
    return graph[key] if isinstance(graph, dict) and isinstance(graph.get(key), dict) else {}


def _paths(value: Any) -> list[str]:
    return [path for path in value if isinstance(path, str)] if isinstance(value, list) else []


def _imports(about: Any) -> list[str]:
    return _paths(about.get("imports")) if isinstance(about, dict) else []


def named_paths(graph: Any) -> Iterator[str]:
    for key in ("files", "binds", *_BY_PATH):
        for path, value in _table(graph, key).items():
            yield from (path, *(_paths(value) if key in _BY_PATH else _imports(value)))


def merge(path: str, texts: Sides[str]) -> str | None:
    """By key and by list item. Which tests reach a file then follows from the merged imports."""
    graphs = documents(texts)
    if not all(isinstance(graph, dict) for graph in graphs):
        return None
    merged = merge_json(graphs)
    # A file that one side deleted must not live on in what the other side added.
    gone = _table(graphs.base, "files").keys() - (
        _table(graphs.ours, "files").keys() & _table(graphs.theirs, "files").keys()
    )
    files = {name: about for name, about in _table(merged, "files").items() if name not in gone}
    for about in files.values():
        if _imports(about):
            about["imports"] = sorted({*_imports(about)} - gone)
    tables = {key: _table(merged, key) for key in ("binds", *_BY_PATH)} | {"tests": _reached(files)}
    for key, table in tables.items():
        kept = {name: sorted({*_paths(values)} - gone) for name, values in table.items() if name not in gone}
        if (kept := {name: values for name, values in kept.items() if values}) or key in merged:
            merged[key] = kept
    escaped = all(text.isascii() for text in texts)
    return json.dumps(merged | {"files": files}, indent=1, sort_keys=True, ensure_ascii=escaped) + "\n"


def _reached(files: dict[str, Any]) -> dict[str, list[str]]:
    reached: dict[str, list[str]] = {}
    for test in (name for name, about in files.items() if isinstance(about, dict) and about.get("test")):
        seen, pending = {test}, [test]
        while pending:
            for name in {*_imports(files.get(pending.pop()))} - seen:
                seen.add(name)
                pending.append(name)
                reached.setdefault(name, []).append(test)
    return reached
