"""Merging prose to which both sides only added lines."""

from add_git.git import textmerge
from add_git.merge.headings import join_doubled
from add_git.text import BOM
from add_git.threeway import Sides


def keep_both(texts: Sides[str]) -> str | None:
    """Every line of both sides, but a heading of both only once. None if a side has changed or removed a line."""
    if any("\0" in text for text in texts):
        return None
    if not only_adds(texts.base, texts.ours) or not only_adds(texts.base, texts.theirs):
        return None
    line_end = "\n"
    if any("\r\n" in text for text in texts):
        line_end = "\r\n"
    whole = texts.map(lambda text: _as_whole_lines(text, line_end))
    merged = textmerge.union(*whole)

    # Git's diff may take an old line for a new one, and the merge then has it twice.
    counts = texts.map(lambda text: len(_lines(text)))
    if len(_lines(merged)) > counts.ours + counts.theirs - counts.base:
        return None
    merged = join_doubled(merged, whole.ours, whole.theirs)
    if not texts.map(lambda text: text.endswith("\n")).changed:
        merged = merged.removesuffix("\n").removesuffix("\r")
    if texts.map(lambda text: text.startswith(BOM)).changed:
        merged = BOM + merged
    return merged


def only_adds(old: str, new: str) -> bool:
    """Whether the new text has every line of the old one, in the same order."""
    remaining = iter(_lines(new))
    return all(line in remaining for line in _lines(old))


def _lines(text: str) -> list[str]:
    whole = _as_whole_lines(text, "\n").replace("\r\n", "\n")
    return whole.split("\n")[:-1]


def _as_whole_lines(text: str, line_end: str) -> str:
    """To git, a line that gains a line end or loses the BOM is another line."""
    text = text.removeprefix(BOM)
    if text and not text.endswith("\n"):
        return text + line_end
    return text
