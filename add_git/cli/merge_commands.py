"""sync and resolve."""

from typing import Annotated

import typer

from add_git import terminal
from add_git.cli.options import Format, Output, finish
from add_git.commands.sync import sync
from add_git.git.choose import snapshot
from add_git.git.repository import Repository
from add_git.report import json_output, resolve_text, sync_text
from add_git.resolve.resolve import resolve


def sync_command(
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is behind.")] = False,
    output: Format = Output.text,
) -> None:
    """Compile index.md, log.md and graph.json from the nodes."""
    behind = []
    for synced in sync(snapshot(), only_check=check):
        behind += [synced.bundle.full(name) for name in synced.compiled.behind]
        terminal.print_warnings(*sync_text.unmarked_files(synced))
        if not check:
            terminal.print_warnings(*sync_text.moved_lines(synced.bundle, synced.compiled.moved))

    ok = not (check and behind)
    if output == Output.json:
        terminal.print_document(json_output.document(ok=ok, behind=behind))
    elif not behind:
        terminal.print_lines("nothing is behind")
    elif check:
        terminal.print_lines(*(f"{path} is behind" for path in behind), "  fix: add-git sync")
    else:
        terminal.print_lines(*(f"wrote {path}" for path in behind))
    finish(ok)


def resolve_command(
    stash: Annotated[bool, typer.Option("--stash", help="git stash pop has just failed to put back a run.")] = False,
    output: Format = Output.text,
) -> None:
    """Finish the bundle's part of a merge, rebase or pick that has stopped. Exit 1 while anything is left."""
    resolution = resolve(Repository(), stash_was_popped=stash)
    terminal.print_warnings(*sync_text.recompile_warnings(resolution.recompiled), *resolution.warnings)
    if output == Output.json:
        terminal.print_document(resolve_text.as_json(resolution))
    else:
        terminal.print_lines(*resolve_text.as_lines(resolution))
    finish(not resolution.left)
