"""The verbs of a task's life."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from add_git.cli.options import Task, after_dashes
from add_git.git.repository import Repository
from add_git.report.terminal import print_result

if TYPE_CHECKING:
    from add_git.frontmatter.values import Values

Kind = StrEnum("Kind", ["task", "milestone", "persona", "prompt"])
Depth = StrEnum("Depth", ["quick", "standard", "deep"])
Beat = StrEnum("Beat", ["direction", "build", "verify"])
Authority = StrEnum("Authority", ["process", "ai-verify", "plan", "human"])
Outcome = StrEnum("Outcome", {"PASS": "PASS", "RISK-ACCEPTED": "RISK-ACCEPTED", "HARD-STOP": "HARD-STOP"})

By = Annotated[str | None, typer.Option(metavar="NAME", help="Who stamps. At the process floor, git's user name.")]
Claim = Annotated[Authority | None, typer.Option(case_sensitive=False, help="Needed above the process floor.")]
Reason = Annotated[str, typer.Option(metavar="WHY", help="It goes on the record.")]
Goal = Annotated[str, typer.Option(help="What is true when it is done.")]
Reports = Annotated[
    list[str] | None,
    typer.Option("--junit", metavar="PATH", help="The JUnit XML file, folder or glob, if no flag of CMD names it."),
]


def init(name: Annotated[str | None, typer.Argument(help="By default, the folder's.")] = None, goal: Goal = "") -> None:
    """Write a bundle's eight starter files. None that is there is overwritten."""
    from add_git.commands import new

    print_result(*new.init(Repository(), name, goal))


def new(
    node: Annotated[Kind, typer.Argument(case_sensitive=False)],
    slug: str,
    title: str | None = None,
    goal: Goal = "",
    scope: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="What it may change. Repeat it.")] = None,
    rails: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="What it must not. Repeat it.")] = None,
    depth: Annotated[Depth | None, typer.Option(case_sensitive=False)] = None,
    milestone: Annotated[str, typer.Option(metavar="SLUG")] = "",
    kind: Annotated[str, typer.Option(help="feature, fix, explore and so on.")] = "",
    sensitivity: Annotated[str, typer.Option(help="mechanical, data, architecture or security.")] = "",
    gives: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="An interface that it offers.")] = None,
    needs: Annotated[list[str] | None, typer.Option(metavar="TASK", help="Whose interface it relies on.")] = None,
    depends_on: Annotated[list[str] | None, typer.Option(metavar="TASK", help="What comes first.")] = None,
) -> None:
    """Scaffold a task, a milestone, a persona or a prompt."""
    from add_git.commands import new

    keys: Values = {
        "depth": str(depth or ("standard" if node == "task" else "")),
        "kind": kind.lower(),
        # ADD 3.6 takes `none` for a word that needs a person.
        "sensitivity": sensitivity.lower() if sensitivity.lower() != "none" else "",
        "milestone": milestone,
    }
    lists = {"depends_on": depends_on, "needs": needs, "gives": gives, "scope": scope, "rails": rails}
    keys |= {key: [*(items or [])] for key, items in lists.items()}
    print_result(*new.new(Repository(), str(node), slug, title, goal, keys))


def freeze(task: Task, by: By = None, authority: Claim = None) -> None:
    """Seal a task's contract, scope and rails. Do it again after a change to them."""
    from add_git.commands import freeze as notary
    from add_git.commands.editor import Signer

    print_result(*notary.freeze(Repository(), task, Signer(by, authority and str(authority))))


def run(
    context: typer.Context,
    task: Task,
    command: Annotated[list[str], typer.Argument(metavar="-- CMD...")],
    junit: Reports = None,
) -> None:
    """Run a task's tests and write the receipt. Exit with the command's code."""
    from add_git.cli import running

    raise typer.Exit(running.run(task, after_dashes(context, command), junit or []))


def gate(
    task: Task,
    verdict: Annotated[Outcome, typer.Argument(case_sensitive=False, metavar="PASS|RISK-ACCEPTED|HARD-STOP")],
    by: By = None,
    reason: Reason = "",
    authority: Claim = None,
) -> None:
    """Record the verdict on a task or a milestone. A PASS needs a seal and a fresh green receipt."""
    from add_git.commands import gate as notary
    from add_git.commands.editor import Signer

    print_result(*notary.gate(Repository(), task, str(verdict), Signer(by, authority and str(authority)), reason))


def reopen(task: Task, to: Annotated[Beat, typer.Option(case_sensitive=False)], reason: Reason, by: By = None) -> None:
    """Take a task back to an earlier beat. Its gate lapses, and at direction its seal too."""
    from add_git.commands import reopen

    print_result(*reopen.reopen(Repository(), task, str(to), reason, by))


def drop(task: Task, reason: Reason, by: By = None) -> None:
    """Take a task out of the plan."""
    from add_git.commands import reopen

    print_result(*reopen.drop(Repository(), task, reason, by))


def learn(
    lens: Annotated[str, typer.Argument(help="ddd, sdd, udd, tdd or add; or the spec's name.")],
    text: str,
    evidence: Annotated[str, typer.Option(metavar="REF", help="What showed it, such as /tasks/price.md.")],
) -> None:
    """File a lesson in a spec."""
    from add_git.commands import learn as notary

    print_result(*notary.learn(Repository(), lens, text, evidence))
