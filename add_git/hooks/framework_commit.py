"""The pre-commit framework's `add-git-commit` hook. It is three hooks in one, since the framework reports on each."""

from add_git.git.repository import Repository
from add_git.hooks.framework_sync import framework_sync
from add_git.hooks.framework_verify import framework_verify, is_committing
from add_git.hooks.pre_commit import is_automatic_merge
from add_git.hooks.register_driver import framework_drivers


def framework_commit(repo: Repository, args: list[str]) -> int:
    verdict = framework_verify(repo, args)
    framework_drivers(repo, args)
    # The compiled files of an automatic merge are left to post-merge.
    if is_committing() and is_automatic_merge(repo):
        return verdict
    return max(verdict, framework_sync(repo, args))
