"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from add_git.errors import Failure
from add_git.git.choose import snapshot


class Output(StrEnum):
    text = "text"
    json = "json"


Format = Annotated[Output, typer.Option("--format", help="For people or for programs.")]
Staged = Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")]
Rev = Annotated[str | None, typer.Option("--rev", metavar="REV", help="Read a commit, not the working tree.")]
Plan = Annotated[str | None, typer.Option("--plan", metavar="PLAN.json", help="An agb plan that is not ./plan.json.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List the infos too.")]


def slugs(incomplete: str) -> list[str]:
    """For shell completion, which has no place for an error."""
    from add_git.bundle.layout import record_owner, slug
    from add_git.load import discovery

    try:
        paths = [path for bundle in discovery.present(snapshot()) for path in bundle.files if not record_owner(path)]
    except Failure:
        return []
    return [
        slug(path) for path in paths if path.startswith(("tasks/", "milestones/")) and slug(path).startswith(incomplete)
    ]


_NAMES = "A slug, a concept id or a path."
Task = Annotated[str, typer.Argument(metavar="TASK", help=_NAMES, autocompletion=slugs)]
AnyTask = Annotated[str | None, typer.Argument(metavar="[TASK]", help=_NAMES, autocompletion=slugs)]


def after_dashes(context: typer.Context, command: list[str] | None) -> list[str]:
    """Only what follows `--` is ever run."""
    args: list[str] = context.obj
    if command and ("--" not in args or args[args.index("--") + 1 :] != command):
        raise Failure("the command must follow `--`", f"add-git {args[0]} TASK -- CMD...")
    return command or []


def finish(ok: bool) -> NoReturn:
    raise typer.Exit(0 if ok else 1)
