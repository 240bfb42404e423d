"""The commands that cure findings, quoted so that a name from a file stays one word."""

from add_git.base import shell
from add_git.bundle import lifecycle, seals
from add_git.bundle.lifecycle import HUMAN, PROCESS
from add_git.bundle.node import Node
from add_git.git import history, repository
from add_git.git.repository import Repository
from add_git.git.restore import restore, stage
from add_git.work.bundle import Bundle

BY_A_PERSON = "a person must run: "
PRUNE = "add-git lane --prune"
FINISH_MERGE = "add-git resolve, then settle each conflict that it leaves and commit"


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


def signing(authority: str) -> str:
    if authority == PROCESS:
        return "--by <name>"
    return f"--by <name> --authority {authority}"


def for_whom(authority: str, command: str) -> str:
    """An agent does what it is told next, so a command that claims human authority says whose it is."""
    if authority == HUMAN:
        return BY_A_PERSON + command
    return command


def for_item(verb: str, item_id: str, *options: str) -> str:
    """`lane` or `land`. An id that starts with a dash is taken for an option, unless it follows `--`."""
    if item_id.startswith("-"):
        return shell.join(["add-git", verb, *options, "--", item_id])
    return shell.join(["add-git", verb, item_id, *options])


def steps(*commands: str) -> str:
    return ", then ".join(commands)


def at_once(*commands: str) -> str:
    """One line to paste."""
    return " && ".join(commands)


def run(task: Node) -> str:
    return f"add-git run {name(task)} -- <test command>"


def rerun(task: Node, arguments: list[str]) -> str:
    return f"add-git run {name(task)} {shell.join(arguments)}"


def in_folder(folder: str, command: str) -> str:
    return f"(cd {shell.quote(folder)} && {command})"


def freeze(task: Node | None, authority: str = PROCESS) -> str:
    return for_whom(authority, f"add-git freeze {name(task)} {signing(authority)}")


def gate(task: Node, authority: str = PROCESS) -> str:
    return for_whom(authority, f"add-git gate {name(task)} PASS {signing(authority)}")


def accept_risk(task: Node) -> str:
    return for_whom(HUMAN, f"add-git gate {name(task)} RISK-ACCEPTED --reason <why> {signing(HUMAN)}")


def with_key(command: str) -> str:
    return f"{command} --key <path>"


def run_and_gate(task: Node, authority: str) -> str:
    return steps(run(task), gate(task, authority))


def close(task: Node, authority: str, *, freeze_first: bool = False) -> str:
    """All that it takes to earn a new PASS."""
    if _is_sealed(task) and not freeze_first:
        return run_and_gate(task, authority)
    return steps(freeze(task, authority), run_and_gate(task, authority))


def renew(task: Node, authority: str) -> str:
    """All that it takes to replace a PASS that no longer speaks for the code."""
    if not _is_sealed(task) or lifecycle.closing_stamp(task) is None:
        return close(task, authority)
    if authority == PROCESS:
        return f"add-git renew {name(task)} -- <test command>"
    return for_whom(authority, f"add-git renew {name(task)} {signing(authority)} -- <test command>")


def _is_sealed(task: Node) -> bool:
    seal = lifecycle.standing_seal(task)
    return seal is not None and seals.matches(task, seal)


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
    command = f"add-git drop {name(task)} --reason <why>"
    if authority == PROCESS:
        return command
    return f"{command} {signing(authority)}"


def seal_commit(task: Node, verb: str) -> str:
    """The commit by which ADD 4.x seals or verifies a task."""
    return shell.join(["git", "commit", "--allow-empty", "-m", f"{verb}({task.slug})"])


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
