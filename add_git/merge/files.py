"""Choosing the merge for a file. The result depends on the three texts and the file's name alone."""

import posixpath

from add_git.bundle.layout import COMPILED_MARK, GRAPH, INDEX, LOG
from add_git.merge.conflicts import Conflicts
from add_git.merge.style import restyled, unstyled
from add_git.threeway import Clash, Sides


def merge_file(path: str, texts: Sides[str], conflicts: Conflicts) -> str:
    """The merged text. It has markers if and only if `conflicts` has gained a reason."""
    if not texts.clashes:
        return texts.changed
    plain = texts.map(unstyled)
    merged = _by_meaning(path, plain, conflicts) if plain.clashes else plain.changed
    if merged is None:
        conflicts.reasons.clear()
        return conflicts.text(texts, "a side cannot be read, so its lines were merged as text")
    return restyled(merged, texts)


def _by_meaning(path: str, texts: Sides[str], conflicts: Conflicts) -> str | None:
    name = posixpath.basename(path)
    if not name.endswith(".md"):
        from add_git.stores.merging import merge_store_file

        try:
            if (merged := merge_store_file(path, texts)) is not None or name != GRAPH:
                return merged
        except Clash as clash:
            return conflicts.mark(texts, str(clash))
    if name == GRAPH or (name in (INDEX, LOG) and any(COMPILED_MARK in text for text in texts)):
        from add_git.merge import compiled

        if name == GRAPH:
            return compiled.merge_graph(texts)
        return (compiled.merge_index if name == INDEX else compiled.merge_log)(texts, conflicts)
    from add_git.merge.nodes import merge_node

    return merge_node(path, texts, conflicts)
