"""Merging the stores' JSON files. The result depends on the three texts and the file's name alone."""

import json
from typing import Any

from add_git import jsontext
from add_git.errors import Failure
from add_git.threeway import Clash, Sides, merge_keys, numbered, surviving_keys

ABSENT: Any = object()


def merge_store_file(path: str, texts: Sides[str]) -> str | None:
    """None if it is no store's file, or a side cannot be read. Raises Clash."""
    try:
        if "/.adlc/" in f"/{path}":
            from add_git.merge.adlc_files import merge
        elif all('"ade graph"' in text for text in texts[1:]):
            from add_git.merge.ade_code_map import merge
        else:
            return None
        return merge(path, texts)
    except Failure:
        return None


def documents(texts: Sides[str]) -> Sides[Any]:
    return texts.map(lambda text: jsontext.read(text) if text else {})


def merge_json(values: Sides[Any], name: str = "") -> Any:
    """Objects by key and arrays by item, where a removal holds. Raises Clash."""
    # In Python `1 == True`, so values are compared as text.
    spelled = values.map(_spelled)
    if not spelled.clashes:
        return values.theirs if spelled.ours == spelled.base else values.ours
    for kind in (dict, list):
        if all(isinstance(side, kind) or side is ABSENT for side in values):
            filled: Sides[Any] = Sides(*(kind() if side is ABSENT else side for side in values))
            return _merge_object(filled) if kind is dict else _merge_array(filled)
    raise Clash(f"both sides changed `{name}`" if name else "both sides changed it")


def _spelled(value: Any) -> str:
    return "" if value is ABSENT else json.dumps(value, sort_keys=True)


def _merge_object(objects: Sides[dict[str, Any]]) -> dict[str, Any]:
    keys = surviving_keys(objects.map(lambda side: {key: _spelled(value) for key, value in side.items()}))
    merged = {key: merge_json(Sides(*(side.get(key, ABSENT) for side in objects)), key) for key in keys}
    return {key: value for key, value in merged.items() if value is not ABSENT}


def _merge_array(arrays: Sides[list[Any]]) -> list[Any]:
    items = arrays.map(lambda side: dict(zip(numbered(map(_spelled, side)), side, strict=True)))
    every = items.theirs | items.ours
    return [every[key] for key in merge_keys(*items.map(list))]
