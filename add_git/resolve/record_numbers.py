"""Where each of two receipts or interviews goes when both sides of a merge added one under the same name."""

from collections.abc import Mapping
from posixpath import dirname
from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.git.operation import Stages
from add_git.load.bundle import Bundle
from add_git.resolve import todo_list
from add_git.resolve.bundle_merge import BundleMerge, record_blobs


class Placed(NamedTuple):
    records: dict[str, str]
    """The blob that each record's path is to hold."""
    new_paths: dict[str, str]
    """Where the displaced record of each collision goes."""


def place_records(bundle: Bundle, merge: BundleMerge, collisions: Mapping[str, Stages]) -> Placed:
    """The upstream's record keeps its number, and the other takes one that is free."""
    final = record_blobs(bundle)
    displaced_side = merge.sides.theirs
    if merge.theirs_is_upstream:
        displaced_side = merge.sides.ours
        collisions = {path: stages.swapped() for path, stages in collisions.items()}
    final |= {path: stages.ours.id for path, stages in collisions.items() if stages.ours}

    new_paths: dict[str, str] = {}
    for path in sorted(collisions, key=layout.record_number):
        displaced = collisions[path].theirs
        assert displaced
        folder = dirname(path)
        # An earlier merge may have given it another number already.
        copies = merge.renumbered_copies(displaced_side, folder, displaced.id, final)
        free = [copy for copy in copies if copy not in new_paths.values()]
        if not free:
            free = [layout.next_record(folder, [*final, *_paths_used_elsewhere(bundle, merge, folder)])]
        new_paths[path] = free[0]
        final[free[0]] = displaced.id
    return Placed(final, new_paths)


def _paths_used_elsewhere(bundle: Bundle, merge: BundleMerge, folder: str) -> list[str]:
    """List a folder's files on the disk, in the commits being joined, and in those that git has still to apply."""
    full_folder = bundle.full(folder)
    paths = [f"{folder}/{name}" for name in disk.names(bundle.repo.path(full_folder))]
    for commit in [*merge.commits, *todo_list.pending_commits(bundle.repo)]:
        paths += map(merge.with_its_task, record_blobs(bundle.at(commit)))
    return paths
