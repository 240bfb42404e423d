"""Whether a contract is ready to be frozen. `freeze` refuses by this, and `status` shows it."""

from collections.abc import Iterator

from add_git.bundle import commit_sealed, contract
from add_git.bundle.node import Node
from add_git.findings.finding import Finding
from add_git.frontmatter import odd_spaces
from add_git.work import remedies
from add_git.work.misread_lines import misread_lines
from add_git.work.view import BundleView

# `verify` never reports this code: a contract may be unfinished until it is frozen.
_NOT_READY = "not_ready"


def objections(view: BundleView, node: Node) -> list[Finding]:
    """A line that cannot be read is reported without what follows from it, such as a rule that is in no check."""
    misread = misread_lines(node)
    if misread:
        return [view.finding(_NOT_READY, node.path, line, cause, odd_spaces.FIX) for line, cause in misread.items()]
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
