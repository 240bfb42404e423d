"""Where a merge turns to git's text merge, and how it marks what a person must decide."""

from add_git.git import textmerge
from add_git.text import keep_ends
from add_git.threeway import Sides

LABELS = Sides("base", "ours", "theirs")


def _shared_start(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (mine, yours) in pairs if mine != yours), min(len(one), len(other)))


class Conflicts:
    """Collects the reason for each conflict that it writes."""

    def __init__(self, labels: Sides[str] = LABELS, marker_size: int = 7) -> None:
        self.labels = labels
        self.marker_size = marker_size
        self.reasons: list[str] = []

    def attempt(self, texts: Sides[str]) -> str | None:
        """Git's merge of the texts, if it is clean."""
        merged, conflicted = self._merge(texts)
        return None if conflicted else merged

    def text(self, texts: Sides[str], reason: str) -> str:
        """Git's merge of the texts, with markers where it needs them."""
        merged, conflicted = self._merge(texts)
        if conflicted:
            self.reasons.append(reason)
        return merged

    def _merge(self, texts: Sides[str]) -> tuple[str, bool]:
        return textmerge.merge(*texts, self.labels, self.marker_size) if texts.clashes else (texts.changed, False)

    def mark(self, texts: Sides[str], reason: str, *, whole: bool = False) -> str:
        """Both sides, with markers round the lines in which they differ, or round the whole."""
        self.reasons.append(reason)
        base, ours, theirs = texts.map(keep_ends)
        before = 0 if whole else _shared_start(ours, theirs)
        after = 0 if whole else _shared_start(ours[before:][::-1], theirs[before:][::-1])
        opening, closing = ours[:before], ours[len(ours) - after :]
        lines = [*opening, self._marker("<", self.labels.ours), *ours[before : len(ours) - after]]
        if textmerge.shows_base():
            base = base[_shared_start(base, opening) :]
            base = base[: len(base) - _shared_start(base[::-1], closing[::-1])]
            lines += [self._marker("|", self.labels.base), *base]
        lines += [self._marker("=", ""), *theirs[before : len(theirs) - after], self._marker(">", self.labels.theirs)]
        return "".join([*lines, *closing])

    def _marker(self, char: str, label: str) -> str:
        return f"{char * self.marker_size} {label}".rstrip() + "\n"
