"""Choosing the merge for a file. The result depends on the three texts and the file's name alone.

Git starts the merge driver once for each file, so each kind of merge is imported only where it is needed.
"""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.text import BOM, keep_ends, line_end, plain
from add_git.base.threeway import Clash, Sides
from add_git.bundle.layout import COMPILED_MARK, GRAPH, INDEX, LOG
from add_git.bundle.markers import is_marker
from add_git.merge.conflicts import LABELS, Conflicts

_ADE_MARK = '"ade graph"'


class Merged(NamedTuple):
    text: str
    reasons: list[str]
    """Why a person must decide. Empty if the merge is clean."""
    new_ids: Sequence[tuple[str, str]] = ()
    """The old and the new id of each incoming lesson that took another."""


def merge_file(path: str, texts: Sides[str], labels: Sides[str] = LABELS, marker_size: int = 7) -> Merged:
    if not texts.clashes:
        return Merged(texts.changed, [])
    if any("\0" in text for text in texts):
        return Merged(texts.ours, ["a side is UTF-16 or binary, so ours stands here and theirs is in the index"])

    conflicts = Conflicts(labels, marker_size)
    merged = _merge_by_kind(path, texts.map(_unstyled), conflicts)
    if merged is None:
        return _merge_as_text(texts, labels, marker_size)
    distinct_reasons = list(dict.fromkeys(conflicts.reasons))
    return Merged(_restyled(merged, texts), distinct_reasons, conflicts.new_ids)


def _merge_as_text(texts: Sides[str], labels: Sides[str], marker_size: int) -> Merged:
    conflicts = Conflicts(labels, marker_size)
    text = conflicts.text(texts, "a side cannot be read, so its lines were merged as text")
    return Merged(text, conflicts.reasons)


def _merge_by_kind(path: str, texts: Sides[str], conflicts: Conflicts) -> str | None:
    """Returns None if the file is of no known kind, or a side cannot be read."""
    if not texts.clashes:
        return texts.changed
    name = posixpath.basename(path)
    if name.endswith(".md"):
        return _merge_markdown(path, texts, conflicts)

    try:
        merged = _merge_store_file(path, texts)
    except Clash as clash:
        return conflicts.mark(texts, str(clash))
    except Failure:
        merged = None
    if merged is None and name == GRAPH:
        from add_git.merge.compiled_rows import merge_graph

        return merge_graph(texts)
    return merged


def _merge_store_file(path: str, texts: Sides[str]) -> str | None:
    """Returns None if the file belongs to no store. Raises Clash, or Failure if a side is not JSON."""
    if "/.adlc/" in f"/{path}":
        from add_git.stores import json_files

        return json_files.merge_adlc_file(path, texts)
    if _ADE_MARK in texts.ours and _ADE_MARK in texts.theirs:
        from add_git.stores import json_files

        return json_files.merge_code_map(texts)
    return None


def _merge_markdown(path: str, texts: Sides[str], conflicts: Conflicts) -> str | None:
    name = posixpath.basename(path)
    if name in (INDEX, LOG) and any(COMPILED_MARK in text for text in texts):
        from add_git.merge.compiled_rows import merge_index, merge_log

        if name == INDEX:
            return merge_index(texts, conflicts)
        return merge_log(texts, conflicts)

    from add_git.merge.nodes import merge_node

    return merge_node(path, texts, conflicts)


# Line ends, the byte order mark and the final newline are taken off for a merge, and put back after it.


def _unstyled(text: str) -> str:
    text = plain(text)
    if _lacks_final_newline(text):
        return f"{text}\n"
    return text


def _restyled(merged: str, sides: Sides[str]) -> str:
    merged = _with_line_ends(merged, sides)
    if sides.map(_lacks_final_newline).changed and not _ends_with_marker(merged):
        merged = merged.removesuffix("\n").removesuffix("\r")
    has_bom = sides.map(lambda text: text.startswith(BOM))
    if has_bom.changed:
        return BOM + merged
    return merged


def _lacks_final_newline(text: str) -> bool:
    return bool(text) and not text.endswith("\n")


def _ends_with_marker(text: str) -> bool:
    last_line = text.rstrip().rpartition("\n")[2]
    return is_marker(last_line)


def _with_line_ends(merged: str, sides: Sides[str]) -> str:
    usual_end = sides.map(line_end).changed
    unusual_ends = _unusual_ends(sides.ours) | _unusual_ends(sides.theirs)
    if not unusual_ends:
        return merged.replace("\n", usual_end)
    lines = []
    for name, line in _named_lines(merged):
        lines.append(line[:-1] + unusual_ends.get(name, usual_end))
    return "".join(lines)


def _unusual_ends(text: str) -> dict[str, str]:
    """In a file with mixed line ends, the end of each line that differs from the first, by the line's name."""
    is_uniform = text.count("\r\n") in (0, text.count("\n"))
    if is_uniform:
        return {}
    usual_end = line_end(text)
    ends = {}
    for name, line in _named_lines(text.removeprefix(BOM)):
        if line.endswith("\n") and line_end(line) != usual_end:
            ends[name] = line_end(line)
    return ends


def _named_lines(text: str) -> list[tuple[str, str]]:
    """Pairs each line with a name that a merge keeps: its own text or, if it is blank, that of the line above."""
    named = []
    above = ""
    for line in keep_ends(text):
        content = line.rstrip("\r\n")
        name = content or f"\n{above}"
        named.append((name, line))
        above = content
    return named
