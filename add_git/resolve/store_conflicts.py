"""Merging the conflicted files of a ticket store."""

from collections.abc import Mapping

from add_git.git import operation
from add_git.git.operation import Joined, Stages
from add_git.merge.merge_file import Merged, merge_file
from add_git.resolve import upstream
from add_git.resolve.resolution import EDITED, ONE_SIDED, Resolution
from add_git.resolve.writes import Writes
from add_git.threeway import Clash, Sides
from add_git.work.store import Store


def resolve_store(
    store: Store, conflicts: Mapping[str, Stages], commits: Joined | None, resolution: Resolution, writes: Writes
) -> None:
    repo = store.snapshot.repo
    paths = [path for path in conflicts if store.owns(path)]
    if not paths:
        return
    theirs_is_upstream = commits is not None and upstream.theirs_is_upstream(repo, commits)
    for path in paths:
        stages = conflicts[path]
        if not stages.ours or not stages.theirs:
            resolution.leave(path, ONE_SIDED)
            continue
        texts = operation.read_stages(repo, stages)
        if not writes.is_untouched(path, texts, [texts.ours, merge_file(path, texts).text]):
            resolution.leave(path, EDITED)
            continue
        merged = _merge(store, path, texts, theirs_is_upstream)
        if merged.reasons:
            resolution.leave(path, "; ".join(merged.reasons))
            continue
        writes.settle(path, stages.ours.mode, merged.text)
        resolution.settle(path, "merged")


def merge_in_store(store: Store, path: str, texts: Sides[str], commits: Joined) -> Merged:
    """Merge one file as `resolve` would, and write nothing."""
    return _merge(store, path, texts, upstream.theirs_is_upstream(store.snapshot.repo, commits))


def _merge(store: Store, path: str, texts: Sides[str], theirs_is_upstream: bool) -> Merged:
    """Use the store's own merge, which expects the upstream as ours. If it has none for this file, use the driver's."""
    upstream_first = texts
    if theirs_is_upstream:
        upstream_first = texts.swapped()
    try:
        text = store.settle(path, upstream_first)
    except Clash as clash:
        return Merged(texts.ours, [str(clash)])
    if text is None:
        return merge_file(path, texts)
    return Merged(text, [])
