"""Line ends, the byte order mark and the final newline are taken off for a merge, and put back after it."""

from add_git.frontmatter.markers import is_marker
from add_git.text import BOM, keep_ends, line_end, plain
from add_git.threeway import Sides


def unstyled(text: str) -> str:
    text = plain(text)
    if _lacks_final_newline(text):
        return f"{text}\n"
    return text


def restyled(merged: str, sides: Sides[str]) -> str:
    merged = _with_line_ends(merged, sides)
    if sides.map(_lacks_final_newline).changed and not _ends_with_marker(merged):
        merged = merged.removesuffix("\n").removesuffix("\r")
    has_bom = sides.map(lambda text: text.startswith(BOM))
    if has_bom.changed:
        return BOM + merged
    return merged


def _lacks_final_newline(text: str) -> bool:
    return bool(text) and not text.endswith("\n")


def _ends_with_marker(text: str) -> bool:
    last_line = text.rstrip().rpartition("\n")[2]
    return is_marker(last_line)


def _with_line_ends(merged: str, sides: Sides[str]) -> str:
    usual_end = sides.map(line_end).changed
    unusual_ends = _unusual_ends(sides.ours) | _unusual_ends(sides.theirs)
    if not unusual_ends:
        return merged.replace("\n", usual_end)
    lines = []
    for name, line in _named_lines(merged):
        lines.append(line[:-1] + unusual_ends.get(name, usual_end))
    return "".join(lines)


def _unusual_ends(text: str) -> dict[str, str]:
    """In a file with mixed line ends, the end of each line that differs from the first, by the line's name."""
    is_uniform = text.count("\r\n") in (0, text.count("\n"))
    if is_uniform:
        return {}
    usual_end = line_end(text)
    ends = {}
    for name, line in _named_lines(text.removeprefix(BOM)):
        if line.endswith("\n") and line_end(line) != usual_end:
            ends[name] = line_end(line)
    return ends


def _named_lines(text: str) -> list[tuple[str, str]]:
    """Pairs each line with a name that a merge keeps: its own text or, if it is blank, that of the line above."""
    named = []
    above = ""
    for line in keep_ends(text):
        content = line.rstrip("\r\n")
        name = content or f"\n{above}"
        named.append((name, line))
        above = content
    return named
