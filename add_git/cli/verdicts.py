"""What `check` and `verify` do. Well-formed calls come straight here, since typer takes long to import."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from add_git.git.choose import snapshot
from add_git.judge.verdict import Verdict
from add_git.load.change import Change
from add_git.report import findings_text, json_output, terminal

FORMATS = ("text", "json", "github", "sarif", "junit", "markdown")

_SHARED = {"--staged": "staged", "--rev=": "rev", "--format=": "output", "--verbose": "verbose", "-v": "verbose"}
_OF_VERIFY = {"--base=": "base", "--history": "history", "--strict": "strict", "--task=": "task", "--plan=": "plan"}
OPTIONS = {"check": _SHARED, "verify": _SHARED | _OF_VERIFY}
"""Each option's parameter. One that takes a value ends in `=`."""


def parsed(command: str, args: Sequence[str]) -> dict[str, Any] | None:
    """None if the call needs help or an error message, which are typer's to give."""
    options, given, words = OPTIONS[command], dict[str, Any](), iter(args)
    for word in words:
        name, equals, value = word.partition("=")
        if not equals and name in options:
            given[options[name]] = True
        elif f"{name}=" in options and (value := value if equals else next(words, "")):
            given[options[f"{name}="]] = value
        else:
            return None
    return given if given.get("output", "text") in FORMATS else None


def _report(verdict: Verdict, output: str, verbose: bool, changes: Sequence[Change] = ()) -> int:
    if output == "text":
        terminal.say(*findings_text.verdict_lines(verdict, verbose=verbose))
    elif output == "json":
        print(json_output.verdict_json(verdict))
    else:
        extra = [changes] if output == "markdown" else []
        module = "junit_xml" if output == "junit" else output
        print(import_module(f"add_git.report.{module}").render(verdict, *extra, verbose=verbose))
    return 0 if verdict.ok else 1


def check(staged: bool = False, rev: str | None = None, output: str = "text", verbose: bool = False) -> int:
    from add_git.judge import verification

    return _report(verification.check(snapshot(staged, rev)), output, verbose)


def verify(
    base: str | None = None,
    history: bool = False,
    strict: bool = False,
    task: str | None = None,
    plan: str | None = None,
    staged: bool = False,
    rev: str | None = None,
    output: str = "text",
    verbose: bool = False,
) -> int:
    from add_git.commands import verify as judge

    verdict, changes = judge.verify(snapshot(staged, rev), base, history=history, task=task, plan=plan)
    return _report(verdict._replace(strict=strict), output, verbose, changes)
