"""log.md: one line for each stamp, by day and newest first, above a person's notes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from add_git.bundle import layout, pins
from add_git.bundle.node import Node, Stamp
from add_git.bundle.values import shown
from add_git.merge import region
from add_git.merge.region import Parts

HEAD = f"# log\n\n<!-- {layout.COMPILED_MARK}: add-git sync rewrites the days from the stamps. Write under Notes. -->"
_UNDATED = "Undated"

_DAY = re.compile(rf"## (\d{{4}}-\d\d-\d\d|{_UNDATED})")
_LINE = re.compile(r"- \[(?:[^\]\\\n]++|\\.)*+\]\(((?:[^()\\\n]++|\\.)++(?<=\.md))\): `([^`\n]*+)`")
_ALL_COMPILED = re.compile(r"(?:- \[[^\]\\\n]*+\]\([^()\\\n]++(?<=\.md)\): `[^`\n]*+`\n|\n|## \d{4}-\d\d-\d\d\n)*+")
_MARKDOWN_SIGN = r"[\\()\[\]<>`*]"
_SIGNER_KEYS = ("by", "authority")
# These keys have their own place at the start of a line, or are not logged.
_SKIPPED_KEYS = ("act", "outcome", *_SIGNER_KEYS, *pins.FROZEN_KEYS, "signed_as", "nonce", "signature")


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
    day = stamp.date
    values = {key: shown(value) for key, value in stamp.values.items()}
    if values.get("at") == day:
        del values["at"]
    if "receipt" in values:
        values["receipt"] = values["receipt"].rpartition(".d/")[2]
    # The text goes in a code span, which only a backtick or a line break could end.
    text = " · ".join(_phrases(values)).replace("`", "'")
    return Entry(day, " ".join(text.split()))


def _phrases(values: dict[str, str]) -> list[str]:
    phrases = [f"{values.get('act', 'stamp')} {values.get('outcome', '')}"]
    for key in _SIGNER_KEYS:
        if key in values:
            phrases.append(f"{key} {values[key]}")
    for key, text in values.items():
        if key not in _SKIPPED_KEYS and "sha256:" not in text:
            phrases.append(f"{key} {text}")
    return phrases


def parse(text: str) -> Log | None:
    """None if the file has a body that was never declared compiled."""
    split = region.split_region(text, HEAD)
    if split is None:
        return None
    parts, compiled = split
    return _read(parts, compiled)


def authored(text: str) -> Parts | None:
    """What people wrote in the log."""
    split = region.split_region(text, HEAD)
    if split is None:
        return None
    parts, compiled = split
    # Most logs have no hand-written line among the days, and one search shows that.
    if _ALL_COMPILED.fullmatch(compiled):
        return parts
    return _read(parts, compiled).parts


def _read(parts: Parts, compiled: str) -> Log:
    entries: dict[str, list[Entry]] = defaultdict(list)
    day = ""
    day_of_last_stray = ""
    for line in region.lines(compiled):
        if heading := _DAY.fullmatch(line):
            day = heading[1].removeprefix(_UNDATED)
        elif found := _LINE.fullmatch(line):
            entries[found[1]].append(Entry(day, found[2]))
        else:
            # A hand-written line takes its day along to the notes.
            if day and day != day_of_last_stray:
                parts.strays.append(f"### {day}")
            parts.strays.append(line)
            day_of_last_stray = day
    return Log(parts, {path: newest_first[::-1] for path, newest_first in entries.items()})


def facts(node: Node) -> Days | None:
    if "verified" not in node.values:
        return None
    entries = list(filter(None, map(entry, node.stamps)))
    return _days(_link_target(node.path), entries)


def _link_target(path: str) -> str:
    escaped = re.sub(_MARKDOWN_SIGN, r"\\\g<0>", path)
    return escaped.replace(" ", "%20").replace("\n", "%0A")


def _days(path: str, entries: list[Entry]) -> Days:
    days: dict[str, str] = {}
    link = f"- [{layout.slug(path)}]({path}): "
    for day, text in reversed(entries):
        days[day] = days.get(day, "") + f"{link}`{text}`\n"
    return [path, days]


def render(log: Log) -> str:
    nodes = [_days(path, entries) for path, entries in log.entries.items()]
    return joined(log.parts, nodes)


def joined(parts: Parts, nodes: Iterable[Days]) -> str:
    """The log's text, from its authored parts and the `facts` of each node."""
    days: dict[str, list[str]] = defaultdict(list)
    for _, lines_by_day in sorted(nodes, key=lambda node: node[0]):
        for day, lines in lines_by_day.items():
            days[day].append(lines)
    sections = [(day or _UNDATED, "".join(days[day])) for day in sorted(days, reverse=True)]
    notes = parts.notes or region.NOTES
    return region.join(parts._replace(notes=notes), sections)
