"""Merging authored lists item by item, so that two sides can add at the same place."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import NamedTuple

from add_git.base.text import keep_ends
from add_git.base.threeway import Sides, merge_keys, numbered
from add_git.bundle.markers import outside_fences
from add_git.bundle.milestones import BOX
from add_git.merge.conflicts import Conflicts

_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)]) ")
_SAMPLE_ITEM = re.compile(r"- (?:\[ \] )?<[a-z_][^<>]*>")
_INDENTS = (" ", "\t")

_Identity = Callable[[str], Hashable]


class _Edit(NamedTuple):
    """The base's blocks from `start` up to `end` became `new`."""

    start: int
    end: int
    new: list[str]


class _Diff(NamedTuple):
    """How one side differs from the base."""

    kept: dict[int, str]
    """The side's text for each block of the base that it still has, by position in the base."""
    edits: dict[int, _Edit]
    """What the side did between those blocks, by the position at which each edit starts."""


class _Region(NamedTuple):
    """A stretch of the base in which the sides' edits overlap or add at the same place."""

    start: int
    end: int
    edits: list[_Edit]
    """The edits of both sides."""


def merge_list(
    texts: Sides[str],
    conflicts: Conflicts,
    reason: str,
    identity: _Identity = str.rstrip,
    merge_item: Callable[[Sides[str]], str | None] = lambda texts: None,
) -> str:
    """Keeps what both sides added, even at one place. Only different edits of the same lines conflict.

    `identity` says what an item is apart from its state, such as a tick. `merge_item` merges that state.
    """
    if not texts.clashes:
        return texts.changed
    blocks = texts.map(_blocks)
    base = blocks.base
    ours = _diff(base, blocks.ours, identity)
    theirs = _diff(base, blocks.theirs, identity)

    def merge_kept(position: int) -> str:
        item = Sides(base[position], ours.kept[position], theirs.kept[position])
        if not item.clashes:
            return item.changed
        return merge_item(item) or conflicts.text(item, reason)

    def merge_edited(region: _Region) -> str:
        versions = Sides(base[region.start : region.end], _blocks_in(region, ours), _blocks_in(region, theirs))
        text = _merge_region(versions, identity)
        if text is None:
            return conflicts.text(versions.map("".join), reason)
        return text

    earlier_conflicts = len(conflicts.reasons)
    pieces: list[str] = []
    done = 0
    for region in _regions([*ours.edits.values(), *theirs.edits.values()]):
        pieces.extend(map(merge_kept, range(done, region.start)))
        pieces.append(merge_edited(region))
        done = region.end
    pieces.extend(map(merge_kept, range(done, len(base))))
    merged = "".join(pieces)
    if len(conflicts.reasons) > earlier_conflicts:
        return merged

    without_copies = _without_extra_copies(_blocks(merged), blocks, identity)
    if without_copies is None:
        return conflicts.mark(texts, reason)
    return without_copies


def _blocks(text: str) -> list[str]:
    """Cuts text into list items with their wrapped lines, whole code fences, and single lines."""
    lines = keep_ends(text)
    unfenced = {row for row, _ in outside_fences(lines)}
    blocks = lines[:1]
    for row, line in enumerate(lines[1:], 1):
        continues_fence = row not in unfenced and row - 1 not in unfenced
        if continues_fence or _continues_item(blocks[-1], line):
            blocks[-1] += line
        else:
            blocks.append(line)
    return blocks


def _continues_item(block: str, line: str) -> bool:
    if not _ITEM.match(block) or _is_blank(line):
        return False
    return line.startswith(_INDENTS) and not BOX.match(line)


def _is_blank(block: str) -> bool:
    return not block.strip()


def _diff(base: list[str], side: list[str], identity: _Identity) -> _Diff:
    base_keys = numbered(map(identity, base))
    positions = {key: position for position, key in enumerate(base_keys)}
    diff = _Diff({}, {})
    start = 0
    new: list[str] = []
    for key, block in zip(numbered(map(identity, side)), side, strict=True):
        position = positions.get(key)
        if _is_blank(block):
            position = _position_of_blank(base, start)
        if position is None or position < start:
            new.append(block)
            continue
        if new or position > start:
            diff.edits[start] = _Edit(start, position, new)
        diff.kept[position] = block
        start = position + 1
        new = []
    if new or start < len(base):
        diff.edits[start] = _Edit(start, len(base), new)
    return diff


def _position_of_blank(base: list[str], expected: int) -> int | None:
    """Blank lines are all alike, so one matches only where the base has one."""
    if expected < len(base) and _is_blank(base[expected]):
        return expected
    return None


def _regions(edits: list[_Edit]) -> list[_Region]:
    regions: list[_Region] = []
    for edit in sorted(edits):
        if regions and _belongs_to(regions[-1], edit):
            last = regions[-1]
            regions[-1] = _Region(last.start, max(last.end, edit.end), [*last.edits, edit])
        else:
            regions.append(_Region(edit.start, edit.end, [edit]))
    return regions


def _belongs_to(region: _Region, edit: _Edit) -> bool:
    overlaps = edit.start < region.end
    same_place = edit.start == region.start and edit.end == region.end
    return overlaps or same_place


def _blocks_in(region: _Region, side: _Diff) -> list[str]:
    """What one side has in place of the region."""
    new = {edit.start: edit.new for edit in region.edits if side.edits.get(edit.start) == edit}
    blocks = []
    for position in range(region.start, region.end):
        blocks.extend(new.get(position, []))
        if position in side.kept:
            blocks.append(side.kept[position])
    blocks.extend(new.get(region.end, []))
    return blocks


def _merge_region(versions: Sides[list[str]], identity: _Identity) -> str | None:
    """Returns None if the sides may disagree."""
    if not versions.clashes:
        return "".join(versions.changed)
    keyed = versions.map(lambda side: _keyed(side, versions.base, identity))
    for key, block in keyed.base.items():
        if _is_contested(block, keyed.ours.get(key), keyed.theirs.get(key)):
            return None
    for key in keyed.ours.keys() & keyed.theirs.keys():
        if keyed.ours[key].rstrip() != keyed.theirs[key].rstrip():
            return None
    all_blocks = keyed.theirs | keyed.ours
    return "".join(all_blocks[key] for key in merge_keys(*keyed.map(list)))


def _is_contested(base: str, ours: str | None, theirs: str | None) -> bool:
    """Whether the sides may disagree about a block of the base, in a region that both changed."""
    if ours is None and theirs is None:
        # Both may have rewritten it. That is expected of a template's sample line, which each replaces.
        return not _is_blank(base) and not _SAMPLE_ITEM.match(base)
    # One side may have changed the item's state while the other moved or removed it.
    return ours not in (base, None) or theirs not in (base, None)


def _keyed(side: list[str], base: list[str], identity: _Identity) -> dict[Hashable, str]:
    """Gives each block a key that is equal on both sides if the two blocks count as one.

    New items count as one if they are under the same new heading, or under none.
    Other new lines count as one only if what is above them is the same too.
    """
    in_base = set(base)
    names: list[Hashable] = []
    above = 0
    heading = 0
    for block, below in pairwise([*side, ""]):
        if _is_blank(block):
            names.append((above, identity(below)))
            continue
        name = identity(block)
        is_new = block not in in_base
        if is_new and not _ITEM.match(block):
            name = (above, block)
            heading = hash(name)
        elif is_new and heading:
            name = (heading, name)
        names.append(name)
        above = hash(name)
    return dict(zip(numbered(names), side, strict=True))


def _without_extra_copies(merged: list[str], sides: Sides[list[str]], identity: _Identity) -> str | None:
    """An item that was moved, or added at two places, comes out too often. Returns None if its copies differ."""
    allowed = _allowed_copies(merged, sides, identity)
    seen = set(sides.base)
    kept = []
    for block in merged:
        key = identity(block)
        # An indented item means something else under another parent, so it is never an extra copy.
        is_top_item = _ITEM.match(block) and not block.startswith(_INDENTS)
        if is_top_item and allowed.get(key, 1) <= 0:
            if block not in seen:
                return None
            continue
        kept.append(block)
        seen.add(block)
        if key in allowed:
            allowed[key] -= 1
    return "".join(kept)


def _allowed_copies(merged: list[str], sides: Sides[list[str]], identity: _Identity) -> dict[Hashable, int]:
    """How often each item may stand in the merged list."""
    new_blocks = set(merged) - set(sides.base)
    has_new_heading = any(not _is_blank(block) and not _ITEM.match(block) for block in new_blocks)
    base, ours, theirs = sides.map(lambda side: _count_items(side, identity))
    allowed = {}
    for key in ours + theirs:
        counts = Sides(base[key], ours[key], theirs[key])
        both_added = min(counts.ours, counts.theirs) > counts.base
        if both_added and has_new_heading:
            # The same words under two headings are two items.
            allowed[key] = counts.ours + counts.theirs - counts.base
        elif counts.clashes:
            allowed[key] = max(counts.ours, counts.theirs)
        else:
            allowed[key] = counts.changed
    return allowed


def _count_items(blocks: list[str], identity: _Identity) -> Counter[Hashable]:
    return Counter(identity(block) for block in blocks if _ITEM.match(block))
