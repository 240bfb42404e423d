"""Git's text merge, and conflict markers for what a person must decide."""

from add_git.base.text import keep_ends
from add_git.base.threeway import Sides
from add_git.git import textmerge

LABELS = Sides("base", "ours", "theirs")


class Conflicts:
    """Collects the reason for each conflict that it writes."""

    def __init__(self, labels: Sides[str] = LABELS, marker_size: int = 7) -> None:
        self.labels = labels
        self.marker_size = marker_size
        self.new_ids: list[tuple[str, str]] = []
        """The old and the new id of each incoming lesson that gave way to one of ours."""
        self.reasons: list[str] = []

    def attempt(self, texts: Sides[str]) -> str | None:
        """Git's merge of the texts, if it is clean."""
        merged, conflicted = self._merge(texts)
        if conflicted:
            return None
        return merged

    def text(self, texts: Sides[str], reason: str) -> str:
        """Git's merge of the texts, with markers where it needs them."""
        merged, conflicted = self._merge(texts)
        if conflicted:
            self.reasons.append(reason)
        return merged

    def mark(self, texts: Sides[str], reason: str, *, whole: bool = False) -> str:
        """Both sides, with markers round the lines in which they differ, or round the whole."""
        self.reasons.append(reason)
        lines = texts.map(keep_ends)
        if whole:
            return self._between_markers(lines)

        above = _common_start(lines.ours, lines.theirs)
        lines = lines.map(lambda side: _without_start(side, above))
        below = _common_end(lines.ours, lines.theirs)
        lines = lines.map(lambda side: _without_end(side, below))
        return "".join([*above, self._between_markers(lines), *below])

    def _merge(self, texts: Sides[str]) -> tuple[str, bool]:
        if not texts.clashes:
            return texts.changed, False
        return textmerge.merge(*texts, self.labels, self.marker_size)

    def _between_markers(self, lines: Sides[list[str]]) -> str:
        marked = [self._marker("<", self.labels.ours), *lines.ours]
        if textmerge.shows_base():
            marked += [self._marker("|", self.labels.base), *lines.base]
        marked += [self._marker("=", ""), *lines.theirs, self._marker(">", self.labels.theirs)]
        return "".join(marked)

    def _marker(self, char: str, label: str) -> str:
        return f"{char * self.marker_size} {label}".rstrip() + "\n"


def _common_start(one: list[str], other: list[str]) -> list[str]:
    common = []
    for line, other_line in zip(one, other, strict=False):
        if line != other_line:
            break
        common.append(line)
    return common


def _common_end(one: list[str], other: list[str]) -> list[str]:
    backwards = _common_start(one[::-1], other[::-1])
    return backwards[::-1]


def _without_start(lines: list[str], start: list[str]) -> list[str]:
    """Drops as much of `start` as the lines begin with."""
    count = len(_common_start(lines, start))
    return lines[count:]


def _without_end(lines: list[str], end: list[str]) -> list[str]:
    """Drops as much of `end` as the lines end with."""
    count = len(_common_end(lines, end))
    return lines[: len(lines) - count]
