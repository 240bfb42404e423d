"""The commands, in the groups that `--help` shows. Each imports what it needs when it runs."""

from collections.abc import Callable
from typing import Annotated

import typer

from add_git import __version__
from add_git.cli import evidence, judging, lanes, notary, overview, setup

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit 0: passed. Exit 1: errors were found, or the request was refused. Exit 2: could not check.",
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"add-git {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Git hooks, merge drivers and a CI judge for .add/ bundles. Start with: add-git install"""


def _panel(name: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"), rich_help_panel=name)(command)


_panel("Set up a clone", setup.install, setup.uninstall, setup.doctor)
_panel("Judge", judging.verify, judging.check, judging.explain)
_panel(
    "Take a task through its life",
    notary.init,
    notary.new,
    notary.freeze,
    notary.run,
    notary.gate,
    notary.reopen,
    notary.drop,
    notary.learn,
)
_panel("Read the evidence", overview.status, overview.graph, evidence.hash_, evidence.fresh, evidence.stale)
_panel("Work in parallel", lanes.preflight, lanes.lane, lanes.affected, lanes.land)
_panel("Compile and merge", setup.sync, setup.resolve)
_panel("Called by git", setup.hook, setup.merge_driver)
