"""A task's contract: its rules, and the checks that cover them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.fragments import canon
from add_git.bundle.node import Node, per_node
from add_git.frontmatter.values import shown

BOUND_IDS = "the ids of EDGES and probed ASSUMPTIONS"

_RULE = re.compile(r"- (M\d+|R:[A-Z0-9_]+)\b")
_EDGE = re.compile(r"- ([EM]\d+|R:[A-Z0-9_]+)\b")
_PROBED = re.compile(r"\s*- (A\d+)\b.*· probe:")
_CHECK = re.compile(r"\s*- (\S+)\s+·\s+covers:([^·]*)", re.I)
_PLACEHOLDER = re.compile(r"<[a-z_][^<>]*>")
_REFERENT = re.compile(r"M\d+|R:[A-Z0-9_]+|E\d+")


class Rule(NamedTuple):
    id: str
    line: int
    text: str


class Check(NamedTuple):
    test: str
    covers: list[str]
    line: int


def placeholder(line: str) -> str | None:
    found = _PLACEHOLDER.search(re.sub(r"`[^`]*`", "", line)) if "<" in line else None
    return found[0] if found else None


def is_quick(task: Node) -> bool:
    return task.word("depth") == "quick"


def _ids(task: Node, section: str, pattern: re.Pattern[str]) -> list[Rule]:
    return [Rule(found[1], at, line) for at, line in task.section(section).numbered() if (found := pattern.match(line))]


def edge_rules(task: Node) -> list[Rule]:
    return [rule for rule in _ids(task, "EDGES", _EDGE) if not placeholder(rule.text)]


def probed_assumptions(task: Node) -> list[Rule]:
    return _ids(task, "ASSUMPTIONS", _PROBED)


def rules(task: Node) -> list[Rule]:
    return [*_ids(task, "RULES", _RULE), *edge_rules(task), *probed_assumptions(task)]


@per_node
def checks(task: Node) -> list[Check]:
    return [
        Check(found[1].strip("`"), found[2].replace(",", " ").split(), at)
        for at, line in task.section("CHECKS").numbered()
        if (found := _CHECK.match(line))
    ]


def illegal_referents(task: Node) -> Iterator[tuple[int, str, str]]:
    """The line, the fault and the cure for each thing that a check covers and that cannot be covered at this depth."""
    quick = is_quick(task)
    for check in listed_checks(task):
        for referent in check.covers:
            if (quick or not _REFERENT.fullmatch(referent)) and referent not in _named_referents(task):
                legal = "`goal` or G<n>, the nth of `gives`" if quick else "M<n>, R:<CODE>, E<n> or a probed A<n>"
                yield (
                    check.line,
                    f"{check.test} covers `{referent}`, which is no referent at this depth",
                    f"cover {legal}",
                )


def _named_referents(task: Node) -> set[str]:
    if is_quick(task):
        return {"goal", *(f"G{number + 1}" for number in range(len(task.texts("gives"))))}
    return {rule.id for rule in probed_assumptions(task)}


def card_goal(node: Node) -> tuple[int, str] | None:
    """The CARD's `goal:` line, with its number."""
    return next(((at, line) for at, line in node.section("CARD").numbered() if line.lower().startswith("goal:")), None)


def placeholders(node: Node) -> list[tuple[int, str]]:
    """The blanks that must be filled before a freeze, with their lines."""
    sections = ("RULES", "ASSUMPTIONS", "CHECKS", "EXIT")
    lines = [each for name in sections for each in node.section(name).numbered() if each[1].lstrip().startswith("- ")]
    lines += filter(None, [card_goal(node)])
    return sorted((at, blank) for at, line in lines if (blank := placeholder(line)))


def terms(task: Node) -> dict[str, str]:
    """What a seal covers, part by part, in canonical form."""
    ids = [sorted(rule.id for rule in group) for group in (edge_rules(task), probed_assumptions(task))]
    return {
        "RULES": canon(task.section("RULES").lines),
        "CHECKS": canon(task.section("CHECKS").lines),
        "gives": canon(shown(task.values.get("gives", "")).split("\n")),
        BOUND_IDS: "\n".join(ids[0] + ids[1]),
    }


def changed_terms(old: Node, new: Node) -> list[str]:
    before, after = terms(old), terms(new)
    return [name for name in before if before[name] != after[name]]


def obligations(task: Node) -> list[str]:
    """What a PASS must prove: every rule or, at quick depth, whatever the checks claim to cover."""
    if is_quick(task):
        return [*dict.fromkeys(referent for check in listed_checks(task) for referent in check.covers)]
    return [*dict.fromkeys(rule.id for rule in rules(task))]


def listed_checks(task: Node) -> list[Check]:
    return [check for check in checks(task) if "<" not in check.test or not placeholder(check.test)]
