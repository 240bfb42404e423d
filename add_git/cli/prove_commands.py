"""prove."""

import os
from typing import Annotated

import typer

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.cli.options import Reports, around_dashes, finish, slugs
from add_git.cli.verify_commands import RENDER_FOR_HOST, Base, Report, ReportFormat, Strict, Verbose
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.prove import report
from add_git.prove.prove import MAX_RUNS, Proof, Request, prove
from add_git.suite.command import Command
from add_git.suite.process import Output
from add_git.verify import ci, reports

_Only = Annotated[list[str] | None, typer.Option(metavar="PATH", help="This job runs only the tests there. Repeat it.")]
_Summary = Annotated[str | None, typer.Option(metavar="FILE", help="Also add the markdown report to this file.")]


def prove_command(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TASK]... -- CMD...", autocompletion=slugs)] = None,
    base: Base = None,
    junit: Reports = None,
    only: _Only = None,
    max_runs: Annotated[int, typer.Option(min=1, metavar="N", help="The most sabotages for one task.")] = MAX_RUNS,
    strict: Strict = False,
    output: ReportFormat = Report.text,
    summary: _Summary = None,
    verbose: Verbose = False,
) -> None:
    """Run the tests, hold every done task to its checks, and break the new code to see that its checks notice.

    It runs the code of the change, so it belongs where the tests run.
    """
    tasks, command = around_dashes(context, words)
    tip = WorkingTree(Repository())
    folders = [_from_root(tip.repo, path) for path in only or []]
    shown = Output.SHOWN
    if output != Report.text:
        shown = Output.TO_STDERR
    request = Request(tasks, Command(command, junit or []), base, folders, max_runs, shown)
    proof = prove(tip, ci.job(), request, lambda line: terminal.print_warnings(f"prove: {line}"))
    proof = proof._replace(verdict=proof.verdict._replace(strict=strict))
    # A summary that cannot be written is a failure, and stdout must not have a document by then.
    if summary:
        terminal.append_document(summary, report.as_markdown(proof, verbose=verbose))
    _print(proof, output, verbose)
    finish(proof.verdict.ok)


def _from_root(repo: Repository, path: str) -> str:
    relative = repo.relative(os.path.realpath(path))
    if not os.path.exists(path) or relative.split("/")[0] == "..":
        raise Failure(f"--only names {path}, which is not in this worktree", "give this job's test folders")
    if relative == ".":
        return ""
    return relative


def _print(proof: Proof, output: Report, verbose: bool) -> None:
    verdict = proof.verdict
    if output == Report.text:
        *findings, tally = reports.verdict_lines(verdict, verbose=verbose)
        tables = [*report.table_lines(proof.rows), *report.old_test_lines(proof.old_tests)]
        terminal.print_lines(*findings, *tables, tally)
    elif output == Report.json:
        rules = [row._asdict() for row in proof.rows]
        old_tests = [each._asdict() for each in proof.old_tests]
        terminal.print_document(reports.verdict_json(verdict, rules=rules, old_tests=old_tests, runs=proof.runs))
    elif output == Report.markdown:
        terminal.print_document(report.as_markdown(proof, verbose=verbose))
    else:
        terminal.print_document(RENDER_FOR_HOST[output](verdict, verbose=verbose))
