"""Merging JSON values: objects key by key, and arrays item by item."""

import json
from typing import Any

from add_git import jsontext
from add_git.threeway import Clash, Sides, merge_keys, numbered, surviving_keys

ABSENT: Any = object()
"""Stands for a key that a side lacks, because None is JSON's null."""


def documents(texts: Sides[str]) -> Sides[Any]:
    """An empty file counts as an empty object. Raises Failure."""
    return texts.map(lambda text: jsontext.read(text or "{}"))


def values_at(objects: Sides[dict[Any, Any]], key: Any) -> Sides[Any]:
    return objects.map(lambda side: side.get(key, ABSENT))


def merge_json(values: Sides[Any], name: str = "") -> Any:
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
        value = merge_json(values_at(objects, key), key)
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
