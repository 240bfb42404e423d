"""The faults that can be put into the changed lines of a source file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from add_git.base.text import decode
from add_git.source import languages, syntax

if TYPE_CHECKING:
    from tree_sitter import Node

EMPTIED = "emptied"
CONDITION = "condition"
OPERATOR = "operator"
CONSTANT = "constant"
DROPPED = "dropped"
VALUE = "value"

NO_FAULT = "add-git: no fault"
_SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "==": "!=", "!=": "==", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}


class Fault(NamedTuple):
    path: str
    line: int
    kind: str
    before: str
    after: str
    function: str
    function_line: int
    start: int
    end: int
    replacement: bytes

    def applied(self, data: bytes) -> bytes:
        return data[: self.start] + self.replacement + data[self.end :]


class FileFaults(NamedTuple):
    emptied: list[Fault]
    in_lines: list[Fault]
    code_lines: set[int]
    exempt_lines: set[int]
    problem: str = ""


def can_have_faults(path: str) -> bool:
    return languages.language_of(path) is not None


def faults_of(path: str, before: bytes | None, after: bytes) -> FileFaults:
    source = languages.read(path, after)
    assert source is not None
    if source.problem:
        return FileFaults([], [], set(), set(), source.problem)
    lines = decode(after).split("\n")
    old_lines = set(decode(before or b"").split("\n"))
    changed = {number for number, line in enumerate(lines, 1) if line.strip() and line not in old_lines}
    exempt = {number for number in changed if NO_FAULT in lines[number - 1]}
    emptied = []
    names: dict[int, tuple[str, int]] = {}
    for each in source.functions:
        name = ".".join([*each.parents, each.name])
        own = range(each.line, each.last_line + 1)
        names |= dict.fromkeys(own, (name, each.line))
        if changed.intersection(own) and not each.is_empty and each.line not in exempt:
            text = lines[each.line - 1].strip()
            body = each.empty_body
            emptied.append(
                Fault(path, each.line, EMPTIED, text, decode(body), name, each.line, each.start, each.end, body)
            )
    in_lines: dict[int, Fault] = {}
    for kind, node, new in _edits(source.root):
        line = syntax.line(node)
        if line in changed - exempt and line not in in_lines:
            text = lines[line - 1].strip()
            name, first = names.get(line, ("", 0))
            fault = Fault(path, line, kind, text, "", name, first, node.start_byte, node.end_byte, new.encode())
            in_lines[line] = fault._replace(after=decode(fault.applied(after)).split("\n")[line - 1].strip())
    return FileFaults(emptied, list(in_lines.values()), changed, exempt)


def _edits(root: Node) -> Iterator[tuple[str, Node, str]]:
    for node in syntax.walk(root):
        text = syntax.text(node)
        if node.type in ("binary_operator", "comparison_operator", "binary_expression"):
            operator = node.children[1]
            if operator.type in _SWAPS:
                yield OPERATOR, operator, _SWAPS[operator.type]
        elif node.type in ("integer", "number") and text.isdigit():
            yield CONSTANT, node, str(int(text) + 1)
