"""Small questions about commits and remotes."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.git.repository import Repository


def commits_after(repo: Repository, base: str, tips: Sequence[str]) -> list[str]:
    """The commits that the tips hold and the base does not."""
    return repo.git.text("rev-list", *tips, f"^{base}").split()


def subjects_after(repo: Repository, base: str, tip: str) -> list[str]:
    """Of the commits that the tip holds and the base does not, newest first."""
    return repo.git.records("log", "-z", "--no-show-signature", "--format=%s", tip, f"^{base}", "--")


def remote_names(repo: Repository) -> list[str]:
    return repo.git.text("remote").split()


class Distance(NamedTuple):
    behind: int
    ahead: int


def distance(repo: Repository, trunk: str, tip: str) -> Distance:
    behind, ahead = repo.git.text("rev-list", "--left-right", "--count", f"{trunk}...{tip}").split()
    return Distance(int(behind), int(ahead))


class Merge(NamedTuple):
    merged: str
    """Its last parent."""
    subject: str


def merges_into(repo: Repository, tip: str) -> list[Merge]:
    """The merge commits along a branch's own line of history."""
    merges = []
    for record in repo.git.records("log", "-z", "--first-parent", "--merges", "--format=%P%x09%s", tip, "--"):
        parents, _, subject = record.partition("\t")
        merges.append(Merge(parents.split()[-1], subject))
    return merges
