"""Nodes whose frontmatter cannot be read."""

from collections.abc import Iterable

from add_git.base.finding import ERROR, Finding
from add_git.bundle import values
from add_git.bundle.node import Node
from add_git.work.bundle import Bundle


def frontmatter_finding(bundle: Bundle, node: Node) -> Finding | None:
    """Why the node's frontmatter is missing or cannot be read, if that is so."""
    problem = node.problem
    if problem is None:
        return None
    return Finding("missing_frontmatter", bundle.full(node.path), problem.line, problem.message, problem.fix)


def broken_nodes(bundle: Bundle, nodes: Iterable[Node]) -> list[Finding]:
    """The nodes that could be tasks. A file with no frontmatter at all is none, so it is left out."""
    findings = []
    for node in nodes:
        finding = frontmatter_finding(bundle, node)
        if finding and node.body_start:
            findings.append(finding)
    return findings


def without_consequences(findings: list[Finding]) -> list[Finding]:
    """While a pasted space is an error in a file, the file's other findings come from misreading it."""
    causes = {each.path: each for each in findings if _is_blocking_space(each)}
    return [each for each in findings if causes.get(each.path, each) is each]


def _is_blocking_space(finding: Finding) -> bool:
    return finding.code == "missing_frontmatter" and finding.fix == values.ODD_SPACE_FIX and finding.severity == ERROR


def require_none(unreadable: list[Finding]) -> None:
    """Stop the command, since an answer that left out an unreadable item could be a false all-clear."""
    if unreadable:
        raise unreadable[0].as_failure()
