"""prove and finish."""

import os
import re
from typing import Annotated

import typer

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.cli import options
from add_git.cli.options import (
    By,
    ClaimedAuthority,
    Format,
    Key,
    Reports,
    Steps,
    around_dashes,
    command_output,
    finish,
    slugs,
)
from add_git.cli.verify_commands import RENDER_FOR_HOST, Base, Report, ReportFormat, Strict, Summary, Verbose
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.prove import report
from add_git.prove.faults import Bounds, default_jobs
from add_git.prove.prove import NothingToProve, Proof, Request, prove
from add_git.suite.command import Command
from add_git.suite.process import Output
from add_git.tasks.signing import Signer
from add_git.verify import ci

_Only = Annotated[list[str] | None, typer.Option(metavar="PATH", help="This job runs only the tests there. Repeat it.")]
_Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Faults at once. By default the cores, up to 4.")]
_MaxTime = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Then no more faults start.")]
_MAX_SECONDS = 300


def prove_command(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TASK]... -- CMD...", autocompletion=slugs)] = None,
    base: Base = None,
    junit: Reports = None,
    only: _Only = None,
    max_runs: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most faults to try.")] = None,
    max_time: _MaxTime = _MAX_SECONDS,
    jobs: _Jobs = None,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Try only this part of the faults.")] = "1/1",
    strict: Strict = False,
    output: ReportFormat = Report.text,
    summary: Summary = None,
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
    try:
        proof = prove(tip, ci.job(), request, lambda line: terminal.print_warnings(f"prove: {line}"))
    except NothingToProve as nothing:
        # As a hook of the pre-commit framework, a failure would stop a push that has no change, such as the first.
        if "PRE_COMMIT" not in os.environ:
            raise
        terminal.print_warnings(f"prove: {nothing.message}")
        return
    # A summary that cannot be written is a failure, and stdout must not have a document by then.
    if summary:
        terminal.append_document(summary, report.as_markdown(proof, verbose=verbose))
    _print(proof, output, verbose)
    finish(proof.verdict.ok)


def finish_command(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TASK] -- CMD...", autocompletion=slugs)] = None,
    message: Annotated[str | None, typer.Option("--message", "-m", help="By default, the task's title.")] = None,
    junit: Reports = None,
    max_time: _MaxTime = _MAX_SECONDS,
    by: By = None,
    authority: ClaimedAuthority = None,
    key: Key = None,
    output: Format = options.Output.text,
) -> None:
    """Finish the task at hand: run the tests, prove them, record a PASS and commit. Run it again after any change."""
    # `prove` needs none of the verbs that write.
    from add_git.tasks import finish as verb

    tasks, command = around_dashes(context, words)
    if len(tasks) > 1:
        raise Failure("finish takes one task", "add-git finish [TASK] -- CMD...")
    to_run = Command(command, junit or [], output=command_output(output))
    bounds = Bounds(max_seconds=max_time, jobs=default_jobs())
    typed = context.obj[1 : context.obj.index("--")]
    signer = Signer(by, str(authority or ""), key)
    request = verb.Request(next(iter(tasks), None), to_run, message, signer, bounds, typed)
    steps = Steps(output)
    with steps.kept_on_failure():
        done = verb.finish(Repository(), request, lambda line: terminal.print_warnings(f"finish: {line}"), steps.add)
    steps.print_result(done)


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
