"""Merging a node's body, section by section."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from add_git.bundle.criteria import BOX
from add_git.bundle.node import Node
from add_git.frontmatter.markers import outside_fences
from add_git.merge import lesson_ids
from add_git.merge.conflicts import Conflicts
from add_git.merge.prose import merge_list
from add_git.text import joined_lines
from add_git.threeway import Sides, at, numbered, surviving_keys

_LIST_SECTIONS = ("EXIT", "TASKS", "LESSONS", "NOTES", "DECISIONS THAT BIND", "CLOSE", "LOG")
_BOXES = re.compile(r"(?m)^([ \t]*[-*+] +)\[[ xX]\]")
_END = "\0"
"""The name of an empty last section, which holds the blank lines at the end of the file."""


class _Sections(NamedTuple):
    """A body's sections by upper-case heading. The text above the first heading has the empty name."""

    texts: dict[tuple[str, int], str]
    gaps: dict[tuple[str, int], str]
    """The blank lines above each section. They are kept apart so that adding a section changes no other."""


def merge_body(nodes: Sides[Node], conflicts: Conflicts, disputes: Mapping[str, str]) -> str:
    """`disputes` gives, by section, the reason why a person must decide it."""
    sections = nodes.map(_sections)
    all_texts = sections.map(lambda side: side.texts)
    all_gaps = sections.map(lambda side: side.gaps)
    merged = []
    for key in surviving_keys(all_texts):
        name, _ = key
        texts = at(all_texts, key).map(lambda text: text or "")
        merged.append(_merge_gap(at(all_gaps, key)))
        if name in disputes and texts.ours.split() != texts.theirs.split():
            merged.append(conflicts.mark(texts, disputes[name]))
        else:
            merged.append(_merge_section(name, texts, conflicts))
    return "".join(merged)


def _sections(node: Node) -> _Sections:
    lines = node.lines[:-1]
    names = [""]
    starts = [node.body_start]
    for row, line in outside_fences(lines, node.body_start):
        if line.startswith("## "):
            names.append(line.removeprefix("## ").strip().upper())
            starts.append(row)
    names.append(_END)
    starts.append(len(lines))

    sections = _Sections({}, {})
    previous_end = node.body_start
    spans = pairwise([*starts, len(lines)])
    for key, (start, end) in zip(numbered(names), spans, strict=True):
        while end > start and not lines[end - 1].strip():
            end -= 1
        sections.gaps[key] = joined_lines(lines[previous_end:start])
        sections.texts[key] = joined_lines(lines[start:end])
        previous_end = end
    return sections


def _merge_gap(gaps: Sides[str | None]) -> str:
    if gaps.changed is not None:
        return gaps.changed
    # One side removed the section, so the gap is that of the other side.
    return gaps.ours or gaps.theirs or ""


def _merge_section(name: str, texts: Sides[str], conflicts: Conflicts) -> str:
    if not texts.clashes:
        return texts.changed
    headings = texts.map(lambda text: text.partition("\n")[0])
    if not texts.base and headings.ours == headings.theirs:
        # Both sides added the section, so they merge as if the base had its heading.
        texts = texts._replace(base=f"{headings.ours}\n")
    if name == "DELTAS":
        return merge_list(texts, conflicts, "both sides changed one lesson", lesson_ids.identity, lesson_ids.merge_item)

    # Ticks on neighbouring lines are no clash, though git's text merge takes them for one.
    without_boxes = texts.map(lambda text: _BOXES.sub(r"\1", text))
    if name in _LIST_SECTIONS or not without_boxes.clashes:
        return merge_list(texts, conflicts, _reason(name), _unticked, _merge_tick)
    return conflicts.text(texts, _reason(name))


def _reason(name: str) -> str:
    if name:
        return f"both sides changed the same lines of {name}"
    return "both sides changed the same lines above the first section"


def _unticked(block: str) -> str:
    if BOX.match(block):
        block = BOX.sub(r"\1[ ] ", block, count=1)
    return block.rstrip()


def _is_ticked(block: str) -> bool:
    box = BOX.match(block)
    return box is not None and box[2] != " "


def _merge_tick(blocks: Sides[str]) -> str:
    ticked = blocks.map(_is_ticked)
    if ticked.ours == ticked.changed:
        return blocks.ours
    return blocks.theirs
