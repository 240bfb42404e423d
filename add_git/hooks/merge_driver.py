"""The merge driver. It reads its three files and writes one of them, last."""

from add_git import disk
from add_git.errors import Failure
from add_git.merge.conflicts import LABELS
from add_git.merge.merge_file import merge_file
from add_git.threeway import Sides

# The launcher takes every other failing code for a crash, and merges as text.
CONFLICT_WRITTEN = 10


def merge_driver(args: list[str]) -> int:
    if len(args) not in (5, 8) or not args[3].isdecimal():
        raise Failure("merge-driver takes BASE OURS THEIRS MARKER_SIZE PATH", "let git call it: add-git install")
    base, ours, theirs = map(disk.read, args[:3])
    if base is None or ours is None or theirs is None:
        raise Failure("one of the three files to merge is missing", "let git call the driver: add-git install")
    # Git before 2.44 passes the label placeholders as they are.
    labels = Sides(*args[5:]) if args[5:] and args[5] != "%S" else LABELS
    merged = merge_file(args[4], Sides(base, ours, theirs), labels, int(args[3]))
    if merged.reasons:
        from add_git.report.terminal import warn

        warn(*(f"add-git: {args[4]}: {reason}" for reason in merged.reasons))
    disk.write(args[1], merged.text)
    return CONFLICT_WRITTEN if merged.reasons else 0
