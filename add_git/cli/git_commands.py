"""The help for what git calls. A well-formed call is served in main.py, before typer is imported."""

from typing import Annotated

import typer

from add_git.hooks.dispatch import run_hook
from add_git.hooks.merge_driver import merge_driver


def hook_command(
    name: Annotated[str, typer.Argument(help="A git hook, `agent`, or a hook id of the pre-commit framework.")],
) -> None:
    """Do a hook's work. ADD_GIT=0 turns it off."""
    raise typer.Exit(run_hook(name, []))


def merge_driver_command(
    files: Annotated[list[str], typer.Argument(metavar="BASE OURS THEIRS MARKER_SIZE PATH")],
) -> None:
    """Merge three versions of a file into OURS. Exit 10 if it wrote a conflict."""
    raise typer.Exit(merge_driver(files))
