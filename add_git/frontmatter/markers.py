"""Git's conflict markers, and the code fences within which they are only text."""

import re
from collections.abc import Iterator

_MARKER = re.compile(r"(?:<{7,}|\|{7,}|>{7,})(?: |$)|={7,}$")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


def is_marker(line: str) -> bool:
    return _MARKER.match(line.rstrip()) is not None


def outside_fences(lines: list[str], start: int = 0) -> Iterator[tuple[int, str]]:
    """Numbered lines that are in no code fence. A fence that never closes hides nothing."""
    fence, opened = "", 0
    for at in range(start, len(lines)):
        found = _FENCE.match(lines[at])
        if not fence and found:
            fence, opened = found[1], at
        elif not fence:
            yield at, lines[at]
        elif found and found[1].startswith(fence) and found[1] == lines[at].strip():
            fence = ""
    if fence:
        yield from enumerate(lines[opened + 1 :], opened + 1)


def first_conflict(lines: list[str]) -> int | None:
    """The line, from 1, of an unresolved conflict. A row of `=` alone may underline a heading, and of `>` quote."""
    divided = False
    for at, line in outside_fences(lines):
        if line.startswith(("<", "=", ">")) and is_marker(line):
            if line[0] == "<" or (line[0] == ">" and divided):
                return at + 1
            divided = divided or line[0] == "="
    return None
