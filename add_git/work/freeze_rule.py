"""Whether a contract may be frozen, and whether a milestone may close.

`freeze` refuses by the first rule, and `status` shows it. `gate` and `verify` both go by the second.
"""

from collections.abc import Iterator

from add_git.base.finding import Finding
from add_git.bundle import commit_sealed, contract, milestones, values
from add_git.bundle.milestones import criteria
from add_git.bundle.node import SEALS, Node, latest
from add_git.work import remedies
from add_git.work.task import Task
from add_git.work.view import BundleView

# `verify` never reports this code: a contract may be unfinished until it is frozen.
_NOT_READY = "not_ready"

_SECTIONS = ("RULES", "EDGES", "ASSUMPTIONS", "CHECKS", "EXIT")


def objections(view: BundleView, node: Node) -> list[Finding]:
    """A line that cannot be read is reported without what follows from it, such as a rule that is in no check."""
    misread = _misread_lines(node)
    if misread:
        return [
            view.finding(_NOT_READY, node.path, line, cause, values.ODD_SPACE_FIX) for line, cause in misread.items()
        ]
    found = list(_placeholders(view, node))
    if node.type == "Task":
        found += illegal_referents(view, node)
        found += list(_unreadable_checks(view, node)) or _rules_without_check(view, node)
    return found


def _placeholders(view: BundleView, node: Node) -> Iterator[Finding]:
    for line, blank in contract.placeholders(node):
        fix = "write it out, or remove the line"
        yield view.finding(_NOT_READY, node.path, line, f"{blank} is still a placeholder", fix)


def illegal_referents(view: BundleView, task: Node) -> Iterator[Finding]:
    for line, message, fix in contract.illegal_referents(task):
        yield view.finding("covers_referent", task.path, line, message, fix, subject=message)


def _unreadable_checks(view: BundleView, task: Node) -> Iterator[Finding]:
    fix = "write it as - <test id> · covers: <rules> · <what it shows>"
    if commit_sealed.has_checks(task):
        fix = f"a commit seals a task of ADD 4.x; for that command, add-git status {remedies.name(task)}"
    readable_lines = {check.line for check in contract.checks(task)}
    for line, text in task.section("CHECKS").numbered():
        looks_like_a_check = text.lstrip().startswith(("- ", "* ")) and "covers:" in text.lower()
        if looks_like_a_check and line not in readable_lines:
            message = "this check cannot be read, so no gate would wait for it"
            yield view.finding(_NOT_READY, task.path, line, message, fix)


def _rules_without_check(view: BundleView, task: Node) -> Iterator[Finding]:
    if contract.is_quick(task):
        return
    covered = {referent for check in contract.checks(task) for referent in check.covers}
    for rule in contract.rules(task):
        if rule.id not in covered:
            fix = f"add under CHECKS: - <test id> · covers: {rule.id} · <what it shows>"
            yield view.finding(_NOT_READY, task.path, rule.line, f"{rule.id} is in no check", fix)


# Closing a milestone


def milestone_objections(view: BundleView, milestone: Node) -> Iterator[Finding]:
    last_decision = latest(milestone.stamps, "drop", "reopen", *SEALS)
    if last_decision and last_decision.act == "drop":
        yield _milestone_objection(
            view, milestone, last_decision.line, "it was dropped, and has not been reopened", remedies.reopen(milestone)
        )

    for line, cause in _misread_lines(milestone).items():
        yield _milestone_objection(view, milestone, line, cause, values.ODD_SPACE_FIX)
    for criterion in criteria(milestone):
        if not criterion.ticked and not criterion.struck:
            fix = "tick it, or strike it through and date it"
            yield _milestone_objection(view, milestone, criterion.line, f"`{criterion.text}` is not met", fix)

    yield from _unfinished_tasks(view, milestone)


def _unfinished_tasks(view: BundleView, milestone: Node) -> Iterator[Finding]:
    line = milestone.line("tasks")
    for path in milestones.members(view.bundle.main_nodes).get(milestone.path, []):
        task = view.bundle.node(path)
        if not task:
            yield _milestone_objection(view, milestone, line, f"its task {path} is not there", "take it out of `tasks`")
        elif not Task(view, task).is_closed:
            fix = f"finish it; or {remedies.drop(task)}"
            yield _milestone_objection(view, milestone, line, f"its task {task.slug} has not been gated", fix)


def _milestone_objection(view: BundleView, milestone: Node, line: int, message: str, fix: str) -> Finding:
    return view.finding("gate_unproven", milestone.path, line, message, fix, subject=message)


# Lines that a pasted space hides from every tool, though a person reads them as usual


def _misread_lines(node: Node) -> dict[int, str]:
    """The cause for each such heading, rule, check or criterion, by line number."""
    if not values.has_odd_space(node.plain):
        return {}
    as_seen = Node(node.path, values.as_it_looks(node.plain))
    read = _meanings(node)
    causes = {}
    for number, meaning in sorted(_meanings(as_seen).items()):
        line = node.lines[number - 1]
        if read.get(number) != meaning and values.has_odd_space(line):
            causes[number] = values.odd_space_complaint(line)
    return causes


def _meanings(node: Node) -> dict[int, object]:
    """What is taken from each line that counts, by line number."""
    meanings: dict[int, object] = {}
    for name in _SECTIONS:
        if node.has_section(name):
            meanings[node.section(name).start + 1] = name
    for rule in contract.rules(node):
        meanings[rule.line] = rule.id
    for check in contract.checks(node):
        meanings[check.line] = check
    for criterion in criteria(node):
        meanings[criterion.line] = criterion.ticked
    return meanings
