"""log.md: one line for each stamp, by day and newest first, above a person's notes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from add_git.bundle import layout, pins
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.compile import region
from add_git.compile.region import Parts
from add_git.frontmatter.values import shown

HEAD = f"# log\n\n<!-- {layout.COMPILED_MARK}: add-git sync rewrites the days from the stamps. Write under Notes. -->"
UNDATED = "Undated"

_DAY = re.compile(rf"## (\d{{4}}-\d\d-\d\d|{UNDATED})")
_LINE = re.compile(r"- \[(?:[^\]\\\n]++|\\.)*+\]\(((?:[^()\\\n]++|\\.)++(?<=\.md))\): `([^`\n]*+)`")
_ALL_COMPILED = re.compile(r"(?:- \[[^\]\\\n]*+\]\([^()\\\n]++(?<=\.md)\): `[^`\n]*+`\n|\n|## \d{4}-\d\d-\d\d\n)*+")
_LEADING = ("act", "outcome", "by", "authority")
_UNSAID = (*_LEADING, *pins.FROZEN_KEYS)


Days: TypeAlias = list[Any]
"""A node's path as the log writes it, and its lines by day."""


class Entry(NamedTuple):
    day: str
    text: str


class Log(NamedTuple):
    parts: Parts
    entries: dict[str, list[Entry]]
    """By node, as the log writes its path, and oldest first."""


def entry(stamp: Stamp) -> Entry | None:
    """All that a stamp says but its digests and pins."""
    if stamp.act == "brief":
        return None
    values = {key: value if isinstance(value, str) else shown(value) for key, value in stamp.values.items()}
    if values.get("at") == (day := stamp.date):
        del values["at"]
    if "receipt" in values:
        values["receipt"] = values["receipt"].rpartition(".d/")[2]
    words = [f"{values.get('act', 'stamp')} {values.get('outcome', '')}"]
    words += [f"{key} {values[key]}" for key in _LEADING[2:] if key in values]
    words += [f"{key} {text}" for key, text in values.items() if key not in _UNSAID and "sha256:" not in text]
    # Within a code span nothing is markdown.
    return Entry(day, " ".join(" · ".join(words).replace("`", "'").split()))


def parse(text: str) -> Log | None:
    """None if the file has a body that was never declared compiled."""
    split = region.split(text, HEAD)
    return _read(*split) if split else None


def authored(text: str) -> Parts | None:
    """What people wrote in it. Most logs have no line of theirs among the days, and one search shows that."""
    split = region.split(text, HEAD)
    if not split:
        return None
    return split[0] if _ALL_COMPILED.fullmatch(split[1]) else _read(*split).parts


def _read(parts: Parts, compiled: str) -> Log:
    entries: dict[str, list[Entry]] = defaultdict(list)
    day = dated_strays = ""
    for line in region.lines(compiled):
        if heading := _DAY.fullmatch(line):
            day = heading[1].removeprefix(UNDATED)
        elif found := _LINE.fullmatch(line):
            entries[found[1]].append(Entry(day, found[2]))
        else:
            parts.strays.extend([f"### {day}", line] if day != dated_strays and day else [line])
            dated_strays = day
    return Log(parts, {path: newest_first[::-1] for path, newest_first in entries.items()})


def facts(node: Node) -> Days | None:
    if "verified" not in node.values:
        return None
    escaped = re.sub(r"[\\()\[\]<>`*]", r"\\\g<0>", node.path).replace(" ", "%20").replace("\n", "%0A")
    return _days(escaped, [found for stamp in node.stamps if (found := entry(stamp))])


def _days(path: str, entries: list[Entry]) -> Days:
    days: dict[str, str] = {}
    link = f"- [{layout.slug(path)}]({path}): "
    for day, text in reversed(entries):
        days[day] = f"{days.get(day, '')}{link}`{text}`\n"
    return [path, days]


def render(log: Log) -> str:
    return joined(log.parts, (_days(path, entries) for path, entries in log.entries.items()))


def joined(parts: Parts, nodes: Iterable[Days]) -> str:
    days: dict[str, list[str]] = defaultdict(list)
    for _, own in sorted(nodes, key=lambda node: node[0]):
        for day, lines in own.items():
            days[day].append(lines)
    sections = ((day or UNDATED, "".join(days[day])) for day in sorted(days, reverse=True))
    return region.join(parts._replace(notes=parts.notes or region.NOTES), sections)
