"""The commands, in the groups that `--help` shows."""

from importlib import import_module
from itertools import pairwise, takewhile
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from add_git import __version__
from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.verify import reports

# Each module has a function `<command>_command` for each of its commands.
_MODULES = {
    "task_commands": (
        "start",
        "init",
        "new",
        "freeze",
        "run",
        "gate",
        "renew",
        "reopen",
        "drop",
        "learn",
        "lessons",
        "fold",
    ),
    "verify_commands": ("verify", "check", "explain"),
    "prove_commands": ("prove", "finish"),
    "status_commands": ("status", "brief", "graph", "hash", "fresh", "stale"),
    "lane_commands": ("preflight", "lane", "affected", "land"),
    "wiring_commands": ("install", "uninstall", "doctor", "sync", "resolve", "hook", "merge-driver"),
}
_MODULE_OF = {command: module for module, commands in _MODULES.items() for command in commands}

_GROUPS = {
    "Start here": ("prove", "start", "finish", "land", "status"),
    "Set up": ("install", "doctor", "uninstall", "init"),
    "Judge a change, as CI does": ("verify", "check", "explain"),
    "A task, step by step": ("new", "freeze", "lane", "run", "gate"),
    "Work in parallel": ("preflight", "brief", "affected"),
    "When things change": ("renew", "reopen", "drop", "resolve", "sync"),
    "Look closer": ("graph", "fresh", "stale", "hash"),
    "Keep lessons": ("learn", "lessons", "fold"),
    "Called by git and by agents": ("hook", "merge-driver"),
}

_NEED_A_TEST_COMMAND = ("prove", "finish", "run", "renew")


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # In `prove pytest -q` the slip is the missing `--`, which the command reports, and not the option.
        lacks_dashes = self.name in _NEED_A_TEST_COMMAND and "--" not in args
        starts_with_a_word = bool(args) and not args[0].startswith("-")
        ctx.ignore_unknown_options = lacks_dashes and starts_with_a_word
        return super().parse_args(ctx, args)

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer's help would show `<bool>` beside a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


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
        print_failure_as_json(args, Failure(cause.format_message(), " ".join(["add-git", *command, "--help"])))
    elif isinstance(cause.__cause__, KeyboardInterrupt):
        print_failure_as_json(args, Failure("interrupted", "run the command again"))


def print_failure_as_json(args: list[str], failure: Failure) -> None:
    """Only if JSON was asked for. The arguments may not have parsed, so the format is read from the words."""
    if _format_in(args) != "json":
        return
    keys = {"error": failure.message, "fix": failure.fix, "details": failure.details, **failure.facts}
    terminal.print_document(reports.document(ok=False, **keys))


def _format_in(args: list[str]) -> str:
    """The last `--format` counts. What follows `--` belongs to another program."""
    chosen = ""
    own_words = takewhile(lambda word: word != "--", args)
    for previous, word in pairwise(["", *own_words]):
        if previous == "--format":
            chosen = word
        elif word.startswith("--format="):
            chosen = word.removeprefix("--format=")
    return chosen


def _is_command(word: str) -> bool:
    return word in _MODULE_OF


def build(wanted: str = "") -> typer.Typer:
    """If `wanted` is a command, the app has only that one, since importing and building them all is slow."""
    is_command = _is_command(wanted)
    app = typer.Typer(
        cls=_Group,
        callback=_options,
        no_args_is_help=True,
        add_completion=not is_command,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="Exit 0: passed. Exit 1: errors were found, or the request was refused. Exit 2: could not check.",
    )
    for title, commands in _GROUPS.items():
        for name in commands:
            if name == wanted or not is_command:
                module = import_module(f"add_git.cli.{_MODULE_OF[name]}")
                function = getattr(module, f"{name.replace('-', '_')}_command")
                app.command(name, cls=_Command, rich_help_panel=title)(function)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        terminal.print_lines(f"add-git {__version__}")
        raise typer.Exit


_Version = Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")]


def _options(version: _Version = False) -> None:
    """Show that the tests can fail, and land only work that is green and proven."""
