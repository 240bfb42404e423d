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
    only_excludes = all(revision.startswith("^") for revision in revisions)
    if only_excludes:
        return found
    for commit in history.with_subject(repo, revisions, _SUBJECT):
        subject = re.match(_SUBJECT, commit.subject)
        if subject:
            verb, slug = subject.groups()
            found[slug].append(SealCommit(commit.id, is_seal=verb != "verify"))
    return found
