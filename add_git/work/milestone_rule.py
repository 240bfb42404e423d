"""Whether a milestone may close. `gate` and `verify` both go by this."""

from collections.abc import Iterator

from add_git.bundle import milestones
from add_git.bundle.criteria import criteria
from add_git.bundle.node import Node
from add_git.bundle.stamps import SEALS, latest
from add_git.findings.finding import Finding
from add_git.frontmatter import odd_spaces
from add_git.work import remedies
from add_git.work.misread_lines import misread_lines
from add_git.work.task import Task
from add_git.work.view import BundleView


def objections(view: BundleView, milestone: Node) -> Iterator[Finding]:
    last_decision = latest(milestone.stamps, "drop", "reopen", *SEALS)
    if last_decision and last_decision.act == "drop":
        yield _objection(
            view, milestone, last_decision.line, "it was dropped, and has not been reopened", remedies.reopen(milestone)
        )

    for line, cause in misread_lines(milestone).items():
        yield _objection(view, milestone, line, cause, odd_spaces.FIX)
    for criterion in criteria(milestone):
        if not criterion.ticked and not criterion.struck:
            fix = "tick it, or strike it through and date it"
            yield _objection(view, milestone, criterion.line, f"`{criterion.text}` is not met", fix)

    yield from _unfinished_tasks(view, milestone)


def _unfinished_tasks(view: BundleView, milestone: Node) -> Iterator[Finding]:
    line = milestone.line("tasks")
    for path in milestones.members(view.bundle.main_nodes).get(milestone.path, []):
        task = view.bundle.node(path)
        if not task:
            yield _objection(view, milestone, line, f"its task {path} is not there", "take it out of `tasks`")
        elif not Task(view, task).is_closed:
            fix = f"finish it; or {remedies.drop(task)}"
            yield _objection(view, milestone, line, f"its task {task.slug} has not been gated", fix)


def _objection(view: BundleView, milestone: Node, line: int, message: str, fix: str) -> Finding:
    return view.finding("gate_unproven", milestone.path, line, message, fix, subject=message)
