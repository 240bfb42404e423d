"""Merging graph.json: read each version back into one row for each node, merge the rows, and render them again."""

from typing import NamedTuple

from add_git.compile import graph_json
from add_git.frontmatter.values import Values, as_map
from add_git.merge.field_values import merge_value
from add_git.threeway import Clash, Sides, at, surviving_keys


class _Growth(NamedTuple):
    """A counter's value in the base, and how much each side added to it."""

    base: int
    by_us: int
    by_them: int


def merge_graph(texts: Sides[str]) -> str | None:
    """Returns None if a side is not a bundle's graph. The edges follow from the merged nodes."""
    try:
        rows = texts.map(graph_json.parse)
    except ValueError:
        return None
    merged = {path: _merge_row(at(rows, path)) for path in surviving_keys(rows)}
    return graph_json.render(merged)


def _merge_row(versions: Sides[Values | None]) -> Values:
    if versions.ours is None or versions.theirs is None:
        return versions.ours or versions.theirs or {}
    rows = versions.map(as_map)
    merged = _merge_values(rows)
    if rows.base and merged.get("type") == "Spec":
        return merged | _merge_counters(rows)
    return merged


def _merge_values(rows: Sides[Values]) -> Values:
    if not rows.clashes:
        return rows.changed
    merged = dict(rows.ours)
    for key in rows.base | rows.ours | rows.theirs:
        try:
            value = merge_value(key, at(rows, key))
        except Clash:
            # The node has the same conflict, and the commit that settles it compiles the graph again.
            continue
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = value
    return merged


def _merge_counters(specs: Sides[Values]) -> Values:
    """The graph does not hold a spec's lessons, so its counters follow from what each side added."""
    opened = _growth(specs, "open_deltas")
    counters = {
        "open_deltas": max(opened.base + opened.by_us + opened.by_them, 0),
        "delta_seq": _last_lesson_number(_growth(specs, "delta_seq"), opened),
    }
    merged: Values = {}
    for key, count in counters.items():
        if key in specs.ours and key in specs.theirs:
            merged[key] = str(count)
    return merged


def _last_lesson_number(numbers: _Growth, opened: _Growth) -> int:
    # A number that was used stays used, even after a revert.
    by_us = max(numbers.by_us, 0)
    by_them = max(numbers.by_them, 0)
    # A side that skipped numbers chose ones that are free on the other side, so no lesson is renumbered.
    we_skipped = 0 < opened.by_us < by_us
    they_skipped = 0 < opened.by_them < by_them
    if we_skipped or they_skipped:
        return numbers.base + max(by_us, by_them)
    return numbers.base + by_us + by_them


def _growth(specs: Sides[Values], key: str) -> _Growth:
    base, ours, theirs = specs.map(lambda spec: _counter(spec, key))
    return _Growth(base, ours - base, theirs - base)


def _counter(spec: Values, key: str) -> int:
    text = str(spec.get(key))
    if text.isdecimal():
        return int(text)
    return 0
