"""hash, fresh and stale."""

from typing import Annotated

import typer

from add_git.cli.options import Format, Output, Rev, Staged, Task, finish, slugs
from add_git.git.choose import snapshot


def hash_(task: Task, staged: Staged = False, rev: Rev = None, output: Format = Output.text) -> None:
    """Print git's blob id for each file in a task's scope."""
    from add_git.bundle.receipts import digest_rows
    from add_git.load import discovery
    from add_git.report import json_output, terminal
    from add_git.work.resolver import find
    from add_git.work.scope_digest import scope_digest

    bundle, node = find(discovery.required(snapshot(staged, rev)), task)
    rows = digest_rows(scope_digest(bundle, node))
    if output == Output.json:
        print(json_output.document(scope_digest=rows))
    else:
        terminal.say(*(f"{row['blob']}  {row['path']}" for row in rows))
    if not rows:
        terminal.warn(f"add-git: {node.slug} has {'no file in its scope' if node.texts('scope') else 'no scope'}")


def fresh(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="By default, the open tasks.", autocompletion=slugs)
    ] = None,
    staged: Staged = False,
    rev: Rev = None,
    output: Format = Output.text,
) -> None:
    """Compare each task's latest receipt with its files. Exit 1 if one is stale, or a named task has none."""
    from add_git.load import discovery
    from add_git.report import fresh_text, json_output, terminal
    from add_git.work.freshness import NO_RECEIPT, STALE, receipt_states
    from add_git.work.resolver import find, open_tasks

    every = discovery.required(snapshot(staged, rev))
    named = [find(every, name) for name in tasks or []]
    asked = [(bundle, [task]) for bundle, task in named] or [(bundle, open_tasks(bundle)) for bundle in every]
    found = [standing for bundle, nodes in asked for standing in receipt_states(bundle, nodes)]
    ok = not any(standing.state == STALE or (named and standing.state == NO_RECEIPT) for standing in found)
    if output == Output.json:
        print(json_output.document(ok=ok, tasks=[fresh_text.standing_keys(standing) for standing in found]))
    else:
        terminal.say(
            *[line for standing in found for line in fresh_text.standing_lines(standing)] or ["no task is open"]
        )
    finish(ok)


def stale(staged: Staged = False, rev: Rev = None, output: Format = Output.text) -> None:
    """List the tasks whose needs have changed since their evidence, with the old and new text. Exit 1 if any."""
    from add_git.commands.stale import stale_dependents
    from add_git.report import findings_text, json_output, terminal

    found = stale_dependents(snapshot(staged, rev))
    if output == Output.json:
        dependents = [json_output.dependent_keys(need, finding) for need, finding in found]
        print(
            json_output.document(
                ok=not found,
                findings=[json_output.finding_keys(finding) for _, finding in found],
                dependents=dependents,
            )
        )
    else:
        lines = [line for _, finding in found for line in findings_text.finding_lines(finding, whole=True)]
        terminal.say(*lines or ["no dependent is stale"])
    finish(not found)
