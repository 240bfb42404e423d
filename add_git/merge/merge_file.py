"""Choosing the merge for a file. The result depends on the three texts and the file's name alone.

Git starts the merge driver once for each file, so each kind of merge is imported only where it is needed.
"""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle.layout import COMPILED_MARK, GRAPH, INDEX, LOG
from add_git.errors import Failure
from add_git.merge.conflicts import LABELS, Conflicts
from add_git.merge.style import restyled, unstyled
from add_git.threeway import Clash, Sides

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
    merged = _merge_by_kind(path, texts.map(unstyled), conflicts)
    if merged is None:
        return _merge_as_text(texts, labels, marker_size)
    distinct_reasons = list(dict.fromkeys(conflicts.reasons))
    return Merged(restyled(merged, texts), distinct_reasons, conflicts.new_ids)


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
        from add_git.merge.graph_rows import merge_graph

        return merge_graph(texts)
    return merged


def _merge_store_file(path: str, texts: Sides[str]) -> str | None:
    """Returns None if the file belongs to no store. Raises Clash, or Failure if a side is not JSON."""
    if "/.adlc/" in f"/{path}":
        from add_git.merge import adlc_files

        return adlc_files.merge(path, texts)
    if _ADE_MARK in texts.ours and _ADE_MARK in texts.theirs:
        from add_git.merge import ade_code_map

        return ade_code_map.merge(texts)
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
