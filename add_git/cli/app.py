"""The commands, in the groups that `--help` shows."""

from importlib import import_module
from typing import Annotated, NamedTuple

import typer

from add_git import __version__, terminal
from add_git.cli import json_failure
from add_git.errors import Failure


class _Group(NamedTuple):
    title: str
    module: str
    """It has a function for each command, named `<command>_command`."""
    commands: tuple[str, ...]


_GROUPS = (
    _Group("Set up a clone", "setup_commands", ("install", "uninstall", "doctor")),
    _Group("Judge", "judge_commands", ("verify", "check", "explain")),
    _Group("Judge", "proof_commands", ("prove",)),
    _Group(
        "Take a task through its life",
        "task_commands",
        ("init", "new", "freeze", "run", "gate", "renew", "reopen", "drop"),
    ),
    _Group("Learn", "lesson_commands", ("learn", "lessons", "fold")),
    _Group("Read the evidence", "evidence_commands", ("status", "graph", "hash", "fresh", "stale")),
    _Group("Read the evidence", "brief_commands", ("brief",)),
    _Group("Work in parallel", "lane_commands", ("preflight", "lane", "affected", "land")),
    _Group("Compile and merge", "merge_commands", ("sync", "resolve")),
    _Group("Called by git", "git_commands", ("hook", "merge-driver")),
)


def run_app(args: list[str]) -> int:
    app = build(*args[:1])
    try:
        app(args, prog_name="add-git", obj=args)
    except SystemExit as stop:
        _report_stop(args, stop.__context__)
        if isinstance(stop.code, int):
            return stop.code
        return int(stop.code is not None)
    return 0


def _report_stop(args: list[str], cause: BaseException | None) -> None:
    """Typer handles a usage error and Ctrl-C itself, and exits. The class of the first differs between its versions."""
    if cause is None:
        return
    if hasattr(cause, "format_message"):
        command = [word for word in args[:1] if _is_command(word)]
        json_failure.print_if_asked(args, Failure(cause.format_message(), " ".join(["add-git", *command, "--help"])))
    elif isinstance(cause.__cause__, KeyboardInterrupt):
        json_failure.print_if_asked(args, Failure("interrupted", "run the command again"))


def _is_command(word: str) -> bool:
    return any(word in group.commands for group in _GROUPS)


def build(wanted: str = "") -> typer.Typer:
    """If `wanted` is a command, the app has only that one, since importing and building them all is slow."""
    is_command = _is_command(wanted)
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=not is_command,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="Exit 0: passed. Exit 1: errors were found, or the request was refused. Exit 2: could not check.",
    )
    for group in _GROUPS:
        for name in group.commands:
            if name == wanted or not is_command:
                module = import_module(f"add_git.cli.{group.module}")
                function = getattr(module, f"{name.replace('-', '_')}_command")
                app.command(name, rich_help_panel=group.title)(function)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        terminal.print_lines(f"add-git {__version__}")
        raise typer.Exit


_Version = Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")]


def _options(version: _Version = False) -> None:
    """Git hooks, merge drivers and a CI judge for .add/ bundles. Start with: add-git install"""
