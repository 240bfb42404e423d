"""What index.md and log.md share: an authored head, a compiled region, and authored notes."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.markers import is_marker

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


def join(parts: Parts, sections: Iterable[tuple[str, str]]) -> str:
    compiled = [f"## {name}\n\n{text}" for name, text in sections]
    blocks = [parts.front, parts.head, *compiled, _with_strays(parts.notes, parts.strays)]
    return "\n".join(filter(None, blocks))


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


def _with_strays(notes: str, strays: list[str]) -> str:
    """The notes, a blank line, and the stray lines."""
    if not strays:
        return notes
    notes = notes or NOTES
    while not notes.endswith("\n\n"):
        notes += "\n"
    return notes + "\n".join(strays) + "\n"
