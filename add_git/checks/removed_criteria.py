"""EXIT criteria that a change takes out of a milestone, instead of striking them through."""

from collections.abc import Iterator

from add_git.bundle import contract
from add_git.bundle.criteria import NAMED_TASKS, criteria
from add_git.bundle.node import Node
from add_git.bundle.stamps import SEALS, latest
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work.view import BundleView


def removed(view: BundleView, change: Change) -> Iterator[Finding]:
    reported = set()
    for old in change.earlier():
        if not _is_agreed_milestone(old.node):
            continue
        successor = change.successor(old)
        remaining = _exit_text(successor)
        for criterion in criteria(old.node):
            # Its task may have been renamed.
            words = NAMED_TASKS.sub("", criterion.text)
            if words in remaining or words in reported or contract.bracketed(words):
                continue
            reported.add(words)
            yield _finding(view, successor or old.node, criterion.text, words)


def _is_agreed_milestone(node: Node) -> bool:
    if node.type != "Milestone":
        return False
    return latest(node.stamps, *SEALS) is not None or bool(node.values.get("ratified"))


def _exit_text(milestone: Node | None) -> str:
    """The EXIT section on one line, without the marks that strike text through."""
    if milestone is None:
        return ""
    words = " ".join(milestone.section("EXIT").lines).replace("~~", "").split()
    return " ".join(words)


def _finding(view: BundleView, milestone: Node, text: str, words: str) -> Finding:
    line = 1
    if view.bundle.has(milestone.path):
        line = milestone.section("EXIT").start + 1
    message = f"the EXIT criterion `{words}` is gone"
    fix = f"put it back, struck through and dated: - [ ] ~~{text}~~ <date>"
    return view.finding("criterion_removed", milestone.path, line, message, fix, subject=words)
