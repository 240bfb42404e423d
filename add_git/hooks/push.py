"""pre-push."""

import os
import sys

from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.speak import speak
from add_git.judge import run
from add_git.text import decode


def pre_push(repo: Repository, args: list[str]) -> int:
    lines = (line.rsplit(" ", 3) for line in decode(sys.stdin.buffer.read()).splitlines())
    return max((_judge(repo, ref, old, new) for _, new, ref, old in lines), default=0)


def framework_push(repo: Repository, args: list[str]) -> int:
    """The framework names only the first ref, and on a first push only its local name."""
    told = {
        name: os.environ.get(f"PRE_COMMIT_{name}", "")
        for name in ("TO_REF", "FROM_REF", "LOCAL_BRANCH", "REMOTE_BRANCH")
    }
    return _judge(repo, told["REMOTE_BRANCH"], told["FROM_REF"], told["TO_REF"] or told["LOCAL_BRANCH"] or "HEAD")


def _judge(repo: Repository, ref: str, old: str, new: str) -> int:
    commit = repo.commit(new)
    if not commit:
        return 0
    known = repo.commit(old) if old else None
    return speak(run.introduced(Committed(repo, commit), [known] if known else []), f"add-git: {ref}")
