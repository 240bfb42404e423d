"""Who made a commit."""

from collections.abc import Collection
from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.text import joined_lines


class Committer(NamedTuple):
    commit: str
    name: str
    author: str
    """A rebase or a host's squash changes the committer, and keeps the author."""


def committers(repo: Repository, commits: Collection[str]) -> dict[str, Committer]:
    """By full commit id. The names are the commit's own, since a change can edit `.mailmap`."""
    if not commits:
        return {}
    options = ("--no-walk", "--stdin", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%cn%n%an")
    records = repo.git.records("log", *options, stdin=joined_lines(commits))
    found = [Committer(*record.split("\n", 2)) for record in records]
    return {each.commit: each for each in found}
