"""pre-push, as git calls it and as the pre-commit framework does."""

import os
import sys

from add_git import terminal
from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.hooks.output import print_findings
from add_git.judge import trunk
from add_git.judge.pushed_ref import RefUpdate, judge_update
from add_git.text import decode


def pre_push(repo: Repository, args: list[str]) -> int:
    updates = []
    for line in input_lines():
        _local_ref, new, ref, old = line.rsplit(" ", 3)
        updates.append(RefUpdate(ref, old, new))
    return judge_updates(repo, updates)


def framework_push(repo: Repository, args: list[str]) -> int:
    """The framework names only the first ref, and on a first push only its local name."""
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or f"refs/heads/{repo.branch}"
    old = os.environ.get("PRE_COMMIT_FROM_REF", "")
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return judge_updates(repo, [RefUpdate(ref, old, new)])


def input_lines() -> list[str]:
    return decode(sys.stdin.buffer.read()).splitlines()


def judge_updates(repo: Repository, updates: list[RefUpdate]) -> int:
    """One ref that cannot be judged hides nothing about the others."""
    main = trunk.find(repo)
    exit_codes = [0]
    for update in updates:
        try:
            verdict = judge_update(repo, main, update)
        except Failure as failure:
            terminal.print_error(Failure(f"{update.ref}: {failure.message}", failure.fix, *failure.details))
            exit_codes.append(failure.exit_code)
        else:
            exit_codes.append(print_findings(verdict, f"add-git: pushing {update.branch}"))
    return max(exit_codes)
