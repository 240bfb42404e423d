"""Options, and ways to finish, that several commands share."""

from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from add_git.bundle import layout
from add_git.errors import Failure
from add_git.git.choose import snapshot
from add_git.load import discovery
from add_git.runner.user_command import require_usable_tests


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


_TASK_HELP = "A slug, a concept id or a path."
Task = Annotated[str, typer.Argument(metavar="TASK", help=_TASK_HELP, autocompletion=slugs)]
AnyTask = Annotated[str | None, typer.Argument(metavar="[TASK]", help=_TASK_HELP, autocompletion=slugs)]
Format = Annotated[Output, typer.Option("--format", help="For people or for programs.")]
Staged = Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")]
Rev = Annotated[str | None, typer.Option("--rev", metavar="REV", help="Read a commit, not the working tree.")]
Plan = Annotated[str | None, typer.Option("--plan", metavar="PLAN.json", help="An agb plan that is not ./plan.json.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who stamps. At the process floor, git's user name.")]
ClaimedAuthority = Annotated[
    Authority | None, typer.Option(case_sensitive=False, help="Needed above the process floor.")
]
Key = Annotated[
    str | None, typer.Option(metavar="PATH", help="The SSH key that signs the stamp. By default, user.signingkey.")
]
Reports = Annotated[
    list[str] | None,
    typer.Option("--junit", metavar="PATH", help="The JUnit XML file, folder or glob, if no flag of CMD names it."),
]


def after_dashes(context: typer.Context, command: list[str] | None) -> list[str]:
    """Only what follows `--` is ever run."""
    if not command:
        return []
    args: list[str] = context.obj
    if "--" not in args or args[args.index("--") + 1 :] != command:
        raise Failure("the command must follow `--`", f"add-git {args[0]} TASK -- CMD...")
    require_usable_tests(command)
    return command


def around_dashes(context: typer.Context, words: list[str] | None) -> tuple[list[str], list[str]]:
    """The tasks that come before `--`, and the command that follows it."""
    args: list[str] = context.obj
    command = []
    if "--" in args:
        command = args[args.index("--") + 1 :]
    if not words or not command:
        raise Failure("a test command must follow `--`", f"add-git {args[0]} [TASK]... -- CMD...")
    require_usable_tests(command)
    return words[: -len(command)], command


def finish(ok: bool) -> NoReturn:
    if ok:
        raise typer.Exit(0)
    raise typer.Exit(1)
