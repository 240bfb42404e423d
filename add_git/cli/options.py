"""The options that commands share, and printing what a verb has done."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated, Any, NoReturn

import typer

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.bundle import layout
from add_git.git.uncommitted import snapshot
from add_git.suite import process
from add_git.suite.command import require_usable_tests
from add_git.tasks.editor import Done
from add_git.verify import reports
from add_git.work import discovery


class Output(StrEnum):
    text = "text"
    json = "json"


Authority = StrEnum("Authority", ["process", "ai-verify", "plan", "human"])


def slugs(incomplete: str) -> list[str]:
    """For shell completion, which has no place for an error."""
    try:
        paths = [path for bundle in discovery.present(snapshot()) for path in bundle.files]
    except Failure:
        return []
    nodes = [path for path in paths if path.startswith(("tasks/", "milestones/")) and not layout.record_owner(path)]
    return [layout.slug(path) for path in nodes if layout.slug(path).startswith(incomplete)]


_TASK_HELP = "A slug such as price, or its file's path."
Task = Annotated[str, typer.Argument(metavar="TASK", help=_TASK_HELP, autocompletion=slugs)]
AnyTask = Annotated[str | None, typer.Argument(metavar="[TASK]", help=_TASK_HELP, autocompletion=slugs)]
Format = Annotated[Output, typer.Option("--format", help="For people or for programs.")]
Staged = Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")]
Rev = Annotated[str | None, typer.Option("--rev", metavar="REV", help="Read a commit, not the working tree.")]
Plan = Annotated[str | None, typer.Option("--plan", metavar="PLAN.json", help="An agb plan that is not ./plan.json.")]
LanePath = Annotated[str | None, typer.Option(metavar="DIR", help="By default, <checkout>.lanes/<task>.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who approves. By default, git's user name.")]
ClaimedAuthority = Annotated[
    Authority | None, typer.Option(case_sensitive=False, help="Needed only for a sensitive task.")
]
Key = Annotated[
    str | None, typer.Option(metavar="PATH", help="The SSH key that signs for them. By default, user.signingkey.")
]
Reports = Annotated[
    list[str] | None,
    typer.Option("--junit", metavar="PATH", help="The JUnit XML file, folder or glob, if CMD is no known runner."),
]


def words_after_dashes(context: typer.Context) -> list[str]:
    """As they were typed. There are none without a `--`."""
    args: list[str] = context.obj
    if "--" not in args:
        return []
    return args[args.index("--") + 1 :]


def after_dashes(context: typer.Context, command: list[str] | None, usage: str = "") -> list[str]:
    """Only what follows `--` is ever run."""
    if not command:
        return []
    if command != words_after_dashes(context):
        raise Failure("the command must follow `--`", usage or f"add-git {context.obj[0]} TASK -- CMD...")
    require_usable_tests(command)
    return command


def around_dashes(context: typer.Context, words: list[str] | None) -> tuple[list[str], list[str]]:
    """The tasks that come before `--`, and the command that follows it."""
    command = words_after_dashes(context)
    if not words or not command:
        raise Failure("a test command must follow `--`", f"add-git {context.obj[0]} -- <test command>")
    require_usable_tests(command)
    return words[: -len(command)], command


def finish(ok: bool) -> NoReturn:
    if ok:
        raise typer.Exit(0)
    raise typer.Exit(1)


def print_result(done: Done, output: Output) -> None:
    if output == Output.json:
        terminal.print_document(reports.document(**{"ok": True, **_keys(done), "next": done.next}))
        return
    terminal.print_lines(*done.lines)
    if done.next:
        terminal.print_lines(f"  next: {done.next}")


def command_output(output: Output) -> process.Output:
    """Where the command after `--` writes. Under JSON, stdout holds the document and nothing else."""
    if output == Output.json:
        return process.Output.TO_STDERR
    return process.Output.SHOWN


class Steps:
    """What a long verb does on its way. Each step is shown at once, and kept for the document."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._steps: list[dict[str, Any]] = []

    def progress(self, *lines: str) -> None:
        if self._output == Output.json:
            terminal.print_warnings(*lines)
        else:
            terminal.print_lines(*lines)

    def add(self, done: Done) -> None:
        self._steps.append(_keys(done))
        self.progress(*done.lines)

    def print_result(self, done: Done) -> None:
        print_result(done._replace(facts={**done.facts, "steps": self._steps}), self._output)

    @contextmanager
    def kept_on_failure(self) -> Iterator[None]:
        """A receipt stays written when a later step is refused, so the refusal lists it too."""
        try:
            yield
        except Failure as failure:
            failure.facts["steps"] = self._steps
            raise


def _keys(done: Done) -> dict[str, Any]:
    return {**done.facts, "notes": done.lines}
