"""index.md: authored frontmatter over one row for each node."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.edges import leaves
from add_git.bundle.values import Value, Values, literal
from add_git.compile import region
from add_git.compile.region import Parts

SECTIONS = {"Project": "Project", "Spec": "Specs", "Milestone": "Milestones", "Task": "Tasks", "Persona": "Personas"}
DASH, DOT = " — ", " · "
TASK_KEYS = ("status", "depth", "sensitivity")
MARKER = f"<!-- {layout.COMPILED_MARK}: add-git sync rewrites these rows from the nodes. -->"

_ROW = re.compile(r"- \[(.*?)\]\(((?:(?!\]\().)+?\.md)\)(?: —(?: (.*))?)?")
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


def parse(text: str) -> Index | None:
    """None if the file has a body that was never declared compiled."""
    split = region.split(text, MARKER)
    if split is None:
        return None
    parts, lines = split
    rows: dict[str, Row] = {}
    section = ""
    for line in lines:
        if line.startswith("## ") and line[3:] in SECTIONS.values():
            section = line[3:]
        elif (found := _ROW.fullmatch(line)) and "://" not in found[2] and not leaves(found[2]):
            row = _row(section, found[1], found[3] or "")
            # Both sides of a conflict, or a row that was copied to write beside it.
            if row.tail not in ("", rows.setdefault(found[2], row).tail):
                parts.strays.append(line)
        else:
            parts.strays.append(line)
    return Index(parts, rows)


def _row(section: str, title: str, detail: str) -> Row:
    facts, _, tail = detail.partition(DASH)
    if section != "Specs" and section != "Project" and _FACTS.fullmatch(facts):
        return Row(section, title, facts, tail)
    return Row(section, title, "", detail)


def rebuilt(index: Index, nodes: Mapping[str, Values]) -> Index:
    """The rows of these nodes. A tail that its row cannot carry becomes a stray line."""
    rows = {}
    for path, values in nodes.items():
        if section := SECTIONS.get(str(values.get("type"))):
            old = index.rows.get(path, Row(section, ""))
            rows[path] = _compiled(section, path, values, old)
    lost = [_line(path, old) for path, old in index.rows.items() if _loses_words(old, rows.get(path))]
    return Index(index.parts._replace(strays=[*index.parts.strays, *lost]), rows)


def _compiled(section: str, path: str, values: Values, old: Row) -> Row:
    title = _one_line(values.get("title", path))
    if section == "Tasks":
        return Row(section, title, DOT.join(f"`{_one_line(values[key])}`" for key in TASK_KEYS if values.get(key)))
    if section == "Milestones":
        tail = old.tail if old.facts else old.tail.partition(DASH)[2]
        return Row(section, title, f"`{_one_line(values.get('status', '?'))}`", tail)
    key = {"Specs": "description", "Personas": "use-when"}.get(section, "")
    if section == "Personas" or values.get(key):
        return Row(section, title, _one_line(values.get(key) or ""))
    return Row(section, title, "", _detail(old))


def _loses_words(old: Row, new: Row | None) -> bool:
    if new is None:
        return bool(old.tail) and (bool(old.facts) or old.section not in ("Specs", "Personas"))
    if new.section in ("Specs", "Personas"):
        # An old description cannot be told from a tail, unless the tail follows today's description.
        return bool(new.facts) and _detail(old).startswith(new.facts + DASH)
    return old.tail not in _detail(new)


def _one_line(value: Value) -> str:
    return str(literal(value)).replace("\n", " ")


def _detail(row: Row) -> str:
    return DASH.join(part for part in (row.facts, row.tail) if part)


def _line(path: str, row: Row) -> str:
    detail = _detail(row)
    return f"- [{row.title}]({path}){DASH if detail else ''}{detail}"


def _sections(rows: Mapping[str, Row]) -> Iterable[tuple[str, list[str]]]:
    for section in SECTIONS.values():
        if lines := [_line(path, rows[path]) for path in sorted(rows) if rows[path].section == section]:
            yield section, lines


def render(index: Index) -> str:
    return region.join(index.parts, _sections(index.rows))
