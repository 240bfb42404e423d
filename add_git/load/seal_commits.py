"""The commits whose subjects seal and verify a task, as ADD 4.x does it."""

import re
from collections import defaultdict
from typing import NamedTuple

from add_git.git import history
from add_git.git.repository import Repository

_SUBJECT = r"^(freeze|refreeze|verify)\(([^)]+)\)"


class SealCommit(NamedTuple):
    commit: str
    is_seal: bool


def seal_commits(repo: Repository, revisions: list[str]) -> dict[str, list[SealCommit]]:
    """By slug, newest first."""
    found: dict[str, list[SealCommit]] = defaultdict(list)
    if any(not revision.startswith("^") for revision in revisions):
        for commit in history.with_subject(repo, revisions, _SUBJECT):
            if subject := re.match(_SUBJECT, commit.subject):
                found[subject[2]].append(SealCommit(commit.id, subject[1] != "verify"))
    return found
