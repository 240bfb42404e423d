"""The merge driver. It reads its three files and writes one of them, last."""

import os

from add_git.base import disk, terminal
from add_git.base.errors import Failure
from add_git.base.threeway import Sides
from add_git.merge.conflicts import LABELS
from add_git.merge.driver import Merged, merge_file

# The launcher takes every other failing code for a crash, and merges as text.
_CONFLICT_WRITTEN = 10


def merge_driver(args: list[str]) -> int:
    if len(args) not in (5, 8) or not args[3].isdecimal():
        raise Failure("merge-driver takes BASE OURS THEIRS MARKER_SIZE PATH", "let git call it: add-git install")
    base_file, our_file, their_file, marker_size, path, *labels = args
    texts = Sides(base_file, our_file, their_file).map(_read)
    merged = merge_file(path, texts, _labels(labels), int(marker_size))
    terminal.print_warnings(*(f"add-git: {path}: {reason}" for reason in merged.reasons))
    if not _is_git_merge():
        _warn_of_new_ids(path, merged)
    disk.write(our_file, merged.text)
    if merged.reasons:
        return _CONFLICT_WRITTEN
    return 0


def _is_git_merge() -> bool:
    """`git merge` names the incoming commit in the environment. Its hooks then make the citations follow."""
    return any(name.startswith("GITHEAD_") for name in os.environ)


def _warn_of_new_ids(path: str, merged: Merged) -> None:
    """After a pick or a stash pop that does not stop, no hook runs, and the driver sees no other file."""
    for old_id, new_id in merged.new_ids:
        terminal.print_warnings(
            f"{path}: warn[citation_moved] the incoming lesson {old_id} is {new_id} here, and no citation follows",
            f"  fix: where the incoming work cites {old_id} of this file, cite {new_id}",
        )


def _read(file: str) -> str:
    text = disk.read(file)
    if text is None:
        raise Failure("one of the three files to merge is missing", "let git call the driver: add-git install")
    return text


def _labels(given: list[str]) -> Sides[str]:
    # Git before 2.44 passes the label placeholders as they are.
    if not given or given[0] == "%S":
        return LABELS
    return Sides(*given)
