"""Merging the JSON files of ADLC and ADE. The merge driver imports this, so it imports no store."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from add_git.base import jsontext
from add_git.base.text import keep_ends
from add_git.base.threeway import Clash, Sides, merge_keys, numbered, surviving_keys

ABSENT: Any = object()
"""Stands for a key that a side lacks, because None is JSON's null."""

_TABLES_OF_PATHS = ("callers", "tests", "docs")
"""Each of these maps a path to a list of paths."""


# ADLC's tickets and findings


def merge_adlc_file(path: str, texts: Sides[str]) -> str | None:
    """Returns None if no rule fits the file. Raises Clash, or Failure if a side is not JSON."""
    name = posixpath.basename(path)
    if name == "findings.jsonl":
        return _merge_findings(texts)
    if name.endswith(".jsonl"):
        raise Clash("both sides added to this hash chain; add-git resolve can chain unsigned entries anew")
    if name == "tickets.json":
        return _merge_ticket_list(documents(texts))
    if "/ticket-archive/" in path:
        raise Clash("an archived ticket never changes, and the sides differ")
    if "/tickets/" in path:
        return _merge_ticket_file(texts)
    return None


def _merge_findings(texts: Sides[str]) -> str:
    """The base's lines come first, then both sides' new ones. A line that one side removed stays removed."""
    base, ours, theirs = texts.map(lambda text: dict.fromkeys(numbered(keep_ends(text))))
    kept = [key for key in base if key in ours and key in theirs]
    added = [key for key in ours | theirs if key not in base]
    return "".join(line for line, _ in kept + added)


def _merge_ticket_file(texts: Sides[str]) -> str:
    versions = documents(texts)
    if not texts.base:
        versions = versions._replace(base=ABSENT)
    return jsontext.pretty(_merge_ticket(versions))


def _merge_ticket(versions: Sides[Any]) -> Any:
    if versions.clashes:
        if versions.base is ABSENT:
            raise Clash("two different tickets have this id")
        if ABSENT in versions:
            raise Clash("one side removed a ticket that the other changed")
    return _merge_json(versions)


def _merge_ticket_list(stores: Sides[Any]) -> str | None:
    if not all(map(_is_ticket_list, stores)):
        return None
    by_id = stores.map(_tickets_by_id)
    tickets = [_merge_ticket(_values_at(by_id, key)) for key in surviving_keys(by_id)]
    # With the same tickets on every side, only the file's other keys are left to merge.
    stores = stores.map(lambda store: {**store, "tickets": tickets})
    return jsontext.pretty(_merge_json(stores))


def _is_ticket_list(store: Any) -> bool:
    if not isinstance(store, dict):
        return False
    tickets = store.get("tickets", [])
    return isinstance(tickets, list) and all(isinstance(ticket, dict) for ticket in tickets)


def _tickets_by_id(store: dict[str, Any]) -> dict[tuple[str, int], Any]:
    tickets = store.get("tickets", [])
    ids = numbered(str(ticket.get("id")) for ticket in tickets)
    return dict(zip(ids, tickets, strict=True))


# ADE's map of the code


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


def merge_code_map(texts: Sides[str]) -> str | None:
    """Merges by key and by list item. Which tests reach a file then follows from the merged imports."""
    graphs = documents(texts)
    if not all(isinstance(graph, dict) for graph in graphs):
        return None
    merged = _merge_json(graphs)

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


# Any JSON value: objects are merged key by key, and arrays item by item


def documents(texts: Sides[str]) -> Sides[Any]:
    """An empty file counts as an empty object. Raises Failure."""
    return texts.map(lambda text: jsontext.read(text or "{}"))


def _values_at(objects: Sides[dict[Any, Any]], key: Any) -> Sides[Any]:
    return objects.map(lambda side: side.get(key, ABSENT))


def _merge_json(values: Sides[Any], name: str = "") -> Any:
    """What one side removed stays removed. `name` is the value's key, for the message. Raises Clash."""
    # In Python `1 == True`, so values are compared as text.
    texts = values.map(_as_text)
    if texts.ours == texts.base:
        return values.theirs
    if not texts.clashes:
        return values.ours

    present = [value for value in values if value is not ABSENT]
    if all(isinstance(value, dict) for value in present):
        return _merge_object(values.map(lambda value: _or_default(value, {})))
    if all(isinstance(value, list) for value in present):
        return _merge_array(values.map(lambda value: _or_default(value, [])))
    if name:
        raise Clash(f"both sides changed `{name}`")
    raise Clash("both sides changed it")


def _or_default(value: Any, default: Any) -> Any:
    if value is ABSENT:
        return default
    return value


def _as_text(value: Any) -> str:
    if value is ABSENT:
        return ""
    return json.dumps(value, sort_keys=True)


def _merge_object(objects: Sides[dict[str, Any]]) -> dict[str, Any]:
    merged = {}
    for key in surviving_keys(objects.map(_texts_by_key)):
        value = _merge_json(_values_at(objects, key), key)
        if value is not ABSENT:
            merged[key] = value
    return merged


def _texts_by_key(values: dict[str, Any]) -> dict[str, str]:
    return {key: _as_text(value) for key, value in values.items()}


def _merge_array(arrays: Sides[list[Any]]) -> list[Any]:
    items = arrays.map(_items_by_text)
    all_items = items.theirs | items.ours
    return [all_items[key] for key in merge_keys(*items.map(list))]


def _items_by_text(array: list[Any]) -> dict[tuple[str, int], Any]:
    keys = numbered(map(_as_text, array))
    return dict(zip(keys, array, strict=True))
