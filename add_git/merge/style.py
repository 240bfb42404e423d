"""Line ends, the byte order mark and the final newline: taken off for a merge, and put back after."""

from add_git.frontmatter.markers import is_marker
from add_git.text import BOM, keep_ends, line_end, plain
from add_git.threeway import Sides


def unstyled(text: str) -> str:
    text = plain(text)
    return text if not text or text.endswith("\n") else f"{text}\n"


def restyled(merged: str, sides: Sides[str]) -> str:
    usual = sides.map(line_end).changed
    odd = {place: end for side in sides[1:] for place, end in _odd_ends(side).items()}
    if odd:
        lines = keep_ends(merged)
        ends = (odd.get(place, usual) for place in _places(lines))
        merged = "".join(line[:-1] + end for line, end in zip(lines, ends, strict=True))
    else:
        merged = merged.replace("\n", usual)
    unfinished = sides.map(lambda text: bool(text) and not text.endswith("\n")).changed
    if unfinished and not is_marker(merged.rstrip().rpartition("\n")[2]):
        merged = merged.removesuffix("\n").removesuffix("\r")
    return BOM + merged if sides.map(lambda text: text.startswith(BOM)).changed else merged


def _places(lines: list[str]) -> list[str]:
    """Names each line by its text, and a blank one by the line above."""
    texts = [line.rstrip("\r\n") for line in lines]
    return [text or f"\n{above}" for above, text in zip(["", *texts], texts, strict=False)]


def _odd_ends(text: str) -> dict[str, str]:
    """In a file with mixed line ends, the lines that end unlike its first."""
    if text.count("\r\n") in (0, text.count("\n")):
        return {}
    lines = keep_ends(text.removeprefix(BOM))
    ends = zip(_places(lines), lines, strict=True)
    return {place: line_end(line) for place, line in ends if line.endswith("\n") and line_end(line) != line_end(text)}
