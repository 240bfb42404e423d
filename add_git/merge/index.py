"""index.md: authored frontmatter over one row for each node."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.markers import is_marker
from add_git.bundle.node import Node
from add_git.bundle.refs import leaves
from add_git.bundle.values import Value, Values, literal

# What index.md and log.md share: an authored head, a compiled region, and authored notes.


NOTES = "## Notes\n"

_FRONTMATTER = re.compile(r"---[^\S\n]*(?:(?:\n.*)*?\n---[^\S\n]*)?(?:\n|\Z)")
_LEADING_BLANK_LINES = r"\A\s*\n"
_NOTES = re.compile(r"\n## (?i:notes)[^\S\n]*(?:\n|\Z)")


class Parts(NamedTuple):
    front: str
    """The frontmatter, with its fences."""
    head: str
    """From there to the end of the marker."""
    notes: str
    """From the `## Notes` heading on, verbatim."""
    strays: list[str]
    """Lines that a person wrote in the compiled region. They are rendered under the notes."""


def split_region(text: str, new_head: str) -> tuple[Parts, str] | None:
    """The authored parts of plain text, and its compiled region; None if it has a body but no marker."""
    front, body = _cut_frontmatter(text)
    marker = body.find(layout.COMPILED_MARK)
    if marker < 0:
        if body.strip():
            return None
        return Parts(front, f"{new_head}\n", "", []), ""
    head_end = _head_end(body, marker)
    head = re.sub(_LEADING_BLANK_LINES, "", body[:head_end]) + "\n"
    notes_start = _notes_start(body, head_end)
    return Parts(front, head, body[notes_start:], []), body[head_end:notes_start]


def _cut_frontmatter(text: str) -> tuple[str, str]:
    """A frontmatter that never closes leaves only its opening line out of the body."""
    found = _FRONTMATTER.match(text)
    if not found:
        return "", text
    return found[0].removesuffix("\n") + "\n", text[found.end() :]


def _head_end(body: str, marker: int) -> int:
    """The end of the marker's line, or of the line that closes the comment in which the marker stands."""
    end = _line_end(body, marker)
    in_comment = body.rfind("<!--", 0, end) > body.rfind("-->", 0, end)
    if not in_comment:
        return end
    # The engine cuts a comment of several lines after its first, so it may never close.
    close = body.find("-->", end)
    if close < 0 or "\n## " in body[end:close]:
        return end
    return _line_end(body, close)


def _notes_start(body: str, start: int) -> int:
    heading = _NOTES.search(body, start)
    if not heading:
        return len(body)
    return heading.start() + 1


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    if end < 0:
        return len(text)
    return end


def lines(compiled: str, skipping: Collection[str] = ()) -> list[str]:
    """The lines of a compiled region, without blank lines and conflict markers."""
    found = []
    for line in compiled.split("\n"):
        if line in skipping:
            continue
        text = line.rstrip()
        # Most lines are rows, and their first character spares the search for a marker.
        if text and (text[0] == "-" or not is_marker(text)):
            found.append(text)
    return found


def with_strays(notes: str, strays: list[str]) -> str:
    """The notes, a blank line, and the stray lines."""
    if not strays:
        return notes
    notes = notes or NOTES
    while not notes.endswith("\n\n"):
        notes += "\n"
    return notes + "\n".join(strays) + "\n"


def join(parts: Parts, sections: Iterable[tuple[str, str]]) -> str:
    compiled = [f"## {name}\n\n{text}" for name, text in sections]
    blocks = [parts.front, parts.head, *compiled, with_strays(parts.notes, parts.strays)]
    return "\n".join(filter(None, blocks))


SECTIONS = {"Project": "Project", "Spec": "Specs", "Milestone": "Milestones", "Task": "Tasks", "Persona": "Personas"}
DASH = " — "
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
    split = split_region(text, MARKER)
    if split is None:
        return None
    parts, compiled = split
    rows: dict[str, Row] = {}
    section = ""
    for line in lines(compiled, skipping):
        if line.startswith("## ") and line[3:] in SECTIONS.values():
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


def _is_outside(link: str) -> bool:
    return "://" in link or leaves(link)


def _row(section: str, title: str, detail: str) -> Row:
    facts, _, tail = detail.partition(DASH)
    if section not in ("Specs", "Project") and _FACTS.fullmatch(facts):
        return Row(section, title, facts, tail)
    return Row(section, title, "", detail)


def facts(node: Node) -> list[str] | None:
    """A node's row, without what a person wrote after it."""
    values = node.written
    section = SECTIONS.get(str(values.get("type")))
    if not section:
        return None
    title = _one_line(values.get("title", node.path))
    return [section, title, _shown_facts(section, values)]


def _shown_facts(section: str, values: Values) -> str:
    if section == "Tasks":
        return DOT.join([f"`{_one_line(values[key])}`" for key in TASK_KEYS if values.get(key)])
    if section == "Milestones":
        return f"`{_one_line(values.get('status', '?'))}`"
    if section in _TEXT_KEYS:
        return _one_line(values.get(_TEXT_KEYS[section]) or "")
    return ""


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


def _with_tail(row: Row, old: Row) -> Row:
    if row.section in ("Tasks", "Personas"):
        return row
    if row.section == "Milestones":
        if old.facts:
            return row._replace(tail=old.tail)
        # A status without backticks was read as the start of the tail.
        return row._replace(tail=old.tail.partition(DASH)[2])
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
        return bool(new.facts) and _detail(old).startswith(new.facts + DASH)
    return old.tail not in _detail(new)


def _one_line(value: Value) -> str:
    return str(literal(value)).replace("\n", " ")


def _detail(row: Row) -> str:
    """All that follows the link."""
    if row.facts and row.tail:
        return f"{row.facts}{DASH}{row.tail}"
    return row.facts or row.tail


def _line(path: str, row: Row) -> str:
    detail = _detail(row)
    if detail:
        return f"- [{row.title}]({path}){DASH}{detail}"
    return f"- [{row.title}]({path})"


def render(index: Index) -> str:
    lines: dict[str, list[str]] = defaultdict(list)
    for path in sorted(index.rows):
        row = index.rows[path]
        lines[row.section].append(_line(path, row))
    sections = [(name, "\n".join(lines[name]) + "\n") for name in SECTIONS.values() if name in lines]
    return join(index.parts, sections)
