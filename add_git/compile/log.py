"""log.md: one line for each stamp, by day and newest first, above a person's notes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from add_git.bundle import layout, pins
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.bundle.values import shown
from add_git.compile import region
from add_git.compile.region import Parts

HEAD = f"# log\n\n<!-- {layout.COMPILED_MARK}: add-git sync rewrites the days from the stamps. Write under Notes. -->"
UNDATED = "Undated"

_DAY = re.compile(rf"## (\d{{4}}-\d\d-\d\d|{UNDATED})")
_LINE = re.compile(r"- \[(?:[^\]\\]|\\.)*\]\(((?:[^()\\]|\\.)+\.md)\): `([^`]*)`")
_LEADING = ("act", "outcome", "by", "authority")
_UNSAID = (*_LEADING, pins.SCOPE, pins.RAILS)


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
    values = {key: shown(value) for key, value in stamp.values.items()}
    if values.get("at") == stamp.date:
        del values["at"]
    if "receipt" in values:
        values["receipt"] = values["receipt"].rpartition(".d/")[2]
    words = [f"{values.get('act', 'stamp')} {values.get('outcome', '')}"]
    words += [f"{key} {values[key]}" for key in _LEADING[2:] if key in values]
    words += [f"{key} {text}" for key, text in values.items() if key not in _UNSAID and "sha256:" not in text]
    # Within a code span nothing is markdown.
    return Entry(stamp.date, " ".join(" · ".join(words).replace("`", "'").split()))


def parse(text: str) -> Log | None:
    """None if the file has a body that was never declared compiled."""
    split = region.split(text, HEAD)
    if split is None:
        return None
    parts, lines = split
    entries: dict[str, list[Entry]] = defaultdict(list)
    day = dated_strays = ""
    for line in lines:
        if heading := _DAY.fullmatch(line):
            day = heading[1].removeprefix(UNDATED)
        elif found := _LINE.fullmatch(line):
            entries[found[1]].append(Entry(day, found[2]))
        else:
            parts.strays.extend([f"### {day}", line] if day != dated_strays and day else [line])
            dated_strays = day
    return Log(parts, {path: newest_first[::-1] for path, newest_first in entries.items()})


def rebuilt(log: Log, nodes: Iterable[Node]) -> Log:
    entries = {_escaped(node.path): [found for stamp in node.stamps if (found := entry(stamp))] for node in nodes}
    return Log(log.parts, entries)


def _escaped(path: str) -> str:
    return re.sub(r"[\\()\[\]<>`*]", r"\\\g<0>", path).replace(" ", "%20").replace("\n", "%0A")


def render(log: Log) -> str:
    days: dict[str, list[str]] = defaultdict(list)
    for path in sorted(log.entries):
        for day, text in reversed(log.entries[path]):
            days[day].append(f"- [{layout.slug(path)}]({path}): `{text}`")
    sections = ((day or UNDATED, days[day]) for day in sorted(days, reverse=True))
    return region.join(log.parts._replace(notes=log.parts.notes or region.NOTES), sections)
