"""A task's contract: its rules, and the checks that cover them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.node import Node, per_node
from add_git.bundle.refs import canon, canon_value
from add_git.source.test_ids import PASSED, Reported

BOUND_IDS = "the ids of EDGES and probed ASSUMPTIONS"
KINDS_WITHOUT_RED = ("refactor", "test", "docs", "explore")
"""The kinds of task whose checks need not fail before the work."""

_RULE = re.compile(r"- (M\d+|R:[A-Z0-9_]+)\b")
_EDGE = re.compile(r"- ([EM]\d+|R:[A-Z0-9_]+)\b")
_PROBED = re.compile(r"\s*- (A\d+)\b.*· probe:")
_CHECK = re.compile(r"\s*- (?P<test>\S+|\S.*?\S)\s+·\s+covers:(?P<covers>[^·]*)", re.I)
_QUOTED = re.compile(r"""`+[^`]+`+|"[^"]+"|'[^']+'""")
_PLACEHOLDER = re.compile(r"<[a-z_][^<>]*>")
_CODE_SPAN = re.compile(r"`[^`]*`")
_REFERENT = re.compile(r"M\d+|R:[A-Z0-9_]+|E\d+")

_SECTIONS_TO_FILL = ("RULES", "ASSUMPTIONS", "CHECKS", "EXIT")

# The blanks that scaffolds leave in a contract: ours, and those of ADD 3.6 and 4.1.
_OUR_BLANKS = (
    "<what is true when this is done>",
    "<what is true when this ships>",
    "<what is true when it is reached>",
    "<what must hold>",
    "<what must never happen>",
    "<test_name>",
    "<what it shows>",
    "← <task>",
)
_ADD_3_BLANKS = (
    "<one line>",
    "<one sentence — what is true when this ships>",
    "<the rule that must hold>",
    "<the question this explore must answer, stated so `answered` is judgeable>",
    "<the surface this publishes — an endpoint, function, or section>",
    "<who may act / whose data>",
    "<which rows/cases are in>",
    "<where the boundary falls>",
    "<what a missing value means>",
    "<what orders / breaks a tie>",
    "<who receives this and what would make it hard for them>",
    "<cost if wrong>",
    "<what shipped behavior must show>",
    "<a boundary or failure case a check must cover — optional>",
    "<what it proves>",
    "<acceptance line>",
    "<what a sufficient answer to M1 looks like>",
    "taking <reading>",
    "n/a · <why>",
    "] <criterion>",
)
_ADD_4_BLANKS = (
    "<one line — what this project is for>",
    "<the goal, in plain words>",
    "<the outcome that makes this worth doing>",
    "<a surface other code will depend on>",
    "<what it must do>",
    "<what it must refuse>",
    "<what is not said>",
    "<reading taken>",
    "<test id>",
    "<the plausible wrong build it fails>",
    "<a criterion that proves the goal>",
    "<task slug | sha>",
    "request | <file>",
    "derived: <why>",
    "none — <why>",
    "[<dim>",
)

# A blank of one common word is listed with the text before it, since a rule may mention that word too.
_BLANKS = (*_OUR_BLANKS, *_ADD_3_BLANKS, *_ADD_4_BLANKS)


class Rule(NamedTuple):
    id: str
    line: int
    text: str


class Check(NamedTuple):
    test: str
    covers: list[str]
    line: int
    is_placeholder: bool


def is_quick(task: Node) -> bool:
    return task.word("depth") == "quick"


def rules(task: Node) -> list[Rule]:
    return _rules_in(task, "RULES", _RULE) + _edge_rules(task) + probed_assumptions(task)


def _edge_rules(task: Node) -> list[Rule]:
    """The engine binds no edge that has any `<text>`, and a seal's digest must be the same as its."""
    return [rule for rule in _rules_in(task, "EDGES", _EDGE) if not bracketed(rule.text)]


def probed_assumptions(task: Node) -> list[Rule]:
    return _rules_in(task, "ASSUMPTIONS", _PROBED)


def _rules_in(task: Node, section: str, pattern: re.Pattern[str]) -> list[Rule]:
    found = []
    for number, line in task.section(section).numbered():
        match = pattern.match(line)
        if match:
            found.append(Rule(match[1], number, line))
    return found


@per_node
def checks(task: Node) -> list[Check]:
    found = []
    for number, line in task.section("CHECKS").numbered():
        match = _CHECK.match(line)
        if match:
            test = _unquoted(match["test"])
            covers = match["covers"].replace(",", " ").split()
            found.append(Check(test, covers, number, _is_placeholder(match["test"])))
    return found


def _unquoted(test: str) -> str:
    if _QUOTED.fullmatch(test):
        return test.strip(test[0])
    return test


def _is_placeholder(test: str) -> bool:
    """A title may have angle brackets, as in `renders a <div>`."""
    return bool(placeholder(test) or _PLACEHOLDER.fullmatch(test.strip("`")))


def listed_checks(task: Node) -> list[Check]:
    """The checks that name a test, rather than a template's placeholder."""
    return [check for check in checks(task) if not check.is_placeholder]


def obligations(task: Node) -> list[str]:
    """What a PASS must prove: every rule or, at quick depth, whatever the checks claim to cover."""
    if is_quick(task):
        referents = []
        for check in listed_checks(task):
            referents += check.covers
    else:
        referents = [rule.id for rule in rules(task)]
    return list(dict.fromkeys(referents))


def illegal_referents(task: Node) -> Iterator[tuple[int, str, str]]:
    """The line, the fault and the cure for each thing that a check covers and that cannot be covered at this depth."""
    if is_quick(task):
        is_legal = _is_quick_referent
        cure = "cover `goal` or G<n>, the nth of `gives`"
    else:
        is_legal = _is_rule_referent
        cure = "cover M<n>, R:<CODE>, E<n> or a probed A<n>"
    for check in listed_checks(task):
        for referent in check.covers:
            if not is_legal(task, referent):
                fault = f"{check.test} covers `{referent}`, which is no referent at this depth"
                yield check.line, fault, cure


def _is_quick_referent(task: Node, referent: str) -> bool:
    return referent == "goal" or referent in _gives_ids(task)


@per_node
def _gives_ids(task: Node) -> set[str]:
    return {f"G{index + 1}" for index in range(len(task.texts("gives")))}


def _is_rule_referent(task: Node, referent: str) -> bool:
    if _REFERENT.fullmatch(referent):
        return True
    return referent in _probed_ids(task)


@per_node
def _probed_ids(task: Node) -> set[str]:
    return {rule.id for rule in probed_assumptions(task)}


def card_goal(node: Node) -> tuple[int, str] | None:
    """The CARD's `goal:` line, with its number."""
    for number, line in node.section("CARD").numbered():
        if line.lower().startswith("goal:"):
            return number, line
    return None


def goal(node: Node) -> str:
    """The engine keeps it on the CARD, and other writers in the frontmatter."""
    on_card = card_goal(node)
    if not on_card:
        return node.text("goal")
    _, line = on_card
    return line.partition(":")[2].strip()


def terms(task: Node) -> dict[str, str]:
    """What a seal covers, part by part, in canonical form."""
    edge_ids = sorted(rule.id for rule in _edge_rules(task))
    assumption_ids = sorted(rule.id for rule in probed_assumptions(task))
    return {
        "RULES": canon(task.section("RULES").lines),
        "CHECKS": canon(task.section("CHECKS").lines),
        "gives": canon_value(task.values.get("gives", "")),
        BOUND_IDS: "\n".join(edge_ids + assumption_ids),
    }


def changed_terms(old: Node, new: Node) -> list[str]:
    before = terms(old)
    after = terms(new)
    return [name for name in before if before[name] != after[name]]


# What a run leaves unproven


def shortfalls(task: Node, reported: Reported) -> list[tuple[Check, str]]:
    """The listed checks that did not pass, with the outcome of each."""
    found = []
    for check in listed_checks(task):
        outcome = reported.outcome(check.test)
        if outcome != PASSED:
            found.append((check, outcome))
    return found


def unproven(task: Node, shortfalls: list[tuple[Check, str]]) -> list[str]:
    """The task's obligations that no passing check covers."""
    not_passed = {check.line for check, _ in shortfalls}
    proven = set()
    for check in listed_checks(task):
        if check.line not in not_passed:
            proven.update(check.covers)
    return [referent for referent in obligations(task) if referent not in proven]


# Placeholders


def placeholders(node: Node) -> list[tuple[int, str]]:
    """The placeholders that must be filled in before a freeze, with their line numbers."""
    found = []
    for number, line in _lines_to_fill(node):
        text = placeholder(line)
        if text:
            found.append((number, text))
    return sorted(found)


def placeholder(line: str) -> str | None:
    """The first blank that a scaffold left on the line. A rule may mention any other `<text>`."""
    if "<" not in line:
        return None
    prose = _CODE_SPAN.sub("", line)
    found = [(prose.index(text), blank) for blank in _BLANKS if (text := _CODE_SPAN.sub("", blank)) in prose]
    if not found:
        return None
    _, first = min(found)
    return first[first.index("<") :]


def bracketed(line: str) -> str | None:
    """The first `<text>` on the line. Angle brackets within backticks are code, and do not count."""
    if "<" not in line:
        return None
    match = _PLACEHOLDER.search(_CODE_SPAN.sub("", line))
    if match is None:
        return None
    return match[0]


def _lines_to_fill(node: Node) -> Iterator[tuple[int, str]]:
    for name in _SECTIONS_TO_FILL:
        for number, line in node.section(name).numbered():
            if line.lstrip().startswith("- "):
                yield number, line
    on_card = card_goal(node)
    if on_card:
        yield on_card
