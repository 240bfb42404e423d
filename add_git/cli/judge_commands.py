"""check, verify and explain."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git.cli.options import Plan, Rev, Staged, Verbose, slugs
from add_git.errors import Failure

Report = StrEnum("Report", ["text", "json", "github", "sarif", "junit", "markdown"])


class Page(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


Format = Annotated[Report, typer.Option("--format", help="For people, for programs or for a CI host.")]


def check(staged: Staged = False, rev: Rev = None, output: Format = Report.text, verbose: Verbose = False) -> None:
    """Check that the bundle conforms to ABF-1, and nothing more."""
    from add_git.cli import verdicts

    raise typer.Exit(verdicts.check(staged, rev, output, verbose))


def verify(
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Judge the commits since the merge base with REF.")
    ] = None,
    history: Annotated[bool, typer.Option("--history", help="Audit all commits since the bundle's first.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    task: Annotated[
        str | None,
        typer.Option("--task", metavar="TASK", help="Hold the change to its scope and rails.", autocompletion=slugs),
    ] = None,
    plan: Plan = None,
    staged: Staged = False,
    rev: Rev = None,
    output: Format = Report.text,
    verbose: Verbose = False,
) -> None:
    """Judge the bundle, its evidence and the change. This is the command for CI.

    Without --base, the base is the pull request's or the push's, else the trunk's remote branch.
    """
    from add_git.cli import verdicts

    raise typer.Exit(verdicts.verify(base, history, strict, task, plan, staged, rev, output, verbose))


def explain(
    code: Annotated[str | None, typer.Argument(help="A finding's code. Without one, all are listed.")] = None,
    output: Annotated[Page, typer.Option("--format", help="Markdown gives the whole table.")] = Page.text,
) -> None:
    """Say what a finding means, why it matters and how to cure it."""
    from add_git.findings.catalog import CATALOG
    from add_git.report import explain_text as pages
    from add_git.report import json_output, terminal
    from add_git.text import suggestion

    kind = CATALOG.get(code.lower().replace("-", "_")) if code else None
    if code and not kind:
        raise Failure(f"there is no finding `{code}`{suggestion(code, CATALOG)}", "add-git explain lists the codes")
    if output == Page.markdown:
        print(pages.page())
    elif output == Page.json:
        print(
            json_output.document(**kind._asdict())
            if kind
            else json_output.document(codes=[each._asdict() for each in CATALOG.values()])
        )
    else:
        terminal.say(*pages.kind_lines(kind) if kind else pages.list_lines())
