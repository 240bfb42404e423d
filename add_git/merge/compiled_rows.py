"""Merging the compiled files: read each version back into rows, merge the rows, render again."""

from contextlib import suppress

from add_git.bundle import lifecycle
from add_git.bundle.node import WITHDRAWN, Node
from add_git.compile import graph, index, log, region
from add_git.compile.index import Index, Row
from add_git.compile.log import Entry, Log
from add_git.compile.region import Parts
from add_git.frontmatter.values import Values, as_map
from add_git.merge.conflicts import Conflicts
from add_git.merge.field_values import in_time_order, merge_value, merged_counters
from add_git.merge.fields import merge_frontmatter
from add_git.merge.prose import merge_list
from add_git.threeway import Clash, Sides, at, merge_keys, numbered, surviving_keys

_STATUSES = (*lifecycle.PROGRESS, *WITHDRAWN)
_DEPTHS = ("quick", "standard", "deep")


def merge_index(texts: Sides[str], conflicts: Conflicts) -> str | None:
    """None if a side is not compiled, and so is all authored text."""
    base, ours, theirs = texts.map(index.parse)
    if not (base and ours and theirs):
        return None
    rows = Sides(base.rows, ours.rows, theirs.rows)
    parts = _merge_parts(Sides(base.parts, ours.parts, theirs.parts), conflicts)
    merged = {path: _merge_row(at(rows, path)) for path in surviving_keys(rows)}
    return index.render(Index(parts, merged)) if parts else None


def _merge_row(versions: Sides[Row | None]) -> Row:
    if not (versions.clashes and versions.ours and versions.theirs):
        return versions.changed or versions.ours or versions.theirs or Row("", "")
    rows = Sides(versions.base or Row("", ""), versions.ours, versions.theirs)
    section, title = rows.map(lambda row: row.section).changed, rows.map(lambda row: row.title).changed
    facts, tails = rows.map(lambda row: row.facts), rows.map(lambda row: row.tail)
    # A tail may be a person's words, so of two rival ones neither is dropped.
    tail = "; ".join(sorted(filter(None, tails[1:]))) if tails.clashes else tails.changed
    return Row(section, title, _merge_task_facts(facts) if section == "Tasks" else facts.changed, tail)


def _merge_task_facts(facts: Sides[str]) -> str:
    def slots(text: str) -> dict[int, str]:
        # An absent fact leaves no gap in the row, so its words tell which is which.
        words = text.split(index.DOT) if text else []
        if len(words) == len(index.TASK_KEYS):
            return dict(enumerate(words))
        return {0 if word[1:-1] in _STATUSES else 1 if word[1:-1] in _DEPTHS else 2: word for word in words}

    known = facts.map(slots)
    return index.DOT.join(filter(None, (at(known, slot).changed for slot in range(len(index.TASK_KEYS)))))


def merge_log(texts: Sides[str], conflicts: Conflicts) -> str | None:
    base, ours, theirs = texts.map(log.parse)
    if not (base and ours and theirs):
        return None
    entries = Sides(base.entries, ours.entries, theirs.entries)
    parts = _merge_parts(Sides(base.parts, ours.parts, theirs.parts), conflicts)
    merged = {path: _merge_entries(at(entries, path)) for path in surviving_keys(entries)}
    return log.render(Log(parts, merged)) if parts else None


def _merge_entries(entries: Sides[list[Entry] | None]) -> list[Entry]:
    if not entries.clashes:
        return entries.changed or []
    keys = entries.map(lambda side: numbered(side or []))
    return [entry for entry, _ in merge_keys(*keys, join=in_time_order(lambda key: key[0]))]


def _merge_parts(parts: Sides[Parts], conflicts: Conflicts) -> Parts | None:
    fronts = parts.map(lambda side: Node("", side.front))
    if any(node.problem and node.body_start for node in fronts):
        return None
    heads = parts.map(lambda side: side.head)
    # Each tool words the marker in its own way.
    head = (
        heads.changed
        if all(side.count("\n") == 1 for side in heads)
        else conflicts.text(heads, "both sides changed the head")
    )
    notes = parts.map(lambda side: side.notes)
    if notes.ours and notes.theirs:
        notes = notes._replace(base=notes.base or region.NOTES)
    strays = merge_keys(*parts.map(lambda side: numbered(side.strays)))
    return Parts(
        merge_frontmatter(fronts, conflicts),
        head,
        merge_list(notes, conflicts, "both sides changed the same note"),
        [line for line, _ in strays],
    )


def merge_graph(texts: Sides[str]) -> str | None:
    """None if a side is no bundle's graph. The edges follow from the merged nodes."""
    try:
        rows = texts.map(graph.parse)
    except ValueError:
        return None
    return graph.render({path: _merge_node(at(rows, path)) for path in surviving_keys(rows)})


def _merge_node(versions: Sides[Values | None]) -> Values:
    if versions.ours is None or versions.theirs is None:
        return versions.ours or versions.theirs or {}
    rows = versions.map(as_map)
    merged = dict(rows.changed)
    if rows.clashes:
        for key in rows.base | rows.ours | rows.theirs:
            # Where the rows clash their nodes do too, and the commit that settles those recompiles.
            with suppress(Clash):
                value = merge_value(key, at(rows, key))
                merged[key] = "" if value is None else value
                if value is None:
                    del merged[key]
    return merged | merged_counters(rows) if versions.base and merged.get("type") == "Spec" else merged
