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
    "Set up a clone": "setup.install setup.uninstall setup.doctor",
    "Judge": "judging.verify judging.check judging.explain",
    "Take a task through its life": "notary.init notary.new notary.freeze notary.run notary.gate notary.reopen "
    "notary.drop notary.learn",
    "Read the evidence": "overview.status overview.graph evidence.hash_ evidence.fresh evidence.stale",
    "Work in parallel": "lanes.preflight lanes.lane lanes.affected lanes.land",
    "Compile and merge": "setup.sync setup.resolve",
    "Called by git": "setup.hook setup.merge_driver",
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
