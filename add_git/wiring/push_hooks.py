"""pre-push, as git and the hook managers call it, and pre-receive on a server."""

import os
import stat
import sys
from enum import Enum, auto

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.base.text import decode
from add_git.git import repository
from add_git.git.repository import Repository
from add_git.stores.project import Project
from add_git.verify.hook_verdicts import RefUpdate, judge_update
from add_git.wiring.commit_hook import print_findings
from add_git.wiring.hook_managers import Lefthook, ScriptFolder, find_manager, is_framework_script
from add_git.wiring.pieces import SHARED_SCRIPT, HooksFolder, read_file

_GIVE_INPUT = "give add-git the hook's input: under lefthook, set use_stdin: true; in a script, run add-git first"

_PRE_PUSH = "pre-push"
_LINES_THAT_READ_NOTHING = ("#", "hook=", "set ", "export ")


class _Input(Enum):
    """Whether the refs that git gives to pre-push reach add-git.

    Git gives none for a push that changes nothing. That looks like input that was lost on the way, so the way is read.
    """

    ARRIVES = auto()
    MAY_BE_LOST = auto()
    IS_LOST = auto()


def pre_push(repo: Repository, args: list[str]) -> int:
    # Git's input is a pipe. A terminal would keep us waiting, and the null device has nothing to say.
    has_input = sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    if not has_input:
        return _judge_unseen_push(repo, unpushed_branches(repo, args))
    updates = parse_updates(_input_lines())
    if updates:
        return judge_updates(repo, updates)
    return _judge_empty_input(repo, args)


def pre_receive(repo: Repository, args: list[str]) -> int:
    updates = []
    for line in _input_lines():
        old, new, ref = line.split(" ", 2)
        updates.append(RefUpdate(ref, old, new))
    return judge_updates(repo, updates)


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
    remotes = repository.remote_names(repo)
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


def _input_lines() -> list[str]:
    return split_lines(decode(sys.stdin.buffer.read()))


def _judge_empty_input(repo: Repository, args: list[str]) -> int:
    way = _push_input(repo)
    if way == _Input.ARRIVES:
        return 0
    unpushed = unpushed_branches(repo, args)
    if way == _Input.IS_LOST or not args:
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


def _push_input(repo: Repository) -> _Input:
    folder = HooksFolder(repo)
    manager = find_manager(folder)
    if isinstance(manager, Lefthook):
        if manager.runs(_PRE_PUSH):
            return _Input.ARRIVES
        return _Input.IS_LOST

    script = folder.path / _PRE_PUSH
    if isinstance(manager, ScriptFolder):
        script = manager.scripts / _PRE_PUSH
    if is_framework_script(script):
        script = script.with_name(f"{_PRE_PUSH}.legacy")
    command = _first_command(read_file(script))
    if SHARED_SCRIPT in command or f"add-git hook {_PRE_PUSH}" in command:
        return _Input.ARRIVES
    return _Input.MAY_BE_LOST


def _first_command(script: str) -> str:
    for line in script.splitlines():
        command = line.strip()
        if command and not command.startswith(_LINES_THAT_READ_NOTHING):
            return command
    return ""
