"""check and verify."""

from add_git.cli.options import Format, Output, Rev, Staged, Verbose, finish, snapshot
from add_git.judge.verdict import Verdict


def _report(verdict: Verdict, output: str, verbose: bool) -> None:
    from add_git.report import data, terminal, text

    if output == Output.json:
        print(data.verdict_json(verdict))
    else:
        terminal.say(*text.verdict_lines(verdict, verbose=verbose))
    finish(verdict.ok)


def check(staged: Staged = False, rev: Rev = None, output: Format = Output.text, verbose: Verbose = False) -> None:
    """Check that the bundle conforms to ABF-1, and nothing more."""
    from add_git.judge import run

    _report(run.check(snapshot(staged, rev)), output, verbose)


def verify(staged: Staged = False, rev: Rev = None, output: Format = Output.text, verbose: Verbose = False) -> None:
    """Judge the bundle and its evidence. This is the command for CI."""
    from add_git.judge import run

    _report(run.verify(snapshot(staged, rev)), output, verbose)
