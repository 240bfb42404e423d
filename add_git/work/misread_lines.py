"""The lines of a node's body that a pasted space hides from every tool, though a person reads them as usual."""

from add_git.bundle import contract
from add_git.bundle.criteria import criteria
from add_git.bundle.node import Node
from add_git.frontmatter import odd_spaces

_SECTIONS = ("RULES", "EDGES", "ASSUMPTIONS", "CHECKS", "EXIT")


def misread_lines(node: Node) -> dict[int, str]:
    """The cause for each such heading, rule, check or criterion, by line number."""
    if not odd_spaces.has_any(node.plain):
        return {}
    as_seen = Node(node.path, odd_spaces.as_it_looks(node.plain))
    read = _meanings(node)
    causes = {}
    for number, meaning in sorted(_meanings(as_seen).items()):
        line = node.lines[number - 1]
        if read.get(number) != meaning and odd_spaces.has_any(line):
            causes[number] = odd_spaces.complaint(line)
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
