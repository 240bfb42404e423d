"""Where each of two receipts or interviews goes when both sides of a merge added one under the same name."""

from collections.abc import Mapping
from posixpath import dirname

from add_git import disk
from add_git.bundle import layout
from add_git.git.operation import Stages
from add_git.load.bundle import Bundle
from add_git.resolve import todo_list
from add_git.resolve.bundle_merge import BundleMerge, record_blobs


def final_records(bundle: Bundle, merge: BundleMerge, collisions: Mapping[str, Stages]) -> dict[str, str]:
    """Return the blob that each record's path is to hold. The upstream's record keeps its number."""
    final = record_blobs(bundle)
    for path in sorted(collisions, key=layout.record_number):
        stages = collisions[path]
        if merge.theirs_is_upstream:
            stages = stages.swapped()
        kept = stages.ours
        displaced = stages.theirs
        assert kept and displaced
        final[path] = kept.id

        folder = dirname(path)
        # An earlier merge may have given it another number already.
        if displaced.id in _blobs_in(folder, final):
            continue
        used = [*final, *_paths_used_elsewhere(bundle, merge, folder)]
        final[layout.next_record(folder, used)] = displaced.id
    return final


def _blobs_in(folder: str, records: Mapping[str, str]) -> set[str]:
    return {blob for path, blob in records.items() if path.startswith(f"{folder}/")}


def _paths_used_elsewhere(bundle: Bundle, merge: BundleMerge, folder: str) -> list[str]:
    """List a folder's files on the disk, in the commits being joined, and in those that git has still to apply."""
    full_folder = bundle.full(folder)
    paths = [f"{folder}/{name}" for name in disk.names(bundle.repo.path(full_folder))]
    for commit in [*merge.commits, *todo_list.pending_commits(bundle.repo)]:
        paths += bundle.own(bundle.at(commit).snapshot.files(full_folder))
    return paths
