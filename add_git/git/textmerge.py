"""Git's own three-way merge of text.

The merge driver seldom needs it and must start quickly, so the slow imports are inside the functions.
"""

import os

from add_git.base import disk
from add_git.base.text import decode


def merge(base: str, ours: str, theirs: str, labels: tuple[str, str, str], marker_size: int) -> tuple[str, bool]:
    """The merged text, in the user's conflict style, and whether it has conflicts."""
    base_label, our_label, their_label = labels
    options = [f"--marker-size={marker_size}", "-L", our_label, "-L", base_label, "-L", their_label]
    return _merge_file(base, ours, theirs, options)


def union(base: str, ours: str, theirs: str) -> str:
    """The merged text, with our lines and then theirs wherever they conflict."""
    # Without --diff3, git keeps one copy of the lines that both additions have, and so mixes them.
    merged, _ = _merge_file(base, ours, theirs, ["--union", "--diff3"])
    return merged


def _merge_file(base: str, ours: str, theirs: str, options: list[str]) -> tuple[str, bool]:
    # Most runs of the merge driver start no git, and should not wait for these.
    import tempfile

    from add_git.git.command import Git

    with tempfile.TemporaryDirectory() as scratch:
        files = {
            os.path.join(scratch, "ours"): ours,
            os.path.join(scratch, "base"): base,
            os.path.join(scratch, "theirs"): theirs,
        }
        disk.write_all(files)
        # The exit code is the number of conflicts, up to 127.
        conflicts, merged = Git().call("merge-file", "--stdout", *options, *files, allow=range(1, 128))
    return decode(merged), conflicts > 0


def shows_base() -> bool:
    """Whether the user's conflicts show the common ancestor too."""
    # As above, this keeps the merge driver's start quick.
    from add_git.git.command import Git

    return Git().maybe("config", "--get", "merge.conflictStyle") in ("diff3", "zdiff3")
