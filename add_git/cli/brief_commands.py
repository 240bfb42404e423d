"""brief."""

from typing import Annotated

import typer

from add_git import terminal
from add_git.cli.options import AnyTask, Format, Output, Plan
from add_git.commands.brief.file_brief import file_brief
from add_git.commands.brief.handover import handover
from add_git.commands.brief.task_brief import task_brief
from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.judge.project import Project
from add_git.report import brief_text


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
        terminal.print_document(brief_text.as_json(briefing))
    else:
        terminal.print_document(brief_text.as_text(briefing))
