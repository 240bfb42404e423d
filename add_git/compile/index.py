"""index.md: authored frontmatter over one row for each node."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.edges import leaves
from add_git.bundle.node import Node
from add_git.compile import region
from add_git.compile.region import Parts
from add_git.frontmatter.values import Value, literal

SECTIONS = {"Project": "Project", "Spec": "Specs", "Milestone": "Milestones", "Task": "Tasks", "Persona": "Personas"}
DASH, DOT = " — ", " · "
TASK_KEYS = ("status", "depth", "sensitivity")
MARKER = f"<!-- {layout.COMPILED_MARK}: add-git sync rewrites these rows from the nodes. -->"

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
    split = region.split(text, MARKER)
    if split is None:
        return None
    parts, compiled = split
    rows: dict[str, Row] = {}
    section = ""
    for line in region.lines(compiled, skipping):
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


def facts(node: Node) -> list[str] | None:
    """A node's row, short of what a person wrote after it."""
    values = node.written
    section = SECTIONS.get(str(values.get("type")))
    if section == "Tasks":
        said = DOT.join([f"`{_one_line(values[key])}`" for key in TASK_KEYS if values.get(key)])
    elif section == "Milestones":
        said = f"`{_one_line(values.get('status', '?'))}`"
    else:
        said = _one_line(values.get({"Specs": "description", "Personas": "use-when"}.get(section or "", "")) or "")
    return [section, _one_line(values.get("title", node.path)), said] if section else None


def rebuilt(text: str, nodes: Mapping[str, list[str]]) -> Index | None:
    """The index with the rows of nodes that have these facts. A tail that its row cannot carry becomes a stray line."""
    rows = {path.replace("\n", "%0A"): Row(*row) for path, row in nodes.items()}
    # A task's row has no tail, so one that is right already need not be read.
    index = parse(text, {_line(path, row) for path, row in rows.items() if row.section == "Tasks"})
    if not index:
        return None
    rows |= {path: _with_tail(rows[path], old) for path, old in index.rows.items() if path in rows}
    lost = [_line(path, old) for path, old in index.rows.items() if old.tail and _loses_words(old, rows.get(path))]
    return Index(index.parts._replace(strays=[*index.parts.strays, *lost]), rows)


def _with_tail(row: Row, old: Row) -> Row:
    if row.section in ("Tasks", "Personas"):
        return row
    if row.section == "Milestones":
        return row._replace(tail=old.tail if old.facts else old.tail.partition(DASH)[2])
    return row if row.facts else row._replace(tail=_detail(old))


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
    return f"{row.facts}{DASH}{row.tail}" if row.facts and row.tail else row.facts or row.tail


def _line(path: str, row: Row) -> str:
    _, title, said, tail = row
    return f"- [{title}]({path}){said and DASH}{said}{tail and DASH}{tail}"


def _sections(rows: Mapping[str, Row]) -> Iterable[tuple[str, str]]:
    lines: dict[str, list[str]] = defaultdict(list)
    for path in sorted(rows):
        lines[rows[path].section].append(_line(path, rows[path]))
    return [(section, "\n".join([*lines[section], ""])) for section in SECTIONS.values() if section in lines]


def render(index: Index) -> str:
    return region.join(index.parts, _sections(index.rows))
