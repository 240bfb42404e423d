"""Git's conflict markers, and the code fences within which they are only text."""

import re
from collections.abc import Iterator

_MARKER = re.compile(r"(?:<{7,}|\|{7,}|>{7,})(?: |$)|={7,}$")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


def is_marker(line: str) -> bool:
    return _MARKER.match(line.rstrip()) is not None


def outside_fences(lines: list[str], start: int = 0) -> Iterator[tuple[int, str]]:
    """Numbered lines that are in no code fence. A fence that never closes hides nothing."""
    fence = ""
    fenced_from = 0
    for at in range(start, len(lines)):
        line = lines[at]
        found = _FENCE.match(line)
        if fence:
            if found and found[1].startswith(fence) and found[1] == line.strip():
                fence = ""
        elif found:
            fence = found[1]
            fenced_from = at + 1
        else:
            yield at, line
    if fence:
        yield from enumerate(lines[fenced_from:], fenced_from)


def first_conflict(lines: list[str]) -> int | None:
    """The line, counted from 1, of an unresolved conflict."""
    seen_divider = False
    for at, line in outside_fences(lines):
        if not line.startswith(("<", "=", ">")) or not is_marker(line):
            continue
        # Alone, a row of `=` may underline a heading, and a row of `>` may start a quotation.
        if line[0] == "=":
            seen_divider = True
        elif line[0] == "<" or seen_divider:
            return at + 1
    return None
