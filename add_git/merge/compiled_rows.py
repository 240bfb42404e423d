"""Merging the compiled files: read each version back into rows, merge the rows, and render them again."""

from typing import NamedTuple

from add_git.base.threeway import Clash, Sides, at, merge_keys, numbered, surviving_keys
from add_git.bundle.node import Node
from add_git.bundle.schema import DEPTHS, STATUSES
from add_git.bundle.values import Values, as_map
from add_git.merge import graph_json, index, log
from add_git.merge.conflicts import Conflicts
from add_git.merge.fields import in_time_order, merge_frontmatter, merge_value
from add_git.merge.index import Index, Row
from add_git.merge.log import Entry, Log
from add_git.merge.prose import merge_list
from add_git.merge.region import NOTES, Parts

_EMPTY_ROW = Row("", "")


class _Growth(NamedTuple):
    """A counter's value in the base, and how much each side added to it."""

    base: int
    by_us: int
    by_them: int


def merge_index(texts: Sides[str], conflicts: Conflicts) -> str | None:
    """Returns None if a side is not compiled, or its frontmatter cannot be read."""
    base, ours, theirs = texts.map(index.parse)
    if not (base and ours and theirs):
        return None
    parts = _merge_parts(Sides(base.parts, ours.parts, theirs.parts), conflicts)
    if parts is None:
        return None
    rows = Sides(base.rows, ours.rows, theirs.rows)
    merged = {path: _merge_row(at(rows, path)) for path in surviving_keys(rows)}
    return index.render(Index(parts, merged))


def merge_log(texts: Sides[str], conflicts: Conflicts) -> str | None:
    """Returns None if a side is not compiled, or its frontmatter cannot be read."""
    base, ours, theirs = texts.map(log.parse)
    if not (base and ours and theirs):
        return None
    parts = _merge_parts(Sides(base.parts, ours.parts, theirs.parts), conflicts)
    if parts is None:
        return None
    entries = Sides(base.entries, ours.entries, theirs.entries)
    merged = {path: _merge_entries(at(entries, path)) for path in surviving_keys(entries)}
    return log.render(Log(parts, merged))


def merge_graph(texts: Sides[str]) -> str | None:
    """Returns None if a side is not a bundle's graph. The edges follow from the merged nodes."""
    try:
        rows = texts.map(graph_json.parse)
    except ValueError:
        return None
    merged = {path: _merge_graph_row(at(rows, path)) for path in surviving_keys(rows)}
    return graph_json.render(merged)


# index.md and log.md


def _merge_row(versions: Sides[Row | None]) -> Row:
    if versions.ours is None or versions.theirs is None:
        return versions.ours or versions.theirs or _EMPTY_ROW
    if not versions.clashes:
        return versions.changed or _EMPTY_ROW

    rows = versions.map(lambda row: row or _EMPTY_ROW)
    section = rows.map(lambda row: row.section).changed
    title = rows.map(lambda row: row.title).changed
    facts = rows.map(lambda row: row.facts)
    tail = _merge_tail(rows.map(lambda row: row.tail))
    if section == "Tasks":
        return Row(section, title, _merge_task_facts(facts), tail)
    return Row(section, title, facts.changed, tail)


def _merge_tail(tails: Sides[str]) -> str:
    """A person may have written the tail, so both are kept if the sides disagree."""
    if not tails.clashes:
        return tails.changed
    written = filter(None, (tails.ours, tails.theirs))
    return "; ".join(sorted(written))


def _merge_task_facts(facts: Sides[str]) -> str:
    by_position = facts.map(_facts_by_position)
    merged = [at(by_position, position).changed for position in range(len(index.TASK_KEYS))]
    return index.DOT.join(filter(None, merged))


def _facts_by_position(text: str) -> dict[int, str]:
    if not text:
        return {}
    facts = text.split(index.DOT)
    if len(facts) == len(index.TASK_KEYS):
        return dict(enumerate(facts))
    # An absent fact leaves no gap in the row, so only the words tell which fact is which.
    return {_position(fact): fact for fact in facts}


def _position(fact: str) -> int:
    """Where a fact, which is a word in backticks, stands in `index.TASK_KEYS`."""
    word = fact[1:-1]
    if word in STATUSES:
        return 0
    if word in DEPTHS:
        return 1
    return 2


def _merge_entries(entries: Sides[list[Entry] | None]) -> list[Entry]:
    if not entries.clashes:
        return entries.changed or []
    keys = entries.map(lambda side: numbered(side or []))
    merged = merge_keys(*keys, join=in_time_order(lambda key: key[0]))
    return [entry for entry, _ in merged]


def _merge_parts(parts: Sides[Parts], conflicts: Conflicts) -> Parts | None:
    """Merges the text around the rows. Returns None if a side's frontmatter cannot be read."""
    fronts = parts.map(lambda side: Node("", side.front))
    if any(node.problem and node.body_start for node in fronts):
        return None
    head = _merge_head(parts.map(lambda side: side.head), conflicts)
    front = merge_frontmatter(fronts, conflicts)
    notes = _merge_notes(parts.map(lambda side: side.notes), conflicts)
    strays = merge_keys(*parts.map(lambda side: numbered(side.strays)))
    return Parts(front, head, notes, [line for line, _ in strays])


def _merge_head(heads: Sides[str], conflicts: Conflicts) -> str:
    # Each tool words the marker line in its own way, so a difference in it is no conflict.
    only_marker_line = all(head.count("\n") == 1 for head in heads)
    if only_marker_line:
        return heads.changed
    return conflicts.text(heads, "both sides changed the head")


def _merge_notes(notes: Sides[str], conflicts: Conflicts) -> str:
    both_added = notes.ours and notes.theirs and not notes.base
    if both_added:
        notes = notes._replace(base=NOTES)
    return merge_list(notes, conflicts, "both sides changed the same note")


# graph.json


def _merge_graph_row(versions: Sides[Values | None]) -> Values:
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
