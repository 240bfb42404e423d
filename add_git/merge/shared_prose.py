"""Keeping both sides' lines in shared prose, such as a changelog."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from add_git.base.text import BOM, keep_ends
from add_git.base.threeway import Sides
from add_git.bundle.scope import Paths, holds
from add_git.git import operation, textmerge
from add_git.git.listing import Entry
from add_git.git.operation import Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Committed, Snapshot
from add_git.merge.journal import EDITED, Resolution, Writes
from add_git.source.file_kinds import is_mergeable_text
from add_git.stores.project import Project
from add_git.work import config
from add_git.work.store import OPEN, Store, shared_among

_MARKED = re.compile(r"(#{1,6}|={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"""([-=~^"'+*#])\1{2,}""")
_FENCE = re.compile(r"```+|~~~+")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s")
_MARKDOWN_LEVELS = {"=": 1, "-": 2}

_Titles = tuple[str, ...]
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
    titles: _Titles
    level: int
    heading: list[str]
    """With the blank lines above it."""
    body: list[str]
    children: list["_Section"] = field(default_factory=list)

    def walk(self) -> Iterator["_Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


class SharedProse:
    """The trunk's settings say what is shared. The sides of the merge can only add rails and sensitive paths."""

    def __init__(self, sides: Sequence[Snapshot]) -> None:
        self._repo = sides[0].repo
        self._sides = sides

    def merged(self, path: str, stages: Stages) -> str | None:
        """None if the conflict needs a person."""
        if not _is_file_on_both_sides(stages) or not is_mergeable_text(path) or not self._is_shared(path):
            return None
        return keep_both(operation.read_stages(self._repo, stages))

    def _is_shared(self, path: str) -> bool:
        if not self._trunk:
            return False
        settings = config.read(self._trunk)
        if not settings.shared:
            return False
        stores = [*self._stores_of_trunk, *self._stores_of_sides]
        if any(store.owns(path) for store in stores):
            return False
        return shared_among(stores, settings).holds(path) and not holds(self._rails, path)

    @cached_property
    def _trunk(self) -> Committed | None:
        commit = _newest_trunk(self._repo)
        if not commit:
            return None
        return Committed(self._repo, commit)

    @cached_property
    def _stores_of_trunk(self) -> list[Store]:
        assert self._trunk
        return Project.of(self._trunk).unjoined_stores

    @cached_property
    def _stores_of_sides(self) -> list[Store]:
        return [store for side in self._sides for store in Project.of(side).unjoined_stores]

    @cached_property
    def _rails(self) -> list[Paths]:
        """A rebase or a pick does not say whose work it is, so every item that has yet to land counts."""
        on_trunk = [item for store in self._stores_of_trunk for item in store.items]
        on_sides = [item for store in self._stores_of_sides for item in store.items]
        finished = {(item.store, item.id) for item in on_trunk if item.state != OPEN}
        to_land = [item for item in on_trunk + on_sides if item.state == OPEN or (item.store, item.id) not in finished]
        return [rail for item in to_land for rail in item.rails]


def resolve_shared_prose(
    staged: Snapshot, conflicts: Mapping[str, Stages], resolution: Resolution, writes: Writes
) -> None:
    prose = SharedProse([staged])
    for path, stages in conflicts.items():
        text = prose.merged(path, stages)
        if text is None:
            continue
        if not writes.is_untouched(path, operation.read_stages(staged.repo, stages), [text]):
            resolution.leave(path, EDITED)
            continue
        writes.settle(path, stages.map(_mode).changed, text)
        resolution.settle(path, "kept the lines of both sides")


def _newest_trunk(repo: Repository) -> str | None:
    """`land` moves the local trunk, which may then be ahead of its remote."""
    main = Project(repo).trunk
    if main.local and main.remote and repo.holds(main.local, main.remote):
        return main.local
    return main.tip


def _is_file_on_both_sides(stages: Stages) -> bool:
    if not stages.ours or not stages.theirs:
        return False
    return not any(entry.mode in (SYMLINK, SUBMODULE) for entry in stages if entry)


def _mode(entry: Entry | None) -> str:
    if entry is None:
        return ""
    return entry.mode


# Merging prose to which both sides only added lines.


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
    merged = _join_doubled(merged, whole.ours, whole.theirs)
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


# Joining the sections that a merge has doubled, in Markdown, reStructuredText and AsciiDoc.


def _join_doubled(merged: str, ours: str, theirs: str) -> str:
    """A heading that each side has once stands once, with the lines of both under it."""
    our_counts = _counts(ours)
    their_counts = _counts(theirs)
    single = {titles for titles in our_counts if our_counts[titles] == their_counts[titles] == 1}
    document = _parse(merged)
    _join_children(document, single)
    return "".join(line for section in document.walk() for line in section.heading + section.body)


def _counts(text: str) -> Counter[_Titles]:
    return Counter(section.titles for section in _parse(text).walk())


def _join_children(parent: _Section, single: set[_Titles]) -> None:
    first_with: dict[_Titles, _Section] = {}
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
