"""Markdown for a job summary, in which text from a file stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git.base.text import count, encode, safe, visible

# GitHub drops a job summary of more than 1 MiB. The rest is left for the notices of what was cut.
MAX_BYTES = 1_000_000
# However long the more important sections are, each other one keeps this share of the page.
_RESERVED_PERCENT = 3

_SIGNIFICANT = re.compile(
    r"""[\\`*\[\]<>&|~\#$]
    | (?<![^\W_])_ | _(?![^\W_])   # An underscore at the edge of a word is emphasis.
    """,
    re.VERBOSE,
)
_STARTS_A_BLOCK = re.compile(r"^[-+=:]|^\d(?=\d*[.)](?:\s|$))")
# GitHub finds addresses, mentions, issue numbers and emoji after it has decoded the text, everywhere but in code.
_LINKED_BY_GITHUB = re.compile(r"@|://|www\.|\#\d|\bgh-\d|(?<![:\w]):[\w+-]+:", re.IGNORECASE)


def escaped(text: str) -> str:
    """One line that shows as it was written."""
    line = " ".join(_escaped_word(word) for word in visible(text).strip().split(" "))
    return _STARTS_A_BLOCK.sub(_reference, line)


def _escaped_word(word: str) -> str:
    if _LINKED_BY_GITHUB.search(word):
        return code(word)
    return _SIGNIFICANT.sub(_reference, word)


def _reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def code(text: str) -> str:
    shown = visible(text)
    if not shown:
        return ""
    ticks = _more_backticks_than(shown)
    if "`" in shown:
        shown = f" {shown} "
    return safe(f"{ticks}{shown}{ticks}")


def code_block(language: str, lines: Iterable[str]) -> str:
    text = "\n".join(map(safe, lines))
    fence = _more_backticks_than(text).ljust(3, "`")
    return f"{fence}{language}\n{text}\n{fence}"


def _more_backticks_than(text: str) -> str:
    longest: str = max(re.findall("`+", text), key=len, default="")
    return f"{longest}`"


def table_head(*titles: str) -> str:
    return f"{table_row(*titles)}\n{table_row(*['---'] * len(titles))}"


def table_row(*cells: str) -> str:
    """The cells are markdown already. A bar would end a cell even within code."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


class Section(NamedTuple):
    head: str
    """What comes before the entries, such as a heading and the head of a table."""
    entries: Sequence[str]
    """The most important first. Each is kept or cut whole."""
    noun: str
    """What one entry is."""


def page(top: str, sections: Sequence[Section], max_bytes: int = MAX_BYTES) -> str:
    """The sections are in the order of their importance. One with no entries is left out."""
    sections = [section for section in sections if section.entries]
    reserves = [min(_size(section.entries), max_bytes * _RESERVED_PERCENT // 100) for section in sections]
    room = max_bytes - _size([top, *(section.head for section in sections)]) - sum(reserves)
    parts = [top]
    for section, reserve in zip(sections, reserves, strict=True):
        kept = _fitting(section.entries, room + reserve)
        room += reserve - _size(kept)
        parts.append("\n".join([section.head, *kept]).strip("\n"))
        cut = len(section.entries) - len(kept)
        if cut:
            parts.append(f"**Cut to fit a job summary: {count(cut, section.noun)}.**")
    return "\n\n".join(parts)


def _fitting(entries: Sequence[str], room: int) -> list[str]:
    """One entry that is too long does not take those after it along."""
    kept = []
    for entry in entries:
        size = _size([entry])
        if size <= room:
            kept.append(entry)
            room -= size
    return kept


def _size(texts: Iterable[str]) -> int:
    """On Windows each line end takes two bytes."""
    return sum(len(encode(f"{text}\n")) + text.count("\n") + 1 for text in texts)
