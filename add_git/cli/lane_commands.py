"""preflight, lane, affected and land."""

import os
from enum import StrEnum
from typing import Annotated

import typer

from add_git.base import shell, terminal
from add_git.base.errors import Failure
from add_git.cli.options import (
    AnyTask,
    By,
    ClaimedAuthority,
    Format,
    Key,
    LanePath,
    Output,
    Plan,
    Reports,
    Steps,
    after_dashes,
    command_output,
    finish,
    print_result,
    words_after_dashes,
)
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.lanes.land import facts, land, proposal_lines, queue_lines, warning_lines
from add_git.lanes.lane import OpenedLane, open_lane, open_next_lane
from add_git.lanes.preflight import preflight
from add_git.lanes.removal import prune
from add_git.lanes.request import Request
from add_git.status import lane_list
from add_git.status.affected import affected, as_json, as_lines, checks_not_found, pytest_ids, selected_files
from add_git.status.lane_list import lane_rows
from add_git.stores.project import Project
from add_git.tasks.editor import Done
from add_git.tasks.signing import Signer
from add_git.verify import reports
from add_git.verify.severity import Verdict
from add_git.wiring.install import wire_worktree


class Listing(StrEnum):
    text = "text"
    json = "json"
    ids = "ids"
    tests = "tests"


def preflight_command(
    plan: Annotated[str | None, typer.Argument(metavar="[PLAN.json]", help="An agb plan, to look at alone.")] = None,
    output: Format = Output.text,
) -> None:
    """Find open tasks whose scopes overlap, lanes that would conflict, and the order of work."""
    result = preflight(Project(Repository(), plan))
    if output == Output.json:
        terminal.print_document(reports.verdict_json(result.verdict, ready=result.ready, order=result.order))
    else:
        terminal.print_lines(*lane_list.order_lines(result.order), *reports.verdict_lines(result.verdict))
    finish(result.verdict.ok)


def lane_command(
    task: AnyTask = None,
    path: LanePath = None,
    next_: Annotated[bool, typer.Option("--next", help="Take the oldest task that is ready and free.")] = False,
    list_: Annotated[bool, typer.Option("--list", help="Show how each lane stands.")] = False,
    prune_: Annotated[bool, typer.Option("--prune", help="Remove the lanes that have landed.")] = False,
    plan: Plan = None,
    output: Format = Output.text,
) -> None:
    """Open a worktree for a task, outside the checkout."""
    if [bool(task), next_, list_, prune_].count(True) != 1:
        raise Failure("lane takes a task, --next, --list or --prune", "add-git lane TASK, or add-git lane --list")
    if task:
        _print_opened(open_lane(Project(Repository(), plan), task, path), output)
    elif next_:
        _print_opened(open_next_lane(Project(Repository(), plan), path), output)
    elif prune_:
        _prune(Project(Repository(), plan), output)
    else:
        _list(Project(Repository(), plan), output)


def _prune(project: Project, output: Output) -> None:
    pruned = prune(project)
    if output == Output.json:
        terminal.print_document(reports.document(lanes=[lane._asdict() for lane in pruned]))
    else:
        terminal.print_lines(*lane_list.pruned_lines(pruned))


def _list(project: Project, output: Output) -> None:
    rows = lane_rows(project)
    if output == Output.json:
        terminal.print_document(reports.document(lanes=[row._asdict() for row in rows]))
    else:
        terminal.print_lines(*lane_list.lane_lines(rows))


def _print_opened(opened: OpenedLane, output: Output) -> None:
    lines = [f"the lane is open already, in {opened.path}", *opened.warnings]
    if opened.is_new:
        lines = [f"opened {opened.branch} in {opened.path}", *wire_worktree(Repository(opened.path)), *opened.warnings]
    facts = {"task": opened.task, "branch": opened.branch, "path": opened.path, "new": opened.is_new}
    print_result(Done(lines, shell.join(["cd", opened.path]), facts), output)


def affected_command(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="By default, the current change.")
    ] = None,
    plan: Plan = None,
    output: Annotated[
        Listing, typer.Option("--format", help="ids prints the checks for pytest, and tests the test files.")
    ] = Listing.text,
) -> None:
    """Show the tasks, rails, receipts, dependents, checks and tests that some paths bear on."""
    project = Project(Repository(), plan)
    result = affected(project, paths or [])
    if output == Listing.json:
        terminal.print_document(as_json(result))
    elif output == Listing.text:
        terminal.print_lines(*as_lines(result))
    elif output == Listing.tests:
        terminal.print_lines(*selected_files(result, project.repo.root))
    else:
        terminal.print_lines(*pytest_ids(result, project.repo.root))
        terminal.print_warnings(*checks_not_found(result))


def land_command(
    context: typer.Context,
    task: AnyTask = None,
    command: Annotated[list[str] | None, typer.Argument(metavar="[-- CMD...]", help="Runs the tests.")] = None,
    all_: Annotated[bool, typer.Option("--all", help="Land every finished lane, with one run of CMD.")] = False,
    folder: Annotated[
        str | None, typer.Option("--folder", metavar="DIR", help="Where CMD runs, from the repository's root.")
    ] = None,
    junit: Reports = None,
    by: By = None,
    authority: ClaimedAuthority = None,
    key: Key = None,
    push: Annotated[bool, typer.Option("--push", help="Push the result, and then move the local trunk.")] = False,
    pr: Annotated[bool, typer.Option("--pr", help="Open a pull request with the result, and move no trunk.")] = False,
    plan: Plan = None,
    output: Format = Output.text,
) -> None:
    """Merge a lane into the trunk, if the merged tree verifies, and is green and proven."""
    if all_:
        words = _command_of_queue(context, task, command)
        task = ""
    elif task:
        words = _command_of_landing(context, task, command)
    else:
        raise Failure("land takes a task or --all", "add-git land TASK, or add-git land --all -- CMD...")
    if push and pr:
        raise Failure("--push moves the remote's trunk, and --pr leaves that to a pull request", "give one of them")
    signer = Signer(by, str(authority or ""), key)
    request = Request(task, words, junit or [], signer, push, plan, command_output(output), pr, folder or "")

    here = Repository()
    main_checkout = worktrees.listed(here)[0].path
    steps = Steps(output)
    with steps.kept_on_failure():
        landing = land(here, request, _PrintingListener(steps))
        failure = landing.failure
        lines = [*warning_lines(landing), *proposal_lines(landing)]
        if all_:
            lines += queue_lines(landing)
        elif landing.held:
            failure = landing.held[0].failure
        if failure:
            steps.progress(*lines)
            failure.facts |= facts(landing)
            raise failure
    way_out = ""
    if not here.is_bare and not os.path.isdir(here.root):
        lines.append("this folder was the lane's, and is gone")
        way_out = shell.join(["cd", main_checkout])
    steps.print_result(Done(lines, way_out, facts={"ok": not landing.held, **facts(landing)}))
    finish(not landing.held)


def _command_of_queue(context: typer.Context, first: str | None, rest: list[str] | None) -> list[str]:
    """The parser has taken the command's first word for a task."""
    words = [first or "", *(rest or [])]
    if words != words_after_dashes(context):
        raise Failure("land --all takes no task, and a test command after `--`", "add-git land --all -- CMD...")
    return after_dashes(context, words)


def _command_of_landing(context: typer.Context, task: str, words: list[str] | None) -> list[str]:
    """An id that starts with a dash follows a `--` of its own: `land -- -7 -- CMD`."""
    if task.startswith("-") and words and words[0] == "--":
        return words[1:]
    if words and [task, *words] == words_after_dashes(context):
        fix = shell.join(["add-git", "land", "<task>", "--", task, *words])
        raise Failure("land takes a task or --all, before `--`", fix)
    return after_dashes(context, words)


class _PrintingListener:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps

    def stage(self, line: str) -> None:
        self._steps.progress(f"land: {line}")

    def verb_done(self, done: Done) -> None:
        self._steps.add(done)

    def verified(self, verdict: Verdict) -> None:
        terminal.print_warnings(*reports.shown_lines(verdict))
