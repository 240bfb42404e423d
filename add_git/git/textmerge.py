"""Git's own three-way merge of text. Its imports wait until a merge needs them."""

import os

from add_git import disk
from add_git.text import decode


def merge(base: str, ours: str, theirs: str, labels: tuple[str, str, str], marker_size: int) -> tuple[str, bool]:
    """The merged text, in the user's conflict style, and whether it has conflicts."""
    import tempfile

    from add_git.git.command import Git

    with tempfile.TemporaryDirectory() as scratch:
        files = {
            os.path.join(scratch, name): text for name, text in [("ours", ours), ("base", base), ("theirs", theirs)]
        }
        disk.write_all(files)
        options = [f"--marker-size={marker_size}", "-L", labels[1], "-L", labels[0], "-L", labels[2]]
        conflicts, merged = Git().call("merge-file", "--stdout", *options, *files, allow=range(1, 128))
    return decode(merged), conflicts > 0


def shows_base() -> bool:
    """Whether the user's conflicts show the common ancestor too."""
    from add_git.git.command import Git

    return Git().maybe("config", "--get", "merge.conflictStyle") in ("diff3", "zdiff3")
