"""pre-push, as git and the hook managers call it."""

import os
import stat
import sys

from add_git import terminal
from add_git.errors import Failure
from add_git.git import revisions
from add_git.git.repository import Repository
from add_git.hooks.output import print_findings
from add_git.judge.project import Project
from add_git.judge.pushed_ref import RefUpdate, judge_update
from add_git.text import decode

_GIVE_INPUT = "give add-git the hook's input: under lefthook, set use_stdin: true; in a script, run add-git first"


def pre_push(repo: Repository, args: list[str]) -> int:
    # Git's input is a pipe. A terminal would keep us waiting, and the null device has nothing to say.
    has_input = sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    if not has_input:
        return _judge_unseen_push(repo, unpushed_branches(repo, args))
    updates = parse_updates(input_lines())
    if updates:
        return judge_updates(repo, updates)
    return _judge_empty_input(repo, args)


def input_lines() -> list[str]:
    return split_lines(decode(sys.stdin.buffer.read()))


def split_lines(text: str) -> list[str]:
    """A ref's name may hold a character at which `str.splitlines` would split."""
    return [line.removesuffix("\r") for line in text.split("\n") if line.strip()]


def parse_updates(lines: list[str]) -> list[RefUpdate]:
    updates = []
    for line in lines:
        words = line.rsplit(" ", 3)
        if len(words) != 4:
            raise Failure(f"git gives pre-push no such line: {line}", _GIVE_INPUT)
        _local_ref, new, ref, old = words
        updates.append(RefUpdate(ref, old, new))
    return updates


def judge_updates(repo: Repository, updates: list[RefUpdate]) -> int:
    """One ref that cannot be judged hides nothing about the others."""
    main = Project(repo).trunk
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


def unpushed_branches(repo: Repository, args: list[str]) -> list[RefUpdate]:
    """The push of each branch that has commits to push, to its own name. The first argument may name the remote."""
    remotes = revisions.remote_names(repo)
    candidates = [name for name in (*args[:1], "origin", *remotes) if name in remotes]
    remote = "origin"
    if candidates:
        remote = candidates[0]
    pushed = repo.refs(f"refs/remotes/{remote}")
    updates = []
    for name, local in repo.refs("refs/heads").items():
        update = RefUpdate(name, "", local.commit)
        theirs = pushed.get(f"refs/remotes/{remote}/{update.branch}")
        if not theirs:
            updates.append(update)
        elif theirs.commit != local.commit and not repo.holds(theirs.commit, local.commit):
            updates.append(update._replace(old=theirs.commit))
    return updates


def _judge_empty_input(repo: Repository, args: list[str]) -> int:
    # A push that names its refs should not wait for this import.
    from add_git.install.push_input import Input, push_input

    way = push_input(repo)
    if way == Input.ARRIVES:
        return 0
    unpushed = unpushed_branches(repo, args)
    if way == Input.IS_LOST or not args:
        return _judge_unseen_push(repo, unpushed)

    # The push may well change nothing, so the state of some other branch must not stop it.
    others = [update.branch for update in unpushed if update.branch != repo.branch]
    if others:
        terminal.print_error(Failure("pre-push was given no refs, and did not judge these", _GIVE_INPUT, *others))
    return _judge_unseen_push(repo, [update for update in unpushed if update.branch == repo.branch])


def _judge_unseen_push(repo: Repository, likely: list[RefUpdate]) -> int:
    if not likely:
        return 0
    message = "pre-push was given no refs, so it judges what these branches have not pushed"
    terminal.print_error(Failure(message, _GIVE_INPUT, *(update.branch for update in likely)))
    return judge_updates(repo, likely)
