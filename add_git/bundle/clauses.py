"""A contract as single rules, checks and `gives` entries, which can be compared whatever their layout."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import contract
from add_git.bundle.node import Node, per_node

RULE, CHECK, GIVES, RAIL, KIND, DEPTH = "rule", "check", "gives", "rail", "kind", "depth"

_BULLET = re.compile(r"\s*[-*+]\s+")
# A heading, or a line that is one tag or comment, such as the engine's `</must>`.
_MARKUP = re.compile(r"\s*(?:#+ .*|</?\w+>|<!--.*-->|[-*_]{3,})\s*")
_ID = re.compile(r"[A-Z]\d+\b|R:[A-Z0-9_]+")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?|__?)([^\s*_](?:[^*]{0,200}?[^\s*])?)\1(?![\w*])")
_COVERS = re.compile(r"\bcovers:([^·]*)", re.I)


class Clause(NamedTuple):
    kind: str
    text: str
    """As it is written, on one line and without its bullet."""
    line: int

    @property
    def name(self) -> str:
        """Its id, such as `M1`, or else its text up to the first `·`, which for a check is the test."""
        if self.kind == RAIL:
            return self.text
        words = _without_layout(self.text)
        own_id = _ID.match(words)
        if own_id:
            return own_id[0]
        return self.text.partition("·")[0].strip()

    @property
    def has_id(self) -> bool:
        return bool(_ID.match(_without_layout(self.text)))

    @property
    def wording(self) -> str:
        """What it says, apart from its layout and from what a check covers."""
        words = _without_layout(self.text)
        if self.kind == CHECK:
            return _COVERS.sub("", words).replace("`", "")
        return words

    @property
    def covers(self) -> set[str]:
        covering = _COVERS.search(_without_layout(self.text))
        if self.kind != CHECK or not covering:
            return set()
        return set(covering[1].replace(",", " ").split())


@per_node
def clauses(task: Node) -> list[Clause]:
    probed_lines = {rule.line for rule in contract.probed_assumptions(task)}
    found = [
        *_items(task, "RULES", RULE),
        *(edge for edge in _items(task, "EDGES", RULE) if _ID.match(edge.text)),
        *(each for each in _items(task, "ASSUMPTIONS", RULE) if each.line in probed_lines),
        *_items(task, "CHECKS", CHECK),
        *(Clause(GIVES, " ".join(text.split()), task.line("gives")) for text in task.texts("gives")),
    ]
    return [clause for clause in found if not contract.placeholder(clause.text)]


def _items(task: Node, section: str, kind: str) -> Iterator[Clause]:
    """Each bullet or paragraph, with the lines that it wraps onto."""
    items: list[tuple[int, list[str]]] = []
    is_within_item = False
    for number, line in task.section(section).numbered():
        if not line.strip() or _MARKUP.fullmatch(line):
            is_within_item = False
            continue
        bullet = _BULLET.match(line)
        if bullet:
            items.append((number, line[bullet.end() :].split()))
        elif is_within_item:
            items[-1][1].extend(line.split())
        else:
            items.append((number, line.split()))
        is_within_item = True
    for number, words in items:
        yield Clause(kind, " ".join(words), number)


def _without_layout(text: str) -> str:
    """A formatter may escape a mark, or choose another one for emphasis."""
    return _EMPHASIS.sub(r"\2", _ESCAPE.sub("", text))
