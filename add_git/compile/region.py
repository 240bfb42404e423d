"""What index.md and log.md share: an authored head, a compiled region, and authored notes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from add_git.bundle import frontmatter, layout
from add_git.bundle.markers import is_marker

NOTES = "## Notes\n"


class Parts(NamedTuple):
    front: str
    """The frontmatter, with its fences."""
    head: str
    """From there to the end of the marker."""
    notes: str
    """From the `## Notes` heading on, verbatim."""
    strays: list[str]
    """Lines that a person wrote in the compiled region. They are rendered under the notes."""


def split(text: str, new_head: str) -> tuple[Parts, list[str]] | None:
    """The authored parts of plain text and the lines of its compiled region; None if it has a body but no marker."""
    lines = text.split("\n")
    start = frontmatter.read(lines).body_start
    front = "".join(f"{line}\n" for line in lines[:start])
    body = lines[start:]
    marker = next((at for at, line in enumerate(body) if layout.COMPILED_MARK in line), None)
    if marker is None:
        return None if "".join(body).strip() else (Parts(front, f"{new_head}\n", "", []), [])
    end = marker
    above = "\n".join(body[: marker + 1])
    if above.rfind("<!--") > above.rfind("-->"):
        # The engine cuts a comment of several lines after its first, so it may never close.
        for at in range(marker + 1, len(body)):
            if body[at].startswith("## "):
                break
            if "-->" in body[at]:
                end = at
                break
    notes = next((at for at in range(end + 1, len(body)) if re.fullmatch(r"## notes\s*", body[at], re.I)), len(body))
    head = re.sub(r"\A\s*\n", "", "\n".join(body[: end + 1])) + "\n"
    compiled = [line.rstrip() for line in body[end + 1 : notes] if line.strip() and not is_marker(line)]
    return Parts(front, head, "\n".join(body[notes:]), []), compiled


def with_strays(notes: str, strays: list[str]) -> str:
    if not strays:
        return notes
    notes = notes or NOTES
    return notes + "\n" * (2 - (len(notes) - len(notes.rstrip("\n")))) + "".join(f"{line}\n" for line in strays)


def join(parts: Parts, sections: Iterable[tuple[str, list[str]]]) -> str:
    compiled = (f"## {name}\n\n" + "".join(f"{line}\n" for line in lines) for name, lines in sections)
    return "\n".join(filter(None, [parts.front, parts.head, *compiled, with_strays(parts.notes, parts.strays)]))
