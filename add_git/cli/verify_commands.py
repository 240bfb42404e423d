"""verify, check and explain."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git.base import terminal
from add_git.base.catalog import CATALOG, Kind
from add_git.base.errors import Failure
from add_git.base.text import suggestion
from add_git.cli.options import Plan, Rev, Staged, finish, slugs
from add_git.git.uncommitted import snapshot
from add_git.stores.project import Project
from add_git.verify import ci, ci_formats, explain, reports
from add_git.verify.severity import Verdict
from add_git.verify.verification import Verification
from add_git.verify.verify import check, verify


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


ReportFormat = Annotated[Report, typer.Option("--format", help="For people, for programs or for a CI host.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List the infos too.")]
Base = Annotated[str | None, typer.Option(metavar="REF", help="Judge the commits since the merge base with REF.")]
_Branch = Annotated[str | None, typer.Option(metavar="NAME", help="The branch's name, where HEAD is detached.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")]
Summary = Annotated[str | None, typer.Option(metavar="FILE", help="Also add the markdown report to this file.")]
_IfPresent = Annotated[bool, typer.Option("--if-present", help="Pass where neither side has a bundle or a store.")]
_ActiveTask = Annotated[
    str | None,
    typer.Option("--task", metavar="TASK", help="Hold the change to its scope and rails.", autocompletion=slugs),
]
RENDER_FOR_HOST = {
    Report.github: ci_formats.as_annotations,
    Report.sarif: ci_formats.as_sarif,
    Report.junit: ci_formats.as_junit,
}


def verify_command(
    base: Base = None,
    history: Annotated[bool, typer.Option("--history", help="Audit all commits since the bundle's first.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Report only what the change brings.")] = False,
    strict: Strict = False,
    if_present: _IfPresent = False,
    branch: _Branch = None,
    task: _ActiveTask = None,
    plan: Plan = None,
    staged: Staged = False,
    rev: Rev = None,
    output: ReportFormat = Report.text,
    summary: Summary = None,
    verbose: Verbose = False,
) -> None:
    """Judge the bundle, its evidence and the change. This is the command for CI.

    Without --base, the base is the pull request's or the push's, else the trunk's remote branch.
    """
    project = Project.of(snapshot(staged, rev), plan)
    result = verify(
        project, ci.job(), base, history=history, only_new=new, if_present=if_present, branch=branch, task=task
    )
    verdict = result.verdict._replace(strict=strict)
    # A summary that cannot be written is a failure, and stdout must not have a document by then.
    if summary:
        terminal.append_document(summary, _as_markdown(verdict, verbose, result.verification))
    _print_verdict(verdict, output, verbose, result.verification)
    finish(verdict.ok)


def check_command(
    staged: Staged = False, rev: Rev = None, output: ReportFormat = Report.text, verbose: Verbose = False
) -> None:
    """Check that the bundle conforms to ABF-1, and nothing more."""
    verdict = check(snapshot(staged, rev))
    _print_verdict(verdict, output, verbose)
    finish(verdict.ok)


def _print_verdict(verdict: Verdict, output: Report, verbose: bool, verification: Verification | None = None) -> None:
    if output == Report.text:
        terminal.print_lines(*reports.verdict_lines(verdict, verbose=verbose))
    elif output == Report.json:
        terminal.print_document(reports.verdict_json(verdict))
    elif output == Report.markdown:
        terminal.print_document(_as_markdown(verdict, verbose, verification))
    else:
        terminal.print_document(RENDER_FOR_HOST[output](verdict, verbose=verbose))


def _as_markdown(verdict: Verdict, verbose: bool, verification: Verification | None) -> str:
    # These are slow to import, and no other format needs them.
    from add_git.verify import summary
    from add_git.verify.review import review_of

    review = review_of(verification) if verification else None
    return summary.render(verdict, review, verbose=verbose)


def explain_command(
    code: Annotated[str | None, typer.Argument(help="A finding's code. Without one, all are listed.")] = None,
    output: Annotated[Page, typer.Option("--format", help="Markdown gives the whole table.")] = Page.text,
) -> None:
    """Say what a finding means, why it matters and how to cure it."""
    kind = _kind_of(code)
    if output == Page.markdown:
        terminal.print_document(explain.page())
    elif output == Page.json and kind:
        terminal.print_document(reports.document(**kind._asdict()))
    elif output == Page.json:
        terminal.print_document(reports.document(codes=[each._asdict() for each in CATALOG.values()]))
    elif kind:
        terminal.print_lines(*explain.kind_lines(kind))
    else:
        terminal.print_lines(*explain.list_lines())


def _kind_of(code: str | None) -> Kind | None:
    if not code:
        return None
    kind = CATALOG.get(code.lower().replace("-", "_"))
    if not kind:
        raise Failure(f"there is no finding `{code}`{suggestion(code, CATALOG)}", "add-git explain lists the codes")
    return kind
