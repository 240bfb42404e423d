"""The commands that cure findings, quoted so that a name from a file stays one word."""

from shlex import quote

from add_git.bundle.node import Node

_TOOL = "add"


def _name(task: Node) -> str:
    plain = task.path == f"tasks/{task.slug}.md" and not task.slug.startswith("-")
    return quote(task.slug if plain else f"/{task.path}")


def _signed(authority: str) -> str:
    return "--by <name>" + (f" --authority {authority}" if authority != "process" else "")


def run(task: Node) -> str:
    return f"{_TOOL} run {_name(task)} -- <test command>"


def freeze(task: Node, authority: str = "process") -> str:
    return f"{_TOOL} freeze {_name(task)} {_signed(authority)}"


def gate(task: Node, authority: str = "process") -> str:
    return f"{_TOOL} gate {_name(task)} PASS {_signed(authority)}"


def reopen(task: Node, beat: str = "build") -> str:
    return f"{_TOOL} reopen {_name(task)} --to {beat} --reason <why>"


def steps(*commands: str) -> str:
    return ", then ".join(commands)
