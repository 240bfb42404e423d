"""The pre-commit framework's `add-git-push` hook.

The framework names only one ref of a push. The script `record-push`, which it runs first, keeps them all.
"""

import os

from add_git import disk, terminal
from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.hooks.framework_verify import named_range, verify_named_range
from add_git.hooks.pre_push import judge_updates, parse_updates, split_lines, unpushed_branches
from add_git.install.hooks_folder import HooksFolder, reads_shared
from add_git.install.install import install_push_recorder
from add_git.judge.pushed_ref import RefUpdate

_RECORD = "add-git-pushed-refs"


def framework_push(repo: Repository, args: list[str]) -> int:
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH")
    commits = named_range()
    if not ref and commits:
        return verify_named_range(repo, commits)

    # On a first push the framework gives only the local name.
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    named = RefUpdate(ref or f"refs/heads/{repo.branch}", os.environ.get("PRE_COMMIT_FROM_REF", ""), new)
    recorded = _take_record(repo)
    is_of_this_push = any(update.ref == ref and repo.commit(update.new) == repo.commit(new) for update in recorded)
    if is_of_this_push:
        return judge_updates(repo, recorded)
    if ref:
        _warn_of_other_branches(repo, named)
    return judge_updates(repo, [named])


def _take_record(repo: Repository) -> list[RefUpdate]:
    path = os.path.join(repo.git_dir, _RECORD)
    text = disk.read(path) or ""
    disk.remove(path)
    return parse_updates(split_lines(text))


def _warn_of_other_branches(repo: Repository, named: RefUpdate) -> None:
    has_native_hook = reads_shared(HooksFolder(repo).path / "pre-push.legacy")
    if has_native_hook:
        return
    fix = "add-git install, so that every ref of a push is judged"
    if install_push_recorder(repo):
        fix = "add-git verify --rev BRANCH; from the next push on, every ref is judged"
    unpushed = unpushed_branches(repo, [os.environ.get("PRE_COMMIT_REMOTE_NAME", "")])
    others = [update.branch for update in unpushed if update.ref != named.ref]
    if others:
        message = f"the framework names only {named.branch}; if this push has any of these too, they were not judged"
        terminal.print_error(Failure(message, fix, *others))
