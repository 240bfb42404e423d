"""Merging a node's body, section by section."""

import re
from collections.abc import Mapping

from add_git.bundle.criteria import BOX
from add_git.bundle.node import Node
from add_git.frontmatter.markers import outside_fences
from add_git.merge import lesson_ids
from add_git.merge.conflicts import Conflicts
from add_git.merge.prose import merge_list
from add_git.threeway import Sides, at, numbered, surviving_keys

_LISTS = ("EXIT", "TASKS", "LESSONS", "NOTES", "DECISIONS THAT BIND", "CLOSE", "LOG")
_BOXES = re.compile(r"(?m)^([ \t]*[-*+] +)\[[ xX]\]")
_END = "\0"


def _sections(node: Node) -> dict[tuple[str, int], tuple[str, str]]:
    """The blank lines above each section, and its text. A section that is added then leaves the last one as it was."""
    lines = node.lines[:-1]
    headings = [at for at, line in outside_fences(lines, node.body_start) if line.startswith("## ")]
    names = ["", *(lines[at][3:].strip().upper() for at in headings), _END]
    starts = [node.body_start, *headings, len(lines)]
    parts, above = [], node.body_start
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        while end > start and not lines[end - 1].strip():
            end -= 1
        parts.append(
            ("".join(f"{line}\n" for line in lines[above:start]), "".join(f"{line}\n" for line in lines[start:end]))
        )
        above = end
    return dict(zip(numbered(names), parts, strict=True))


def merge_body(nodes: Sides[Node], conflicts: Conflicts, disputes: Mapping[str, str]) -> str:
    sections = nodes.map(_sections)
    merged = []
    for key in surviving_keys(sections.map(lambda side: {name: part[1] for name, part in side.items()})):
        parts, name = at(sections, key), key[0]
        texts = parts.map(lambda part: part[1] if part else "")
        gaps = parts.map(lambda part: part[0] if part else None)
        merged.append(next(gap for gap in (gaps.changed, gaps.ours, gaps.theirs) if gap is not None))
        if name in disputes and texts.ours.split() != texts.theirs.split():
            merged.append(conflicts.mark(texts, disputes[name]))
        else:
            merged.append(_merge_section(name, texts, conflicts))
    return "".join(merged)


def _reason(name: str) -> str:
    return f"both sides changed the same lines {f'of {name}' if name else 'above the first section'}"


def _merge_section(name: str, texts: Sides[str], conflicts: Conflicts) -> str:
    if not texts.clashes:
        return texts.changed
    if not texts.base and texts.ours.partition("\n")[0] == texts.theirs.partition("\n")[0]:
        texts = texts._replace(base=texts.ours.partition("\n")[0] + "\n")
    if name == "DELTAS":
        return merge_list(texts, conflicts, "both sides changed one lesson", lesson_ids.identity, lesson_ids.merge_item)
    # Ticks on neighbouring lines are no clash, though git's text merge takes them for one.
    if name in _LISTS or not texts.map(lambda text: _BOXES.sub(r"\1", text)).clashes:
        return merge_list(texts, conflicts, _reason(name), _unticked, _merge_tick)
    return conflicts.text(texts, _reason(name))


def _unticked(block: str) -> str:
    return BOX.sub(r"\1[ ] ", block, 1).rstrip() if BOX.match(block) else block.rstrip()


def _merge_tick(blocks: Sides[str]) -> str | None:
    ticked = blocks.map(lambda block: (box := BOX.match(block)) is not None and box[2] != " ")
    return blocks.ours if ticked.ours == ticked.changed else blocks.theirs
