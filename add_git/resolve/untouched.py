"""Whether a conflicted file still is what git, or an earlier `resolve`, wrote."""

import re
from collections.abc import Iterable
from contextlib import suppress

from add_git import disk
from add_git.errors import Failure
from add_git.git import textmerge
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.text import decode, plain
from add_git.threeway import Sides

_CONFLICT = re.compile(r"^<{7,}.*\n((?:.*\n)*?)(?:\|{7,}.*\n(?:.*\n)*?)?={7,}\n((?:.*\n)*?)>{7,}.*\n?", re.M)


def _both_ways(text: str) -> tuple[str, str]:
    """The text with each conflict settled for ours, and for theirs. Labels and conflict styles then do not matter."""
    text = plain(text)
    return _CONFLICT.sub(r"\1", text).rstrip("\n"), _CONFLICT.sub(r"\2", text).rstrip("\n")


def is_untouched(repo: Repository, path: str, sides: Sides[str], known: Iterable[str]) -> bool:
    """`known` are the texts that add-git could have written there."""
    copy = disk.read(repo.path(path))
    if copy is None:
        return False
    found = _both_ways(copy)
    if any(found == _both_ways(text) for text in known):
        return True
    # Git's usual strategy keeps what it wrote. The others leave us to merge the text again.
    written = repo.git.maybe("rev-parse", "--verify", "--quiet", "AUTO_MERGE")
    if written and (data := Tree(repo, written).read(path)) is not None and plain(decode(data)) == plain(copy):
        return True
    with suppress(Failure):
        return found == _both_ways(textmerge.merge(*sides, ("", "", ""), 7)[0])
    return False
