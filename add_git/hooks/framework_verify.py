"""The pre-commit framework's `add-git-verify` hook."""

import os
from typing import NamedTuple

from add_git import terminal
from add_git.git.repository import Repository
from add_git.hooks.output import print_findings
from add_git.hooks.pre_commit import pre_merge_commit
from add_git.judge import profiles
from add_git.judge.project import Project
from add_git.judge.verification import Verification


class NamedRange(NamedTuple):
    base: str
    tip: str


def named_range() -> NamedRange | None:
    """The range of `pre-commit run --from-ref --to-ref`, or of a push."""
    base = os.environ.get("PRE_COMMIT_FROM_REF")
    tip = os.environ.get("PRE_COMMIT_TO_REF")
    if base and tip:
        return NamedRange(base, tip)
    return None


def is_committing() -> bool:
    """Git names the index to its commit hooks, and `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def framework_verify(repo: Repository, args: list[str]) -> int:
    commits = named_range()
    if commits:
        return verify_named_range(repo, commits)
    if is_committing():
        return pre_merge_commit(repo, args)
    project = Project(repo)
    if not _has_work_items(project):
        return 0
    # `pre-commit run --all-files` asks about the files, and CI runs it in shallow clones.
    if repo.shallow:
        terminal.print_warnings("add-git: change checks did not run, since this clone is shallow")
        return print_findings(Verification(project, None).verdict(profiles.VERIFY_IN_HOOK))
    return _verify(project, None)


def verify_named_range(repo: Repository, commits: NamedRange) -> int:
    tip = Project(repo).at_commit(repo.need_commit(commits.tip))
    base = tip.at_commit(repo.need_commit(commits.base))
    if not _has_work_items(tip) and not _has_work_items(base):
        return 0
    return _verify(tip, commits.base)


def _has_work_items(project: Project) -> bool:
    return bool(project.bundles or project.ticket_stores)


def _verify(project: Project, base: str | None) -> int:
    # A commit needs neither of these, and should not wait for them.
    from add_git.commands.verify import verify
    from add_git.judge import ci

    return print_findings(verify(project, ci.job(), base, profile=profiles.VERIFY_IN_HOOK).verdict)
