"""What index.md and log.md share: an authored head, a compiled region, and authored notes."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from add_git.bundle import layout
from add_git.frontmatter.markers import is_marker

NOTES = "## Notes\n"

_FRONTMATTER = re.compile(r"---[^\S\n]*(?:(?:\n.*)*?\n---[^\S\n]*)?(?:\n|\Z)")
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


def split(text: str, new_head: str) -> tuple[Parts, str] | None:
    """The authored parts of plain text, and its compiled region; None if it has a body but no marker."""
    # A frontmatter that never closes leaves only its opening line out of the body.
    opened = _FRONTMATTER.match(text)
    front, body = (opened[0].removesuffix("\n") + "\n", text[opened.end() :]) if opened else ("", text)
    marker = body.find(layout.COMPILED_MARK)
    if marker < 0:
        return None if body.strip() else (Parts(front, f"{new_head}\n", "", []), "")
    end = _line_end(body, marker)
    if body.rfind("<!--", 0, end) > body.rfind("-->", 0, end):
        # The engine cuts a comment of several lines after its first, so it may never close.
        closed = body.find("-->", end)
        end = _line_end(body, closed) if closed > 0 and body.find("\n## ", end, closed) < 0 else end
    notes = found.start() + 1 if (found := _NOTES.search(body, end)) else len(body)
    return Parts(front, re.sub(r"\A\s*\n", "", body[:end]) + "\n", body[notes:], []), body[end:notes]


def _line_end(text: str, start: int) -> int:
    return end if (end := text.find("\n", start)) >= 0 else len(text)


def lines(compiled: str, skipping: Collection[str] = ()) -> list[str]:
    found = (line.rstrip() for line in compiled.split("\n") if line not in skipping)
    return [line for line in found if line and (line[0] == "-" or not is_marker(line))]


def with_strays(notes: str, strays: list[str]) -> str:
    if not strays:
        return notes
    notes = notes or NOTES
    return notes + "\n" * (2 - (len(notes) - len(notes.rstrip("\n")))) + "".join(f"{line}\n" for line in strays)


def join(parts: Parts, sections: Iterable[tuple[str, str]]) -> str:
    compiled = (f"## {name}\n\n{text}" for name, text in sections)
    return "\n".join(filter(None, [parts.front, parts.head, *compiled, with_strays(parts.notes, parts.strays)]))
