"""Joining the sections that a merge has doubled, in Markdown, reStructuredText and AsciiDoc."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from add_git.text import keep_ends

_MARKED = re.compile(r"(#{1,6}|={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"""([-=~^"'+*#])\1{2,}""")
_FENCE = re.compile(r"```+|~~~+")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s")
_MARKDOWN_LEVELS = {"=": 1, "-": 2}

Titles = tuple[str, ...]
"""A section's title, after those of the sections that hold it."""


class _Heading(NamedTuple):
    start: int
    end: int
    title: str
    style: str
    """Its marks, such as `##`, or the character that underlines it. That is doubled if it has an overline too."""
    is_underlined: bool


@dataclass
class _Section:
    titles: Titles
    level: int
    heading: list[str]
    """With the blank lines above it."""
    body: list[str]
    children: list["_Section"] = field(default_factory=list)

    def walk(self) -> Iterator["_Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


def join_doubled(merged: str, ours: str, theirs: str) -> str:
    """A heading that each side has once stands once, with the lines of both under it."""
    our_counts = _counts(ours)
    their_counts = _counts(theirs)
    single = {titles for titles in our_counts if our_counts[titles] == their_counts[titles] == 1}
    document = _parse(merged)
    _join_children(document, single)
    return "".join(line for section in document.walk() for line in section.heading + section.body)


def _counts(text: str) -> Counter[Titles]:
    return Counter(section.titles for section in _parse(text).walk())


def _join_children(parent: _Section, single: set[Titles]) -> None:
    first_with: dict[Titles, _Section] = {}
    kept = []
    for child in parent.children:
        first = first_with.setdefault(child.titles, child)
        if first is child or child.titles not in single:
            kept.append(child)
        else:
            first.body = _joined_bodies(first.body, child.body)
            first.children += child.children
    parent.children = kept
    for child in kept:
        _join_children(child, single)


def _joined_bodies(first: list[str], second: list[str]) -> list[str]:
    """A blank line would split a list in two."""
    if first == second:
        return first
    start = next((number for number, line in enumerate(second) if line.strip()), 0)
    ends_in_list = bool(first) and (_LIST_ITEM.match(first[-1]) or first[-1].startswith(" "))
    if ends_in_list and second and _LIST_ITEM.match(second[start]):
        return first + second[start:]
    return first + second


def _parse(text: str) -> _Section:
    lines = keep_ends(text)
    headings = list(_headings([line.rstrip() for line in lines]))
    document = _Section((), 0, [], [])
    open_sections = [document]
    position = 0
    for heading, level in zip(headings, _levels(headings), strict=True):
        start = heading.start
        while start > position and not lines[start - 1].strip():
            start -= 1
        open_sections[-1].body = lines[position:start]
        while open_sections[-1].level >= level:
            open_sections.pop()
        parent = open_sections[-1]
        section = _Section((*parent.titles, heading.title), level, lines[start : heading.end], [])
        parent.children.append(section)
        open_sections.append(section)
        position = heading.end
    open_sections[-1].body = lines[position:]
    return document


def _levels(headings: list[_Heading]) -> Iterator[int]:
    """In reStructuredText, the order in which the styles first appear gives their levels."""
    styles = list(dict.fromkeys(heading.style for heading in headings))
    is_markdown = not all(heading.is_underlined for heading in headings)
    for heading in headings:
        if not heading.is_underlined:
            yield len(heading.style)
        elif is_markdown and heading.style in _MARKDOWN_LEVELS:
            yield _MARKDOWN_LEVELS[heading.style]
        else:
            yield styles.index(heading.style) + 1


def _headings(lines: list[str]) -> Iterator[_Heading]:
    number = 0
    while number < len(lines):
        heading = _heading_at(lines, number)
        fence = _FENCE.match(lines[number])
        if heading:
            yield heading
            number = heading.end
        elif fence:
            closing = (later for later in range(number + 1, len(lines)) if lines[later].startswith(fence[0]))
            number = next(closing, len(lines)) + 1
        else:
            number += 1


def _heading_at(lines: list[str], number: int) -> _Heading | None:
    first, second, third = [*lines[number : number + 3], "", ""][:3]
    marked = _MARKED.fullmatch(first)
    if marked:
        return _Heading(number, number + 1, marked[2], marked[1], is_underlined=False)
    if first == third and _underlines(third, second.strip()):
        return _Heading(number, number + 3, second.strip(), third[:2], is_underlined=True)
    if _underlines(second, first):
        return _Heading(number, number + 2, first, second[0], is_underlined=True)
    return None


def _underlines(line: str, title: str) -> bool:
    is_title = bool(title[:1].strip()) and not _LIST_ITEM.match(title) and not _FENCE.match(title)
    if not is_title or not _UNDERLINE.fullmatch(line):
        return False
    return line[0] in _MARKDOWN_LEVELS or len(line) >= len(title)
