"""status, brief, graph, hash, fresh and stale."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.cli.options import AnyTask, Format, Output, Plan, Rev, Staged, Task, finish, slugs
from add_git.git.repository import Repository
from add_git.git.uncommitted import snapshot
from add_git.status import brief, evidence, plan
from add_git.status.brief import file_brief, handover, task_brief
from add_git.status.evidence import fresh, hash_scope, stale
from add_git.status.graph import (
    as_dot,
    as_json,
    as_mermaid,
    code_as_dot,
    code_as_json,
    code_as_mermaid,
    code_graph,
    graph,
    warnings,
)
from add_git.status.plan import overview
from add_git.status.standing import hide_worktrees
from add_git.status.status import Status, item_as_json, item_as_lines, list_as_json, list_as_lines, status
from add_git.stores.project import Project
from add_git.verify import reports


class View(StrEnum):
    text = "text"
    json = "json"
    html = "html"


class Drawing(StrEnum):
    mermaid = "mermaid"
    dot = "dot"
    json = "json"


_DRAW = {Drawing.mermaid: as_mermaid, Drawing.dot: as_dot, Drawing.json: as_json}
_DRAW_CODE = {
    Drawing.mermaid: code_as_mermaid,
    Drawing.dot: code_as_dot,
    Drawing.json: code_as_json,
}


def status_command(
    name: Annotated[str | None, typer.Argument(metavar="[TASK|MILESTONE]", autocompletion=slugs)] = None,
    plan: Plan = None,
    output: Annotated[View, typer.Option("--format", help="html is one page that needs no server.")] = View.text,
) -> None:
    """Show what is open, what blocks it and its next command; or one task or milestone in full."""
    result = status(Project(Repository(), plan), name, at_a_glance=name is None)
    if name and not result.milestone:
        _print_task(result, output)
    elif output == View.html:
        _print_page(result)
    elif result.milestone:
        _print_milestone(result, output)
    elif output == View.json:
        terminal.print_document(list_as_json(result))
    else:
        terminal.print_lines(*list_as_lines(result))
    terminal.print_warnings(*result.notes)


def _print_task(result: Status, output: View) -> None:
    if output == View.html:
        raise Failure("the page shows all the work or a milestone, not one task", "add-git status --format html")
    if output == View.json:
        terminal.print_document(item_as_json(result))
    else:
        terminal.print_lines(*item_as_lines(result))


def _print_page(result: Status) -> None:
    # Only the page pays for importing the template library.
    from add_git.status import page

    hide_worktrees(result.standings)
    terminal.print_document(page.as_html(overview(result)))


def _print_milestone(result: Status, output: View) -> None:
    if output == View.json:
        terminal.print_document(plan.as_json(overview(result)))
    else:
        terminal.print_lines(*plan.as_lines(overview(result)))


def brief_command(
    task: AnyTask = None,
    file: Annotated[str | None, typer.Option(metavar="PATH", help="Brief on this file instead.")] = None,
    plan: Plan = None,
    output: Format = Output.text,
) -> None:
    """All that is needed to take up the active task, a named one or a file. Else what is ready."""
    if task is not None and file is not None:
        raise Failure("TASK and --file ask for different briefings", "give one of them")
    if file is not None:
        briefing = file_brief(Project(Repository(), plan), file)
    elif task is not None:
        briefing = task_brief(Project(Repository(), plan), task)
    else:
        briefing = handover(Project(Repository(), plan))

    if output == Output.json:
        terminal.print_document(brief.as_json(briefing))
    else:
        terminal.print_document(brief.as_text(briefing))


def graph_command(
    output: Annotated[Drawing, typer.Option("--format", help="The language to draw in.")] = Drawing.mermaid,
    plan: Plan = None,
    code: Annotated[bool, typer.Option("--code", help="Draw the source and its imports, not the tasks.")] = False,
) -> None:
    """Draw the tasks and what waits for what, or the source and what imports what."""
    if code:
        result = code_graph(snapshot())
        terminal.print_document(_DRAW_CODE[output](result))
        terminal.print_warnings(*warnings(result))
        return
    terminal.print_document(_DRAW[output](graph(Project(Repository(), plan))))


def hash_command(task: Task, staged: Staged = False, rev: Rev = None, output: Format = Output.text) -> None:
    """Print git's blob id for each file in a task's scope."""
    result = hash_scope(snapshot(staged, rev), task)
    if output == Output.json:
        terminal.print_document(reports.document(scope_digest=result.rows))
    else:
        terminal.print_lines(*(f"{row['blob']}  {row['path']}" for row in result.rows))
    if not result.task.texts("scope"):
        terminal.print_warnings(f"add-git: {result.task.slug} has no scope")
    elif not result.rows:
        terminal.print_warnings(f"add-git: {result.task.slug} has no file in its scope")


def fresh_command(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="By default, the open tasks.", autocompletion=slugs)
    ] = None,
    staged: Staged = False,
    rev: Rev = None,
    output: Format = Output.text,
) -> None:
    """Compare each task's latest receipt with its files. Exit 1 if one is stale, or a named task has none."""
    result = fresh(snapshot(staged, rev), tasks or [])
    if output == Output.json:
        terminal.print_document(evidence.fresh_json(result))
    else:
        terminal.print_lines(*evidence.fresh_lines(result))
    finish(result.ok)


def stale_command(staged: Staged = False, rev: Rev = None, output: Format = Output.text) -> None:
    """List the tasks whose needs have changed since their evidence, with the old and new text. Exit 1 if any."""
    result = stale(snapshot(staged, rev))
    if output == Output.json:
        terminal.print_document(evidence.stale_json(result))
    else:
        terminal.print_lines(*evidence.stale_lines(result))
    finish(result.ok)
