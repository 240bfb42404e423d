"""prove."""

import os
import re
from typing import Annotated

import typer

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.cli.options import Reports, around_dashes, finish, slugs
from add_git.cli.verify_commands import RENDER_FOR_HOST, Base, Report, ReportFormat, Strict, Verbose
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.prove import report
from add_git.prove.faults import Bounds, default_jobs
from add_git.prove.prove import Proof, Request, prove
from add_git.suite.command import Command
from add_git.suite.process import Output
from add_git.verify import ci

_Only = Annotated[list[str] | None, typer.Option(metavar="PATH", help="This job runs only the tests there. Repeat it.")]
_Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Faults at once. By default the cores, up to 4.")]
_Summary = Annotated[str | None, typer.Option(metavar="FILE", help="Also add the markdown report to this file.")]


def prove_command(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TASK]... -- CMD...", autocompletion=slugs)] = None,
    base: Base = None,
    junit: Reports = None,
    only: _Only = None,
    max_runs: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most faults to try.")] = None,
    max_time: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Then no more faults start.")] = 300,
    jobs: _Jobs = None,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Try only this part of the faults.")] = "1/1",
    strict: Strict = False,
    output: ReportFormat = Report.text,
    summary: _Summary = None,
    verbose: Verbose = False,
) -> None:
    """Show which changed lines could be wrong without a test noticing. It needs no set-up.

    With tasks, it also holds each to its checks. It runs the code of the change, so it belongs where the tests run.
    """
    tasks, command = around_dashes(context, words)
    tip = WorkingTree(Repository())
    folders = [_from_root(tip.repo, path) for path in only or []]
    shown = Output.SHOWN
    if output != Report.text:
        shown = Output.TO_STDERR
    bounds = Bounds(max_runs, max_time, *_shard_of(shard), jobs or default_jobs())
    request = Request(tasks, Command(command, junit or []), base, folders, bounds, strict, shown)
    proof = prove(tip, ci.job(), request, lambda line: terminal.print_warnings(f"prove: {line}"))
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


def _shard_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise Failure(f"--shard {text} names no part", "give the part and the number of parts, as in --shard 1/4")
    return int(match[1]), int(match[2])


def _print(proof: Proof, output: Report, verbose: bool) -> None:
    if output == Report.text:
        terminal.print_lines(*report.as_lines(proof, verbose=verbose))
    elif output == Report.json:
        terminal.print_document(report.as_json(proof))
    elif output == Report.markdown:
        terminal.print_document(report.as_markdown(proof, verbose=verbose))
    else:
        terminal.print_document(RENDER_FOR_HOST[output](report.with_fault_count(proof), verbose=verbose))
