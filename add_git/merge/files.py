"""Choosing the merge for a file. The result depends on the three texts and the file's name alone."""

import posixpath

from add_git.bundle.layout import GRAPH, INDEX, LOG
from add_git.merge.conflicts import Conflicts
from add_git.merge.sequence import Sides
from add_git.merge.style import restyled, unstyled


def merge_file(path: str, texts: Sides[str], conflicts: Conflicts) -> str:
    """The merged text. It has markers if and only if `conflicts` has gained a reason."""
    if not texts.clashes:
        return texts.changed
    merged = _by_meaning(posixpath.basename(path), texts.map(unstyled), conflicts)
    if merged is None:
        conflicts.reasons.clear()
        return conflicts.text(texts, "a side cannot be read, so its lines were merged as text")
    return restyled(merged, texts)


def _by_meaning(name: str, texts: Sides[str], conflicts: Conflicts) -> str | None:
    from add_git.merge import compiled

    if name == GRAPH:
        return compiled.merge_graph(texts)
    if name in (INDEX, LOG):
        return (compiled.merge_index if name == INDEX else compiled.merge_log)(texts, conflicts)
    return None
