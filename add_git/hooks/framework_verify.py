"""The pre-commit framework's `add-git-verify` hook."""

import os

from add_git import terminal
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.hooks.output import print_findings
from add_git.hooks.pre_commit import pre_merge_commit
from add_git.judge import profiles
from add_git.judge.verification import Verification
from add_git.load import discovery
from add_git.work import detect


def is_committing() -> bool:
    """Git names the index to its commit hooks, and `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def framework_verify(repo: Repository, args: list[str]) -> int:
    if is_committing():
        return pre_merge_commit(repo, args)
    snapshot = WorkingTree(repo)
    if not discovery.present(snapshot) and not detect.stores(snapshot):
        return 0
    # `pre-commit run --all-files` asks about the files, and CI runs it in shallow clones.
    if repo.shallow:
        terminal.print_warnings("add-git: change checks did not run, since this clone is shallow")
        return print_findings(Verification(snapshot, None).verdict(profiles.VERIFY))

    # A commit needs neither of these, and should not wait for them.
    from add_git.commands.verify import verify
    from add_git.judge import ci

    return print_findings(verify(snapshot, ci.job(), profile=profiles.VERIFY_IN_HOOK).verdict)
