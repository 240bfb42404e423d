"""The commands that cure findings, quoted so that a name from a file stays one word."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.base import shell
from add_git.bundle.lifecycle import HUMAN, PROCESS
from add_git.bundle.node import Node
from add_git.git import history, repository
from add_git.git.repository import Repository
from add_git.git.restore import restore, stage
from add_git.work.bundle import Bundle

BY_A_PERSON = "a person must run: "
FIRST_TASK = "add-git start <slug> --scope <path> --rule '<text> => <test>'"
PRUNE = "add-git lane --prune"
FINISH_MERGE = "add-git resolve, then settle each conflict that it leaves and commit"


class TestCommand(NamedTuple):
    """The command that a cure gives to `run` or `finish`. Without arguments it is a blank to fill in."""

    arguments: Sequence[str] = ()
    """Any `--junit`, then `--` and the command's words."""
    folder: str = ""
    """Where it runs, from the root of the worktree."""

    def after(self, verb: str) -> str:
        if not self.arguments:
            return f"{verb} -- <test command>"
        line = f"{verb} {shell.join(self.arguments)}"
        if self.folder in ("", "."):
            return line
        # The cure may be followed in another checkout than the one that prints it.
        return f'(cd "$(git rev-parse --show-toplevel)"/{shell.quote(self.folder)} && {line})'


def name(task: Node | None) -> str:
    """What to call a node in a command: its slug where that finds it, else its path."""
    if task is None:
        return "<task>"
    if task.root:
        # Another bundle may have the same slug. As in git, `:/` starts a path at the repository's root.
        return shell.quote(f":/{task.root}/{task.path}")
    in_usual_folder = task.path.partition("/")[2] == f"{task.slug}.md"
    if in_usual_folder and not task.slug.startswith("-"):
        return shell.quote(task.slug)
    return shell.quote(f"/{task.path}")


def signed(command: str, authority: str) -> str:
    """At process authority, git's user name signs."""
    if authority == PROCESS:
        return command
    return f"{command} --by <name> --authority {authority}"


def for_whom(authority: str, command: str) -> str:
    """An agent does what it is told next, so a command that claims human authority says whose it is."""
    if authority == HUMAN:
        return BY_A_PERSON + command
    return command


def for_item(verb: str, item_id: str, *options: str) -> str:
    """An id that starts with a dash is taken for an option, unless it follows `--`."""
    if item_id.startswith("-"):
        return shell.join(["add-git", verb, *options, "--", item_id])
    return shell.join(["add-git", verb, item_id, *options])


def steps(*commands: str) -> str:
    return ", then ".join(commands)


def at_once(*commands: str) -> str:
    """One line to paste."""
    return " && ".join(commands)


def start(task: Node, authority: str = PROCESS) -> str:
    """`authority` is that of the freeze, if the task needs one."""
    return for_whom(authority, signed(f"add-git start {name(task)}", authority))


def finish(task: Node, tests: TestCommand, authority: str = PROCESS) -> str:
    return for_whom(authority, tests.after(signed(f"add-git finish {name(task)}", authority)))


def freeze(task: Node | None, authority: str = PROCESS) -> str:
    return for_whom(authority, signed(f"add-git freeze {name(task)}", authority))


def run(task: Node, tests: TestCommand) -> str:
    return tests.after(f"add-git run {name(task)}")


def gate(task: Node, authority: str = PROCESS) -> str:
    return for_whom(authority, signed(f"add-git gate {name(task)} PASS", authority))


def accept_risk(task: Node) -> str:
    return for_whom(HUMAN, signed(f"add-git gate {name(task)} RISK-ACCEPTED --reason <why>", HUMAN))


def with_key(command: str) -> str:
    return f"{command} --key <path>"


def merge(repo: Repository, ref: str) -> str:
    """Catch up with a local branch, or with a remote's."""
    command = shell.join(["git", "merge", ref])
    remote = ref.partition("/")[0]
    if remote not in repository.remote_names(repo):
        return command
    return steps(shell.join(["git", "fetch", remote]), command)


def reopen(task: Node, beat: str = "build") -> str:
    return f"add-git reopen {name(task)} --to {beat} --reason <why>"


def drop(task: Node, authority: str = PROCESS) -> str:
    return for_whom(authority, drop_command(task, authority))


def drop_command(task: Node, authority: str) -> str:
    """For a longer line, which says once whose it is."""
    return signed(f"add-git drop {name(task)} --reason <why>", authority)


def refreeze_commit(task: Node) -> str:
    """The commit by which ADD 4.x seals a task anew."""
    return shell.join(["git", "commit", "--allow-empty", "-m", f"refreeze({task.slug})"])


def recover(bundle: Bundle, path: str) -> str:
    """Bring a missing file back from history, or stage it if it never was there."""
    full_path = bundle.full(path)
    tips = bundle.snapshot.tips
    if tips and bundle.is_node(path):
        for commit in history.log(bundle.repo, tips, full_path):
            edit = commit.edits.get(full_path)
            if edit and edit.after:
                return restore(bundle.repo, commit.id, full_path)
            if edit:
                return restore(bundle.repo, commit.parents[0], full_path)
    return f"{stage(full_path, force=True)}, in the checkout that made it"
