"""Nodes whose frontmatter cannot be read."""

from collections.abc import Iterable

from add_git.bundle.node import Node
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle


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


def require_none(unreadable: list[Finding]) -> None:
    """Stop the command, since an answer that left out an unreadable item could be a false all-clear."""
    if unreadable:
        raise unreadable[0].as_failure()
