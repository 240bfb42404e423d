"""How a landing reports: a line for each stage, and stops that say whether to wait or to decide."""

from collections.abc import Sequence
from shlex import join, quote
from typing import NamedTuple

from add_git.commands.editor import Signer
from add_git.errors import Refusal
from add_git.report import terminal
from add_git.report.findings_text import capped


class Request(NamedTuple):
    name: str
    command: Sequence[str]
    reports: Sequence[str]
    signer: Signer
    push: bool
    plan: str | None

    @property
    def bare(self) -> str:
        return f"add-git land {quote(self.name)}"

    @property
    def again(self) -> str:
        options = [word for path in self.reports for word in ("--junit", path)]
        options += ["--push"] if self.push else []
        options += ["--plan", self.plan] if self.plan else []
        options += ["--", *self.command] if self.command else []
        return f"{self.bare} {join(options)}".rstrip()


def stage(line: str) -> None:
    terminal.say(f"land: {line}")


def wait(why: str, fix: str, *details: str) -> Refusal:
    return Refusal(f"stopped, wait: {why}", fix, *capped(details))


def decide(why: str, fix: str, *details: str) -> Refusal:
    return Refusal(f"stopped, decide: {why}", fix, *capped(details))
