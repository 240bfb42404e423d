"""Choosing the merge for a file. The result depends on the three texts and the file's name alone."""

import posixpath
from typing import NamedTuple

from add_git.bundle.layout import COMPILED_MARK, GRAPH, INDEX, LOG
from add_git.merge.conflicts import LABELS, Conflicts
from add_git.merge.style import restyled, unstyled
from add_git.threeway import Clash, Sides


class Merged(NamedTuple):
    text: str
    reasons: list[str]
    """Why a person must decide. Empty if the merge is clean."""


def merge_file(path: str, texts: Sides[str], labels: Sides[str] = LABELS, marker_size: int = 7) -> Merged:
    if not texts.clashes:
        return Merged(texts.changed, [])
    if any("\0" in text for text in texts):
        return Merged(texts.ours, ["a side is UTF-16 or binary, so ours stands here and theirs is in the index"])
    plain, conflicts = texts.map(unstyled), Conflicts(labels, marker_size)
    merged = _by_meaning(path, plain, conflicts) if plain.clashes else plain.changed
    if merged is not None:
        return Merged(restyled(merged, texts), [*dict.fromkeys(conflicts.reasons)])
    conflicts = Conflicts(labels, marker_size)
    return Merged(conflicts.text(texts, "a side cannot be read, so its lines were merged as text"), conflicts.reasons)


def _by_meaning(path: str, texts: Sides[str], conflicts: Conflicts) -> str | None:
    name = posixpath.basename(path)
    if not name.endswith(".md"):
        from add_git.merge.json_values import merge_store_file

        try:
            if (merged := merge_store_file(path, texts)) is not None or name != GRAPH:
                return merged
        except Clash as clash:
            return conflicts.mark(texts, str(clash))
    if name == GRAPH or (name in (INDEX, LOG) and any(COMPILED_MARK in text for text in texts)):
        from add_git.merge import compiled_rows

        if name == GRAPH:
            return compiled_rows.merge_graph(texts)
        return (compiled_rows.merge_index if name == INDEX else compiled_rows.merge_log)(texts, conflicts)
    from add_git.bundle.edits import Uneditable
    from add_git.merge.nodes import merge_node

    try:
        return merge_node(path, texts, conflicts)
    except Uneditable:
        return None
