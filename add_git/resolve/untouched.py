"""Whether a conflicted file still is what git, or an earlier `resolve`, wrote."""

import re
from collections.abc import Iterable

from add_git import disk
from add_git.errors import Failure
from add_git.git import operation, textmerge
from add_git.git.repository import Repository
from add_git.text import decode, plain
from add_git.threeway import Sides

_CONFLICT = re.compile(
    r"^<{7,}.*\n(?P<ours>(?:.*\n)*?)"
    r"(?:\|{7,}.*\n(?:.*\n)*?)?"
    r"={7,}\n(?P<theirs>(?:.*\n)*?)"
    r">{7,}.*\n?",
    re.M,
)
_NO_LABELS = ("", "", "")
_MARKER_SIZE = 7


def is_untouched(repo: Repository, path: str, sides: Sides[str], known: Iterable[str]) -> bool:
    """Say whether nobody has edited the working copy. `known` are the texts that add-git could have written there."""
    working_copy = disk.read(repo.path(path))
    if working_copy is None:
        return False
    if any(_same_but_for_markers(working_copy, text) for text in known):
        return True
    return _is_auto_merge(repo, path, working_copy) or _is_text_merge(sides, working_copy)


def _is_auto_merge(repo: Repository, path: str, working_copy: str) -> bool:
    tree = operation.auto_merge_tree(repo)
    if tree is None:
        return False
    written = tree.read(path)
    return written is not None and plain(decode(written)) == plain(working_copy)


def _is_text_merge(sides: Sides[str], working_copy: str) -> bool:
    """Merge the text again, for the strategies that do not record what they wrote."""
    try:
        merged, _ = textmerge.merge(*sides, _NO_LABELS, _MARKER_SIZE)
    except Failure:
        return False
    return _same_but_for_markers(working_copy, merged)


def _same_but_for_markers(one: str, other: str) -> bool:
    """Compare two texts, whatever the labels and the style of their conflicts."""
    return all(_taking(side, one) == _taking(side, other) for side in ("ours", "theirs"))


def _taking(side: str, text: str) -> str:
    """Return the text with each conflict replaced by one of its sides."""
    return _CONFLICT.sub(rf"\g<{side}>", plain(text)).rstrip("\n")
