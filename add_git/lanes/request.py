"""What `land` was asked to do, who hears of its progress, and how it stops."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from add_git import shell
from add_git.commands.result import Done
from add_git.commands.signing import Signer
from add_git.errors import Refusal
from add_git.judge.verdict import Verdict


class Request(NamedTuple):
    task: str
    command: Sequence[str]
    reports: Sequence[str]
    signer: Signer
    push: bool
    plan: str | None

    @property
    def without_options(self) -> str:
        return shell.join(["add-git", "land", self.task])

    @property
    def again(self) -> str:
        """The command that resumes this landing."""
        words = ["add-git", "land", self.task]
        for path in self.reports:
            words += ["--junit", path]
        if self.push:
            words.append("--push")
        if self.plan:
            words += ["--plan", self.plan]
        if self.command:
            words += ["--", *self.command]
        return shell.join(words)


class Listener(Protocol):
    """A landing can take minutes, so it reports as it goes."""

    def stage(self, line: str) -> None: ...

    def verb_done(self, done: Done) -> None: ...

    def verified(self, verdict: Verdict) -> None: ...


def wait(why: str, fix: str, *details: str) -> Refusal:
    """A stop that ends once something else has happened."""
    return Refusal(f"stopped, wait: {why}", fix, *details)


def decide(why: str, fix: str, *details: str) -> Refusal:
    """A stop that needs a person or an agent to act."""
    return Refusal(f"stopped, decide: {why}", fix, *details)
