"""install, uninstall and doctor."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git import terminal
from add_git.cli.options import Format, Output, finish
from add_git.cli.reply import print_result
from add_git.commands.result import Done
from add_git.git.repository import Repository
from add_git.git.restore import stage
from add_git.install.doctor import doctor
from add_git.install.install import install
from add_git.install.uninstall import uninstall
from add_git.lanes.queue_worktree import remove_queue_worktree
from add_git.report import doctor_text, json_output
from add_git.runner.scratch_copy import remove_copies

_NO_CHANGE = ["nothing to change"]


class Agent(StrEnum):
    claude = "claude"
    codex = "codex"


def install_command(
    server: Annotated[bool, typer.Option("--server", help="Install pre-receive in a bare repository.")] = False,
    agent: Annotated[list[Agent] | None, typer.Option(help="Also brief and guard this coding agent.")] = None,
    output: Format = Output.text,
) -> None:
    """Install the hooks, the merge driver and the attributes. Hooks that you have keep running."""
    result = install(Repository(), server=server, agents=agent or ())
    lines = [*(result.changes or _NO_CHANGE)]
    if not result.has_bundle:
        lines.append("there is no bundle here yet; the hooks do nothing until there is")
    if result.to_commit:
        lines.append(f"commit this for your team: {stage(*result.to_commit)}")
    facts: dict[str, object] = {"changes": result.changes, "to_commit": result.to_commit}
    facts["findings"] = [json_output.finding_keys(finding) for finding in result.findings]
    if result.findings:
        facts |= {"ok": False, "error": result.findings[0].message, "fix": result.findings[0].fix}
    print_result(Done(lines, facts=facts), output)
    for finding in result.findings:
        terminal.print_warnings(f"add-git: {finding.path}: {finding.message}", f"  fix: {finding.fix}")
    finish(not result.findings)


def uninstall_command(output: Format = Output.text) -> None:
    """Undo what install did in this clone."""
    repo = Repository()
    changes = [*uninstall(repo), *remove_copies(repo), *remove_queue_worktree(repo)]
    print_result(Done(changes or _NO_CHANGE, facts={"changes": changes}), output)


def doctor_command(
    fix: Annotated[bool, typer.Option("--fix", help="Repair what can be repaired.")] = False,
    output: Format = Output.text,
) -> None:
    """Is this clone wired up? Exit 1 if not."""
    diagnosis = doctor(Repository(), fix=fix)
    if output == Output.json:
        terminal.print_document(doctor_text.as_json(diagnosis))
    else:
        terminal.print_lines(*doctor_text.as_lines(diagnosis))
    finish(diagnosis.ok)
