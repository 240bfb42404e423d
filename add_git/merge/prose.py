"""Merging authored text: lists item by item, and the rest by git's text merge."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from add_git.bundle.criteria import BOX
from add_git.frontmatter.markers import outside_fences
from add_git.merge.conflicts import Conflicts
from add_git.text import keep_ends
from add_git.threeway import Sides, merge_keys, numbered

_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)]) ")


def blocks(text: str) -> list[str]:
    """Text cut into list items with their wrapped lines, whole code fences, and single lines."""
    lines = keep_ends(text)
    unfenced = {at for at, _ in outside_fences(lines)}
    cut: list[str] = []
    for at, line in enumerate(lines):
        wrapped = cut and _ITEM.match(cut[-1]) and line[0] in " \t" and line.strip() and not BOX.match(line)
        if cut and (wrapped or (at not in unfenced and at - 1 not in unfenced)):
            cut[-1] += line
        else:
            cut.append(line)
    return cut


class _Edit(NamedTuple):
    """Base blocks `start` up to `end` became `new`."""

    start: int
    end: int
    new: list[str]


def _edits(base: list[str], side: list[str], identity: Callable[[str], Hashable]) -> tuple[dict[int, str], list[_Edit]]:
    """The side's text for each base block that it still has, and what it did between those."""
    position = {key: at for at, key in enumerate(numbered(map(identity, base)))}
    kept: dict[int, str] = {}
    edits: list[_Edit] = []
    start, new = 0, []
    for key, block in zip(numbered(map(identity, side)), side, strict=True):
        at = position.get(key, -1)
        if not block.strip():
            # Blank lines are all alike, so one matches only where it stood.
            at = start if start < len(base) and not base[start].strip() else -1
        if at < start:
            new.append(block)
            continue
        if new or at > start:
            edits.append(_Edit(start, at, new))
        kept[at], start, new = block, at + 1, []
    if new or start < len(base):
        edits.append(_Edit(start, len(base), new))
    return kept, edits


def merge_list(
    texts: Sides[str],
    conflicts: Conflicts,
    reason: str,
    identity: Callable[[str], Hashable] = str.rstrip,
    merge_item: Callable[[Sides[str]], str | None] = lambda texts: None,
) -> str:
    """Keeps what both sides added, even at one place. Only rival edits of the same lines conflict.

    `identity` says what an item is apart from its state, such as a tick, which `merge_item` merges.
    """
    if not texts.clashes:
        return texts.changed
    base, ours, theirs = texts.map(blocks)
    (our_kept, our_edits), (their_kept, their_edits) = _edits(base, ours, identity), _edits(base, theirs, identity)
    merged: list[str] = []
    done, stops = 0, len(conflicts.reasons)
    for start, end, ours_here, theirs_here in [*_regions(our_edits, their_edits), (len(base), len(base), [], [])]:
        for at in range(done, start):
            item = Sides(base[at], our_kept[at], their_kept[at])
            merged.append((merge_item(item) or conflicts.text(item, reason)) if item.clashes else item.changed)
        done = end
        here = Sides(
            base[start:end], _applied(start, end, our_kept, ours_here), _applied(start, end, their_kept, theirs_here)
        )
        text = _merge_region(here, identity)
        merged.append(conflicts.text(here.map("".join), reason) if text is None else text)
    if len(conflicts.reasons) > stops:
        return "".join(merged)
    once = _without_surplus(blocks("".join(merged)), Sides(base, ours, theirs), identity)
    return conflicts.mark(texts, reason) if once is None else once


def _without_surplus(merged: list[str], sides: Sides[list[str]], identity: Callable[[str], Hashable]) -> str | None:
    """An item that was moved, or added at two places, comes out too often. None if its copies differ."""
    counts = sides.map(lambda side: Counter(map(identity, filter(_ITEM.match, side))))
    known = {*sides.base}
    # Under headings of their own, two items in the same words are two.
    headed = any(block.strip() and not _ITEM.match(block) and block not in known for block in merged)
    allowed = {}
    for key in counts.ours + counts.theirs:
        each = Sides(*(side[key] for side in counts))
        if headed and min(each.ours, each.theirs) > each.base:
            allowed[key] = each.ours + each.theirs - each.base
        else:
            allowed[key] = max(each.ours, each.theirs) if each.clashes else each.changed
    kept: list[str] = []
    for block in merged:
        # An indented item means something else under another parent.
        if not _ITEM.match(block) or block[0] in " \t" or allowed.get(identity(block), 1) > 0:
            kept.append(block)
            known.add(block)
            if identity(block) in allowed:
                allowed[identity(block)] -= 1
        elif block not in known:
            return None
    return "".join(kept)


def _regions(ours: list[_Edit], theirs: list[_Edit]) -> list[tuple[int, int, list[_Edit], list[_Edit]]]:
    """Stretches of the base in which the sides' edits overlap or add at the same place."""
    regions: list[tuple[int, int, list[_Edit], list[_Edit]]] = []
    for edit, side in sorted([*((edit, 0) for edit in ours), *((edit, 1) for edit in theirs)]):
        if not regions or (edit.start >= regions[-1][1] and (edit.start, edit.end) != regions[-1][:2]):
            regions.append((edit.start, edit.end, [], []))
        start, end, *sides = regions[-1]
        sides[side].append(edit)
        regions[-1] = (start, max(end, edit.end), sides[0], sides[1])
    return regions


def _applied(start: int, end: int, kept: dict[int, str], edits: list[_Edit]) -> list[str]:
    new = {edit.start: edit.new for edit in edits}
    return [
        block
        for at in range(start, end + 1)
        for block in [*new.get(at, []), *([kept[at]] if at in kept and at < end else [])]
    ]


def _merge_region(here: Sides[list[str]], identity: Callable[[str], Hashable]) -> str | None:
    """None if the sides may disagree."""
    if not here.clashes:
        return "".join(here.changed)
    keyed = here.map(lambda side: _keyed(side, here.base, identity))
    for key, block in keyed.base.items():
        kept = {keyed.ours.get(key), keyed.theirs.get(key)}
        # One side changed the item's state where the other moved or removed it, or both rewrote it.
        if not kept <= {block, None} or (kept == {None} and block.strip() and not _is_template(block)):
            return None
    if any(keyed.ours[key].rstrip() != keyed.theirs[key].rstrip() for key in keyed.ours.keys() & keyed.theirs.keys()):
        return None
    every = keyed.theirs | keyed.ours
    return "".join(every[key] for key in merge_keys(*keyed.map(list)))


def _keyed(side: list[str], base: list[str], identity: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """An item that both added under one heading is one. Other new lines are one only until the sides' texts part."""
    names: list[Hashable] = []
    known, above, heading = set(base), 0, 0
    for block, below in zip(side, [*side[1:], ""], strict=False):
        if not block.strip():
            names.append((above, identity(below)))
            continue
        if block in known:
            names.append(identity(block))
        elif _ITEM.match(block):
            names.append((heading, identity(block)) if heading else identity(block))
        else:
            names.append((above, block))
            heading = hash(names[-1])
        above = hash(names[-1])
    return dict(zip(numbered(names), side, strict=True))


def _is_template(block: str) -> bool:
    """A scaffold's sample line, which each side may well replace with its own first item."""
    return re.match(r"- (?:\[ \] )?<[a-z_][^<>]*>", block) is not None
