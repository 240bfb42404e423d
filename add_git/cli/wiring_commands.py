"""install, uninstall, doctor, sync, resolve, and the help for what git calls."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.cli.options import Format, Output, after_dashes, finish, print_result
from add_git.git.repository import Repository
from add_git.git.restore import stage
from add_git.git.uncommitted import snapshot
from add_git.lanes.trials import remove_queue_worktree
from add_git.merge.journal import Resolution
from add_git.merge.resolve import resolve
from add_git.merge.sync import moved_lines, recompile_warnings, sync, unmarked_files
from add_git.suite.temporary_folder import remove_copies
from add_git.tasks.editor import Done
from add_git.verify import reports
from add_git.verify.reports import document
from add_git.wiring.hooks import run_hook
from add_git.wiring.install import doctor, doctor_json, doctor_lines, install, uninstall
from add_git.wiring.merge_driver import merge_driver

_NO_CHANGE = ["nothing to change"]
_CI_USAGE = "add-git install --ci github|gitlab|forgejo -- CMD..."


class Agent(StrEnum):
    claude = "claude"
    codex = "codex"


class CiHost(StrEnum):
    github = "github"
    gitlab = "gitlab"
    forgejo = "forgejo"


_Ci = Annotated[CiHost | None, typer.Option(help="Only write this host's workflow, which runs CMD as the tests.")]
_Source = Annotated[
    str | None, typer.Option("--from", metavar="URL@COMMIT", help="Where the workflow gets add-git, if not as you did.")
]


def install_command(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[-- CMD...]")] = None,
    server: Annotated[bool, typer.Option("--server", help="Install pre-receive in a bare repository.")] = False,
    agent: Annotated[list[Agent] | None, typer.Option(help="Also brief and guard this coding agent.")] = None,
    ci: _Ci = None,
    source: _Source = None,
    output: Format = Output.text,
) -> None:
    """Install the hooks, the merge driver and the attributes. Hooks that you have keep running."""
    if ci and (server or agent):
        raise Failure("--ci only writes a workflow", "run install again for --agent or --server")
    if ci:
        _install_workflow(ci, after_dashes(context, words, _CI_USAGE), source, output)
        return
    if words or source:
        raise Failure("install takes a command and --from only with --ci", _CI_USAGE)
    result = install(Repository(), server=server, agents=agent or ())
    lines = [*(result.changes or _NO_CHANGE), *result.notes]
    if not result.has_bundle:
        lines.append("there is no bundle here yet; the hooks do nothing until there is")
    if result.to_commit:
        lines.append(f"commit this for your team: {stage(*result.to_commit)}")
    facts: dict[str, object] = {"changes": result.changes, "to_commit": result.to_commit, "notes": result.notes}
    facts["findings"] = [reports.finding_keys(finding) for finding in result.findings]
    if result.findings:
        facts |= {"ok": False, "error": result.findings[0].message, "fix": result.findings[0].fix}
    print_result(Done(lines, facts=facts), output)
    for finding in result.findings:
        terminal.print_warnings(f"add-git: {finding.path}: {finding.message}", f"  fix: {finding.fix}")
    finish(not result.findings)


def _install_workflow(host: CiHost, command: list[str], source: str | None, output: Output) -> None:
    # It is slow to import, and no other command needs it.
    from add_git.wiring.workflows import write_workflow

    if not command:
        raise Failure("a test command must follow `--`", _CI_USAGE)
    written = write_workflow(Repository(), host, command, source)
    lines = [*(written.changes or _NO_CHANGE), *written.notes]
    if written.to_commit:
        lines.append(f"commit this for your team: {stage(*written.to_commit)}")
    print_result(Done(lines, facts={**written._asdict(), "findings": []}), output)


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
        terminal.print_document(doctor_json(diagnosis))
    else:
        terminal.print_lines(*doctor_lines(diagnosis))
    finish(diagnosis.ok)


def sync_command(
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is behind.")] = False,
    output: Format = Output.text,
) -> None:
    """Compile index.md, log.md and graph.json from the nodes."""
    behind = []
    for synced in sync(snapshot(), only_check=check):
        behind += [synced.bundle.full(name) for name in synced.compiled.behind]
        terminal.print_warnings(*unmarked_files(synced))
        if not check:
            terminal.print_warnings(*moved_lines(synced.bundle, synced.compiled.moved))

    ok = not (check and behind)
    if output == Output.json:
        terminal.print_document(reports.document(ok=ok, behind=behind))
    elif not behind:
        terminal.print_lines("nothing is behind")
    elif check:
        terminal.print_lines(*(f"{path} is behind" for path in behind), "  fix: add-git sync")
    else:
        terminal.print_lines(*(f"wrote {path}" for path in behind))
    finish(ok)


def resolve_command(
    stash: Annotated[bool, typer.Option("--stash", help="git stash pop has just failed to put back a run.")] = False,
    output: Format = Output.text,
) -> None:
    """Finish the bundle's part of a merge, rebase or pick that has stopped. Exit 1 while anything is left."""
    resolution = resolve(Repository(), stash_was_popped=stash)
    terminal.print_warnings(*recompile_warnings(resolution.recompiled), *resolution.warnings)
    if output == Output.json:
        terminal.print_document(_resolution_json(resolution))
    else:
        terminal.print_lines(*_resolution_lines(resolution))
    finish(not resolution.left)


def _resolution_json(resolution: Resolution) -> str:
    settled = [{"path": path, "how": how} for path, how in resolution.settled.items()]
    left = [{"path": path, "reason": reason} for path, reason in resolution.left.items()]
    return document(ok=not left, settled=settled, left=left)


def _resolution_lines(resolution: Resolution) -> list[str]:
    lines = [f"settled  {path}: {how}" for path, how in sorted(resolution.settled.items())]
    lines += [f"left     {path}: {reason}" for path, reason in sorted(resolution.left.items())]
    if resolution.left:
        return [*lines, "  fix: settle each and git add it, then add-git resolve"]
    if resolution.settled:
        return [*lines, "all is staged; git status says how to go on"]
    return ["nothing to resolve"]


# The help for what git calls. A well-formed call is served in main.py, before typer is imported.


def hook_command(
    name: Annotated[str, typer.Argument(help="A git hook, `agent`, or a hook id of the pre-commit framework.")],
) -> None:
    """Do a hook's work. ADD_GIT=0 turns it off."""
    raise typer.Exit(run_hook(name, []))


def merge_driver_command(
    files: Annotated[list[str], typer.Argument(metavar="BASE OURS THEIRS MARKER_SIZE PATH")],
) -> None:
    """Merge three versions of a file into OURS. Exit 10 if it wrote a conflict."""
    raise typer.Exit(merge_driver(files))
