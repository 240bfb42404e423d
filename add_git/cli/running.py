"""What `run` does. A call with no options comes straight here, since typer takes long to import."""

from collections.abc import Sequence

from add_git.commands import run as notary
from add_git.git.repository import Repository
from add_git.report import terminal


def run(task: str, command: Sequence[str], reports: Sequence[str]) -> int:
    observed = notary.observe(Repository(), task, command, reports)
    terminal.print_result(*notary.record(observed))
    return observed.execution.exit
