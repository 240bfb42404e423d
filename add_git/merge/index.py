"""index.md: authored frontmatter over one row for each node."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.bundle.refs import leaves
from add_git.bundle.values import Value, Values, literal
from add_git.merge import region
from add_git.merge.region import Parts

_SECTIONS = {"Project": "Project", "Spec": "Specs", "Milestone": "Milestones", "Task": "Tasks", "Persona": "Personas"}
_DASH = " — "
DOT = " · "
TASK_KEYS = ("status", "depth", "sensitivity")
MARKER = f"<!-- {layout.COMPILED_MARK}: add-git sync rewrites these rows from the nodes. -->"

# In these sections a row shows the free text of one key.
_TEXT_KEYS = {"Specs": "description", "Personas": "use-when"}
_ROW = re.compile(r"- \[(.*?)\]\(([^\]()]++(?<=\.md)|(?:(?!\]\().)+?\.md)\)(?: —(?: (.*))?)?")
_FACTS = re.compile(r"`[^`]*`(?: · `[^`]*`)*")


class Row(NamedTuple):
    section: str
    title: str
    facts: str = ""
    """What the node says of itself."""
    tail: str = ""
    """What a person wrote after it. Read back from text, a spec's description and a persona's use-when are here too."""


class Index(NamedTuple):
    parts: Parts
    rows: dict[str, Row]


def parse(text: str, skipping: Collection[str] = ()) -> Index | None:
    """None if the file has a body that was never declared compiled."""
    split = region.split_region(text, MARKER)
    if split is None:
        return None
    parts, compiled = split
    rows: dict[str, Row] = {}
    section = ""
    for line in region.lines(compiled, skipping):
        if line.startswith("## ") and line[3:] in _SECTIONS.values():
            section = line[3:]
            continue
        found = _ROW.fullmatch(line)
        if not found or _is_outside(found[2]):
            parts.strays.append(line)
            continue
        title, path, detail = found.groups("")
        row = _row(section, title, detail)
        first = rows.setdefault(path, row)
        # A conflict or a copy gives a node a second row, whose tail must not be lost.
        if row.tail and row.tail != first.tail:
            parts.strays.append(line)
    return Index(parts, rows)


def facts(node: Node) -> list[str] | None:
    """A node's row, without what a person wrote after it."""
    values = node.written
    section = _SECTIONS.get(str(values.get("type")))
    if not section:
        return None
    title = _one_line(values.get("title", node.path))
    return [section, title, _shown_facts(section, values)]


def rebuilt(text: str, nodes: Mapping[str, list[str]]) -> Index | None:
    """The index with the rows of nodes that have these facts. A tail that its row cannot carry becomes a stray line."""
    rows = {path.replace("\n", "%0A"): Row(*row) for path, row in nodes.items()}
    # A task's row has no tail, so one that is right already need not be read.
    task_lines = {_line(path, row) for path, row in rows.items() if row.section == "Tasks"}
    old_index = parse(text, skipping=task_lines)
    if not old_index:
        return None
    parts = old_index.parts
    for path, old in old_index.rows.items():
        if path in rows:
            rows[path] = _with_tail(rows[path], old)
        if _loses_tail(old, rows.get(path)):
            parts.strays.append(_line(path, old))
    return Index(parts, rows)


def render(index: Index) -> str:
    lines: dict[str, list[str]] = defaultdict(list)
    for path in sorted(index.rows):
        row = index.rows[path]
        lines[row.section].append(_line(path, row))
    sections = [(name, "\n".join(lines[name]) + "\n") for name in _SECTIONS.values() if name in lines]
    return region.join(index.parts, sections)


def _is_outside(link: str) -> bool:
    return "://" in link or leaves(link)


def _row(section: str, title: str, detail: str) -> Row:
    facts, _, tail = detail.partition(_DASH)
    if section not in ("Specs", "Project") and _FACTS.fullmatch(facts):
        return Row(section, title, facts, tail)
    return Row(section, title, "", detail)


def _shown_facts(section: str, values: Values) -> str:
    if section == "Tasks":
        return DOT.join([f"`{_one_line(values[key])}`" for key in TASK_KEYS if values.get(key)])
    if section == "Milestones":
        return f"`{_one_line(values.get('status', '?'))}`"
    if section in _TEXT_KEYS:
        return _one_line(values.get(_TEXT_KEYS[section]) or "")
    return ""


def _with_tail(row: Row, old: Row) -> Row:
    if row.section in ("Tasks", "Personas"):
        return row
    if row.section == "Milestones":
        if old.facts:
            return row._replace(tail=old.tail)
        # A status without backticks was read as the start of the tail.
        return row._replace(tail=old.tail.partition(_DASH)[2])
    if row.facts:
        return row
    return row._replace(tail=_detail(old))


def _loses_tail(old: Row, new: Row | None) -> bool:
    if not old.tail:
        return False
    if new is None:
        return bool(old.facts) or old.section not in _TEXT_KEYS
    if new.section in _TEXT_KEYS:
        # An old description cannot be told from a tail, unless the tail follows today's description.
        return bool(new.facts) and _detail(old).startswith(new.facts + _DASH)
    return old.tail not in _detail(new)


def _one_line(value: Value) -> str:
    return str(literal(value)).replace("\n", " ")


def _detail(row: Row) -> str:
    """All that follows the link."""
    if row.facts and row.tail:
        return f"{row.facts}{_DASH}{row.tail}"
    return row.facts or row.tail


def _line(path: str, row: Row) -> str:
    detail = _detail(row)
    if detail:
        return f"- [{row.title}]({path}){_DASH}{detail}"
    return f"- [{row.title}]({path})"
