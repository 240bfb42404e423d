"""The verbs of a task's life, and of lessons."""

import os
from enum import StrEnum
from typing import Annotated

import typer

from add_git.base import shell, terminal
from add_git.bundle import templates
from add_git.bundle.values import Values
from add_git.cli.options import (
    By,
    ClaimedAuthority,
    Format,
    Key,
    LanePath,
    Output,
    Reports,
    Steps,
    Task,
    after_dashes,
    around_dashes,
    command_output,
    finish,
    print_result,
    slugs,
)
from add_git.cli.options import Plan as AgbPlan
from add_git.git.repository import Repository
from add_git.git.uncommitted import snapshot
from add_git.stores.project import Project
from add_git.suite.command import Command
from add_git.tasks import run
from add_git.tasks.freeze import freeze
from add_git.tasks.gate import drop, gate, reopen
from add_git.tasks.lessons import fold, learn, list_lessons
from add_git.tasks.new import Plan, init, new
from add_git.tasks.renew import renew
from add_git.tasks.signing import Signer
from add_git.verify import reports

NodeType = StrEnum("NodeType", ["task", "milestone", "persona", "prompt"])
Depth = StrEnum("Depth", ["quick", "standard", "deep"])
Beat = StrEnum("Beat", ["direction", "build", "verify"])
Outcome = StrEnum("Outcome", {"PASS": "PASS", "RISK-ACCEPTED": "RISK-ACCEPTED", "HARD-STOP": "HARD-STOP"})

_RULE = "'TEXT => TEST'"
_Reason = Annotated[str, typer.Option(metavar="WHY", help="It goes on the record.")]
_Goal = Annotated[str, typer.Option(help="What is true when it is done.")]

_Scope = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="What it may change. Repeat it.")]
_Rails = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="What it must not change. Repeat it.")]
_Title = Annotated[str | None, typer.Option(help="By default, from the slug.")]
_Depth = Annotated[Depth | None, typer.Option(case_sensitive=False, help="How much its file spells out.")]
_Milestone = Annotated[str, typer.Option(metavar="SLUG", help="The group that it belongs to.")]
_Kind = Annotated[str, typer.Option(help="feature, fix, refactor, test, docs or explore.")]
_Sensitivity = Annotated[str, typer.Option(help="mechanical, data, architecture or security.")]
_Gives = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="An interface that it offers.")]
_Needs = Annotated[list[str] | None, typer.Option(metavar="TASK", help="Whose interface it relies on.")]
_DependsOn = Annotated[list[str] | None, typer.Option(metavar="TASK", help="What comes first.")]
_Rules = Annotated[list[str] | None, typer.Option(metavar=_RULE, help="What must hold, and its test. Repeat it.")]
_Rejects = Annotated[list[str] | None, typer.Option(metavar=_RULE, help="What must never happen, and its test.")]


class LessonStatus(StrEnum):
    open = "open"
    folded = "folded"
    rejected = "rejected"
    all = "all"


_LENS_HELP = "ddd, sdd, udd, tdd or add; or the spec's name."
_Lens = Annotated[str, typer.Argument(help=_LENS_HELP)]


def init_command(
    name: Annotated[str | None, typer.Argument(help="By default, the folder's.")] = None,
    goal: _Goal = "",
    output: Format = Output.text,
) -> None:
    """Start the folder .add/, which holds the tasks. No file that is there is overwritten."""
    print_result(init(Repository(), name, goal), output)


def new_command(
    context: typer.Context,
    node: Annotated[NodeType, typer.Argument(case_sensitive=False, metavar="task|milestone|persona|prompt")],
    slug: str,
    title: _Title = None,
    goal: _Goal = "",
    scope: _Scope = None,
    rails: _Rails = None,
    depth: _Depth = None,
    milestone: _Milestone = "",
    kind: _Kind = "",
    sensitivity: _Sensitivity = "",
    gives: _Gives = None,
    needs: _Needs = None,
    depends_on: _DependsOn = None,
    rule: _Rules = None,
    reject: _Rejects = None,
    output: Format = Output.text,
) -> None:
    """Write a task: its goal, the files that it may change, and its rules. Or a milestone, a persona or a prompt."""
    plan = _plan_of(context)
    print_result(new(Repository(), str(node), slug, plan), output)


def start_command(
    context: typer.Context,
    slug: Annotated[str, typer.Argument(autocompletion=slugs)],
    scope: _Scope = None,
    rule: _Rules = None,
    reject: _Rejects = None,
    here: Annotated[bool, typer.Option("--here", help="Make the branch in this checkout, and no worktree.")] = False,
    path: LanePath = None,
    title: _Title = None,
    goal: _Goal = "",
    rails: _Rails = None,
    depth: _Depth = None,
    milestone: _Milestone = "",
    kind: _Kind = "",
    sensitivity: _Sensitivity = "",
    gives: _Gives = None,
    needs: _Needs = None,
    depends_on: _DependsOn = None,
    by: By = None,
    authority: ClaimedAuthority = None,
    key: Key = None,
    plan: AgbPlan = None,
    output: Format = Output.text,
) -> None:
    """Start a task: write and freeze its plan, and open a branch and a worktree for it."""
    # The other verbs of this file need neither lanes nor hooks.
    from add_git.lanes.start import Request, start
    from add_git.wiring.install import wire_for_commit

    signer = Signer(by, str(authority or ""), key and os.path.abspath(os.path.expanduser(key)))
    request = Request(slug, _plan_of(context), signer, here, path, shell.join(["add-git", *context.obj]))
    print_result(start(Project(Repository(), plan and os.path.abspath(plan)), request, wire_for_commit), output)


def _plan_of(context: typer.Context) -> Plan:
    """From the options that `new` and `start` share."""
    given = context.params
    keys: Values = {name: str(given[name] or "").lower() for name in ("depth", "kind", "sensitivity")}
    keys["milestone"] = given["milestone"]
    for name in ("depends_on", "needs", "gives", "scope", "rails"):
        keys[name] = list(given[name] or [])
    rules = templates.parse_rules(given["rule"] or [], given["reject"] or [])
    return Plan(given["title"], given["goal"], keys, rules)


def freeze_command(
    task: Task, by: By = None, authority: ClaimedAuthority = None, key: Key = None, output: Format = Output.text
) -> None:
    """Fix a task's rules, checks and scope before the work starts. Do it again after a change to them."""
    print_result(freeze(Repository(), task, Signer(by, str(authority or ""), key)), output)


def run_command(
    context: typer.Context,
    task: Task,
    command: Annotated[list[str], typer.Argument(metavar="-- CMD...")],
    junit: Reports = None,
    output: Format = Output.text,
) -> None:
    """Run a task's tests, and record the result as a receipt. Exit with the command's code, or 1 if not green."""
    to_run = Command(after_dashes(context, command), junit or [], output=command_output(output))
    observed = run.run(Repository(), task, to_run)
    print_result(run.record(observed), output)
    if observed.run.exit:
        raise typer.Exit(observed.run.exit)
    finish(observed.run.is_green)


def gate_command(
    task: Task,
    verdict: Annotated[Outcome, typer.Argument(case_sensitive=False, metavar="PASS|RISK-ACCEPTED|HARD-STOP")],
    by: By = None,
    reason: _Reason = "",
    authority: ClaimedAuthority = None,
    key: Key = None,
    output: Format = Output.text,
) -> None:
    """Record the verdict on a task or a milestone. A PASS needs a freeze, and a green run of today's code."""
    print_result(gate(Repository(), task, str(verdict), Signer(by, str(authority or ""), key), reason), output)


def renew_command(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TASK]... -- CMD...", autocompletion=slugs)] = None,
    junit: Reports = None,
    by: By = None,
    authority: ClaimedAuthority = None,
    key: Key = None,
    output: Format = Output.text,
) -> None:
    """Run the tests once, and give a new receipt and PASS to each task that this branch closed or made stale."""
    tasks, command = around_dashes(context, words)
    signer = Signer(by, str(authority or ""), key)
    to_run = Command(command, junit or [], output=command_output(output))
    steps = Steps(output)
    with steps.kept_on_failure():
        steps.print_result(renew(Repository(), tasks, to_run, signer, steps.add))


def reopen_command(
    task: Task,
    to: Annotated[Beat, typer.Option(case_sensitive=False)],
    reason: _Reason,
    by: By = None,
    output: Format = Output.text,
) -> None:
    """Take a task back to an earlier stage. It needs a new verdict and, from direction, a new freeze."""
    print_result(reopen(Repository(), task, str(to), reason, by), output)


def drop_command(
    task: Task,
    reason: _Reason,
    by: By = None,
    authority: ClaimedAuthority = None,
    key: Key = None,
    output: Format = Output.text,
) -> None:
    """Take a task out of the plan. One that is done needs the authority of its floor."""
    print_result(drop(Repository(), task, reason, Signer(by, str(authority or ""), key)), output)


def learn_command(
    lens: _Lens,
    text: str,
    evidence: Annotated[str, typer.Option(metavar="REF", help="What showed it, such as /tasks/price.md.")],
    output: Format = Output.text,
) -> None:
    """File a lesson in a spec."""
    print_result(learn(Repository(), lens, text, evidence), output)


def lessons_command(
    status: Annotated[LessonStatus, typer.Option(case_sensitive=False, help="Which to list.")] = LessonStatus.open,
    lens: Annotated[str | None, typer.Option("--lens", metavar="LENS", help=_LENS_HELP)] = None,
    output: Format = Output.text,
) -> None:
    """List the lessons that the specs hold."""
    rows = list_lessons(snapshot(), str(status), lens)
    if output == Output.json:
        terminal.print_document(reports.document(ok=True, lessons=[row._asdict() for row in rows]))
    elif rows:
        terminal.print_lines(*(f"{row.lens} {row.id or '-':<4} {row.status:<8}  {row.text}" for row in rows))
    elif status == LessonStatus.all:
        terminal.print_lines("no lessons")
    else:
        terminal.print_lines(f"no {status} lessons")


def fold_command(
    lens: _Lens,
    lesson_id: Annotated[str, typer.Argument(metavar="ID", help="Such as D3.")],
    reject: Annotated[bool, typer.Option("--reject", help="It was wrong.")] = False,
    bind: Annotated[str | None, typer.Option(metavar="SENTENCE", help="Make this a decision that binds.")] = None,
    output: Format = Output.text,
) -> None:
    """Close a lesson."""
    print_result(fold(Repository(), lens, lesson_id, reject=reject, bind=bind), output)
