"""learn, lessons and fold."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git import terminal
from add_git.cli.options import Format, Output
from add_git.cli.reply import print_result
from add_git.commands.fold import fold
from add_git.commands.learn import learn
from add_git.commands.list_lessons import list_lessons
from add_git.git.choose import snapshot
from add_git.git.repository import Repository
from add_git.report import json_output


class LessonStatus(StrEnum):
    open = "open"
    folded = "folded"
    rejected = "rejected"
    all = "all"


_LENS_HELP = "ddd, sdd, udd, tdd or add; or the spec's name."
_Lens = Annotated[str, typer.Argument(help=_LENS_HELP)]


def learn_command(
    lens: _Lens,
    text: str,
    evidence: Annotated[str, typer.Option(metavar="REF", help="What showed it, such as /tasks/price.md.")],
    output: Format = Output.text,
) -> None:
    """File a lesson in a spec."""
    print_result(learn(Repository(), lens, text, evidence), output)


def lessons_command(
    status: Annotated[LessonStatus, typer.Option(case_sensitive=False, help="Which to list.")] = LessonStatus.open,
    lens: Annotated[str | None, typer.Option("--lens", metavar="LENS", help=_LENS_HELP)] = None,
    output: Format = Output.text,
) -> None:
    """List the lessons that the specs hold."""
    rows = list_lessons(snapshot(), str(status), lens)
    if output == Output.json:
        terminal.print_document(json_output.document(ok=True, lessons=[row._asdict() for row in rows]))
    elif rows:
        terminal.print_lines(*(f"{row.lens} {row.id or '-':<4} {row.status:<8}  {row.text}" for row in rows))
    elif status == LessonStatus.all:
        terminal.print_lines("no lessons")
    else:
        terminal.print_lines(f"no {status} lessons")


def fold_command(
    lens: _Lens,
    lesson_id: Annotated[str, typer.Argument(metavar="ID", help="Such as D3.")],
    reject: Annotated[bool, typer.Option("--reject", help="It was wrong.")] = False,
    bind: Annotated[str | None, typer.Option(metavar="SENTENCE", help="Make this a decision that binds.")] = None,
    output: Format = Output.text,
) -> None:
    """Close a lesson."""
    print_result(fold(Repository(), lens, lesson_id, reject=reject, bind=bind), output)
