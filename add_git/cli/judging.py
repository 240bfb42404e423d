"""check, verify and explain."""

from collections.abc import Sequence
from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer

from add_git.cli.options import Plan, Rev, Staged, Verbose, finish, slugs, snapshot
from add_git.errors import Failure

if TYPE_CHECKING:
    from add_git.judge.verdict import Verdict
    from add_git.load.change import Change


class Report(StrEnum):
    text = "text"
    json = "json"
    github = "github"
    sarif = "sarif"
    junit = "junit"
    markdown = "markdown"


class Page(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


Format = Annotated[Report, typer.Option("--format", help="For people, for programs or for a CI host.")]


def _report(verdict: "Verdict", output: Report, verbose: bool, changes: Sequence["Change"] = ()) -> None:
    from add_git.report import data, terminal, text

    if output == Report.text:
        terminal.say(*text.verdict_lines(verdict, verbose=verbose))
    elif output == Report.json:
        print(data.verdict_json(verdict))
    else:
        extra = [changes] if output == Report.markdown else []
        print(import_module(f"add_git.report.{output}").render(verdict, *extra, verbose=verbose))
    finish(verdict.ok)


def check(staged: Staged = False, rev: Rev = None, output: Format = Report.text, verbose: Verbose = False) -> None:
    """Check that the bundle conforms to ABF-1, and nothing more."""
    from add_git.judge import run

    _report(run.check(snapshot(staged, rev)), output, verbose)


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
    from add_git.judge import verify as judge

    verdict, changes = judge.verify(snapshot(staged, rev), base, history=history, task=task, plan=plan)
    _report(verdict._replace(strict=strict), output, verbose, changes)


def explain(
    code: Annotated[str | None, typer.Argument(help="A finding's code. Without one, all are listed.")] = None,
    output: Annotated[Page, typer.Option("--format", help="Markdown gives the whole table.")] = Page.text,
) -> None:
    """Say what a finding means, why it matters and how to cure it."""
    from add_git.checks.catalog import CATALOG
    from add_git.report import data, terminal
    from add_git.report import explain as pages
    from add_git.text import suggestion

    kind = CATALOG.get(code.lower().replace("-", "_")) if code else None
    if code and not kind:
        raise Failure(f"there is no finding `{code}`{suggestion(code, CATALOG)}", "add-git explain lists the codes")
    if output == Page.markdown:
        print(pages.page())
    elif output == Page.json:
        print(
            data.document(**kind._asdict())
            if kind
            else data.document(codes=[each._asdict() for each in CATALOG.values()])
        )
    else:
        terminal.say(*pages.kind_lines(kind) if kind else pages.list_lines())
