"""The commands that cure findings, quoted so that a name from a file stays one word."""

from shlex import join, quote

from add_git.bundle import lifecycle, seals
from add_git.bundle.authority import PROCESS
from add_git.bundle.node import Node
from add_git.git import history
from add_git.git.restore import restore, spec
from add_git.load.bundle import Bundle


def name(task: Node | None) -> str:
    if task is None:
        return "<task>"
    plain = task.path.partition("/")[2] == f"{task.slug}.md" and not task.slug.startswith("-")
    return quote(task.slug if plain else f"/{task.path}")


def _signed(authority: str) -> str:
    return "--by <name>" + (f" --authority {authority}" if authority != PROCESS else "")


def steps(*commands: str) -> str:
    return ", then ".join(commands)


def run(task: Node, *options: str) -> str:
    return " ".join(["add-git run", name(task), *options, "-- <test command>"])


def rerun(task: Node, arguments: list[str]) -> str:
    return f"add-git run {name(task)} {join(arguments)}" if arguments else ""


def freeze(task: Node | None, authority: str = PROCESS) -> str:
    return f"add-git freeze {name(task)} {_signed(authority)}"


def gate(task: Node, authority: str = PROCESS) -> str:
    return f"add-git gate {name(task)} PASS {_signed(authority)}"


def close(task: Node, authority: str, *, freeze_first: bool = False) -> str:
    """All that it takes to earn a new PASS."""
    seal = lifecycle.standing_seal(task)
    unsealed = freeze_first or not seal or not seals.matches(task, seal)
    again = steps(run(task), gate(task, authority))
    return steps(freeze(task, authority), again) if unsealed else again


def reopen(task: Node, beat: str = "build") -> str:
    return f"add-git reopen {name(task)} --to {beat} --reason <why>"


def mark(task: Node, verb: str) -> str:
    """The commit by which ADD 4.x seals or verifies."""
    return f"git commit --allow-empty -m {quote(f'{verb}({task.slug})')}"


def recover(bundle: Bundle, path: str) -> str:
    """Bring a missing file back from history, or stage it if it never was there."""
    full, tips = bundle.full(path), bundle.snapshot.tips
    for commit in history.log(bundle.repo, tips, full) if tips and bundle.is_node(path) else ():
        if full in commit.edits:
            return restore(commit.id if commit.edits[full].after else commit.parents[0], full)
    return f"{join(['git', 'add', '--force', spec(full)])}, in the checkout that made it"
