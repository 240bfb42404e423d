"""pre-receive, on a server."""

from add_git.git.repository import Repository
from add_git.hooks.pre_push import input_lines, judge_updates
from add_git.judge.pushed_ref import RefUpdate


def pre_receive(repo: Repository, args: list[str]) -> int:
    updates = []
    for line in input_lines():
        old, new, ref = line.split(" ", 2)
        updates.append(RefUpdate(ref, old, new))
    return judge_updates(repo, updates)
