"""lane, preflight, affected and land."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git.cli.options import AnyTask, Format, Output, Plan, Task, after_dashes, finish
from add_git.cli.task_commands import By, Claim, Reports
from add_git.errors import Failure
from add_git.git.choose import snapshot
from add_git.git.repository import Repository
from add_git.report.terminal import print_result

Listing = StrEnum("Listing", ["text", "json", "ids"])


def lane(
    task: AnyTask = None,
    path: Annotated[str | None, typer.Option(metavar="DIR", help="By default, <checkout>.lanes/<task>.")] = None,
    list_: Annotated[bool, typer.Option("--list", help="Show how each lane stands.")] = False,
    plan: Plan = None,
    output: Format = Output.text,
) -> None:
    """Open a worktree for a task, outside the checkout."""
    from add_git.lanes import lane as lanes
    from add_git.lanes import overview
    from add_git.report import json_output, terminal
    from add_git.report.lane_text import lane_lines

    if bool(task) == list_:
        raise Failure("lane takes a task, or --list", "add-git lane TASK, or add-git lane --list")
    if task:
        print_result(*lanes.open_lane(Repository(), task, path, plan))
        return
    rows = [row._asdict() for row in overview.lane_rows(Repository(), plan)]
    terminal.say(*lane_lines(rows)) if output == Output.text else print(json_output.document(lanes=rows))


def preflight(
    plan: Annotated[str | None, typer.Argument(metavar="[PLAN.json]", help="An agb plan, to look at alone.")] = None,
    output: Format = Output.text,
) -> None:
    """Find open tasks whose scopes overlap, lanes that would conflict, and the order of work."""
    from add_git.lanes import preflight as lanes
    from add_git.report import findings_text, json_output, terminal
    from add_git.report.lane_text import order_lines

    verdict, order = lanes.preflight(snapshot(), plan)
    if output == Output.json:
        print(json_output.verdict_json(verdict, ready=order[0] if order else [], order=order))
    else:
        terminal.say(*order_lines(order), *findings_text.verdict_lines(verdict))
    finish(verdict.ok)


def affected(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="By default, the current change.")
    ] = None,
    plan: Plan = None,
    output: Annotated[Listing, typer.Option("--format", help="ids prints test ids for pytest.")] = Listing.text,
) -> None:
    """Show the tasks, rails, receipts, dependents and checks that some paths bear on."""
    from add_git.commands import affected as lanes
    from add_git.report import json_output, terminal
    from add_git.report.lane_text import affected_lines, id_lines

    read = snapshot()
    found = lanes.affected(read, paths or [], plan)._asdict()
    if output == Listing.json:
        print(json_output.document(**found))
    elif output == Listing.text:
        terminal.say(*affected_lines(found))
    else:
        terminal.say(*id_lines(found["checks"], read.repo.root))
        lost = (check for check in found["checks"] if not check["id"])
        terminal.warn(
            *(f"add-git: no pytest test is named {check['test']}, a check of {check['task']}" for check in lost)
        )


def land(
    context: typer.Context,
    task: Task,
    command: Annotated[list[str] | None, typer.Argument(metavar="[-- CMD...]", help="Renews the evidence.")] = None,
    junit: Reports = None,
    by: By = None,
    authority: Claim = None,
    push: Annotated[bool, typer.Option("--push", help="Push the trunk afterwards.")] = False,
    plan: Plan = None,
) -> None:
    """Merge a lane into the trunk, if the merged tree verifies and its evidence is fresh there."""
    from add_git.commands.editor import Signer
    from add_git.lanes import land as lanes
    from add_git.lanes.stops import Request

    signer = Signer(by, authority and str(authority))
    lanes.land(Repository(), Request(task, after_dashes(context, command), junit or [], signer, push, plan))
