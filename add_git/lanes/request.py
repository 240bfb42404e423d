"""What `land` was asked to do, who hears of its progress, and how it stops."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from add_git.base import shell
from add_git.base.errors import Refusal
from add_git.base.finding import ERROR, Finding
from add_git.suite.process import Output
from add_git.tasks.editor import Done
from add_git.tasks.signing import Signer
from add_git.verify.severity import Verdict
from add_git.work import remedies


class Request(NamedTuple):
    task: str
    """It is empty for `--all`."""
    command: Sequence[str]
    reports: Sequence[str]
    signer: Signer
    push: bool
    plan: str | None
    output: Output = Output.SHOWN
    pr: bool = False
    folder: str = ""
    """Where the command runs, from the root of the repository."""

    @property
    def again(self) -> str:
        """The command that resumes this landing."""
        if self.command:
            return self._followed_by(f" -- {shell.join(self.command)}")
        return self._followed_by("")

    @property
    def with_command(self) -> str:
        """The same, for a landing that cannot do without a command."""
        if self.command:
            return self.again
        return self._followed_by(" -- <test command>")

    def _followed_by(self, ending: str) -> str:
        options = self.signer.options
        if self.folder:
            options += ["--folder", self.folder]
        for path in self.reports:
            options += ["--junit", path]
        if self.push:
            options.append("--push")
        if self.pr:
            options.append("--pr")
        if self.plan:
            options += ["--plan", self.plan]
        line = shell.join(["add-git", "land", "--all", *options])
        if self.task:
            line = remedies.for_item("land", self.task, *options)
        return remedies.for_whom(self.signer.authority or "", line + ending)


class Listener(Protocol):
    """A landing can take minutes, so it reports as it goes."""

    def stage(self, line: str) -> None: ...

    def verb_done(self, done: Done) -> None: ...

    def verified(self, verdict: Verdict) -> None: ...


class Stop(Refusal):
    def __init__(self, advice: str, why: str, fix: str, *details: str) -> None:
        super().__init__(f"stopped, {advice}: {why}", fix, *details)
        self.why = why
        self.findings: list[Finding] = []


def wait(why: str, fix: str, *details: str) -> Stop:
    """A stop that ends once something else has happened."""
    return Stop("wait", why, fix, *details)


def decide(why: str, fix: str, *details: str) -> Stop:
    """A stop that needs a person or an agent to act."""
    return Stop("decide", why, fix, *details)


def require_ok(verdict: Verdict, listener: Listener, why: str, again: str) -> None:
    listener.verified(verdict)
    if not verdict.ok:
        stop = decide(why, f"fix that in the lane, then {again}")
        stop.findings = verdict.of(ERROR)
        raise stop
