"""The commands, in the groups that `--help` shows. Each imports what it needs when it runs."""

from importlib import import_module
from typing import Annotated

import typer

from add_git import __version__


def _show_version(asked: bool) -> None:
    if asked:
        print(f"add-git {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Git hooks, merge drivers and a CI judge for .add/ bundles. Start with: add-git install"""


_PANELS = {
    "Set up a clone": "setup_commands.install setup_commands.uninstall setup_commands.doctor",
    "Judge": "judge_commands.verify judge_commands.check judge_commands.explain",
    "Take a task through its life": "task_commands.init task_commands.new task_commands.freeze task_commands.run "
    "task_commands.gate task_commands.reopen "
    "task_commands.drop task_commands.learn",
    "Read the evidence": "status_commands.status status_commands.graph evidence_commands.hash_ "
    "evidence_commands.fresh evidence_commands.stale",
    "Work in parallel": "lane_commands.preflight lane_commands.lane lane_commands.affected lane_commands.land",
    "Compile and merge": "setup_commands.sync setup_commands.resolve",
    "Called by git": "setup_commands.hook setup_commands.merge_driver",
}


def build(wanted: str = "") -> typer.Typer:
    """With only the wanted command, if there is one of that name: building them all would slow each."""
    places = {
        function.strip("_").replace("_", "-"): (panel, module, function)
        for panel, commands in _PANELS.items()
        for module, function in (command.split(".") for command in commands.split())
    }
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=wanted not in places,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="Exit 0: passed. Exit 1: errors were found, or the request was refused. Exit 2: could not check.",
    )
    for name in [wanted] if wanted in places else places:
        panel, module, function = places[name]
        app.command(name, rich_help_panel=panel)(getattr(import_module(f"add_git.cli.{module}"), function))
    return app
