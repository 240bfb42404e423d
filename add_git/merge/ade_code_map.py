"""ADE's map of the code: the paths that it names, and its merge."""

import json
from collections.abc import Iterator
from typing import Any

from add_git.merge.json_values import documents, merge_json
from add_git.threeway import Sides

_TABLES_OF_PATHS = ("callers", "tests", "docs")
"""Each of these maps a path to a list of paths."""


def named_paths(graph: Any) -> Iterator[str]:
    for key in ("files", "binds", *_TABLES_OF_PATHS):
        for path, value in _table(graph, key).items():
            yield path
            if key in _TABLES_OF_PATHS:
                yield from _strings(value)
            else:
                yield from _imports(value)


def imports_by_file(graph: Any) -> dict[str, list[str]]:
    return {path: _imports(entry) for path, entry in _table(graph, "files").items()}


def merge(texts: Sides[str]) -> str | None:
    """Merges by key and by list item. Which tests reach a file then follows from the merged imports."""
    graphs = documents(texts)
    if not all(isinstance(graph, dict) for graph in graphs):
        return None
    merged = merge_json(graphs)

    # A file that one side deleted must not remain in what the other side added.
    deleted = _deleted_files(graphs)
    files = _files_without(_table(merged, "files"), deleted)
    merged["files"] = files
    tables = {key: _table(merged, key) for key in ("binds", *_TABLES_OF_PATHS)}
    tables["tests"] = _tests_by_file(files)
    for key, table in tables.items():
        kept = _table_without(table, deleted)
        if kept or key in merged:
            merged[key] = kept

    all_ascii = all(text.isascii() for text in texts)
    return json.dumps(merged, indent=1, sort_keys=True, ensure_ascii=all_ascii) + "\n"


def _deleted_files(graphs: Sides[Any]) -> set[str]:
    base, ours, theirs = graphs.map(lambda graph: set(_table(graph, "files")))
    return base - (ours & theirs)


def _files_without(files: dict[str, Any], deleted: set[str]) -> dict[str, Any]:
    kept = {}
    for path, entry in files.items():
        if path in deleted:
            continue
        kept[path] = entry
        imports = set(_imports(entry))
        if imports:
            kept[path] = {**entry, "imports": sorted(imports - deleted)}
    return kept


def _table_without(table: dict[str, Any], deleted: set[str]) -> dict[str, list[str]]:
    kept = {}
    for path, value in table.items():
        remaining = set(_strings(value)) - deleted
        if remaining and path not in deleted:
            kept[path] = sorted(remaining)
    return kept


def _tests_by_file(files: dict[str, Any]) -> dict[str, list[str]]:
    tests: dict[str, list[str]] = {}
    for path, entry in files.items():
        is_test = isinstance(entry, dict) and entry.get("test")
        if is_test:
            for imported in _all_imports(path, files):
                tests.setdefault(imported, []).append(path)
    return tests


def _all_imports(path: str, files: dict[str, Any]) -> set[str]:
    """The other files that this one imports, directly or not."""
    seen = {path}
    pending = [path]
    while pending:
        entry = files.get(pending.pop())
        unseen = set(_imports(entry)) - seen
        seen |= unseen
        pending.extend(unseen)
    return seen - {path}


def _table(graph: Any, key: str) -> dict[str, Any]:
    if not isinstance(graph, dict):
        return {}
    table = graph.get(key)
    if not isinstance(table, dict):
        return {}
    return table


def _imports(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return []
    return _strings(entry.get("imports"))


def _strings(value: Any) -> list[str]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]
