"""The text of a new bundle and of new nodes, with the rules that the command line gives."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.bundle import layout
from add_git.bundle.lessons import LENSES
from add_git.bundle.values import Value, Values, inline, one_line

_SPEC_DESCRIPTIONS = {
    "domain": "the words of the business, and what is always true of them",
    "system": "the parts of the software, and how they talk",
    "experience": "who uses it, and what they must find easy",
    "quality": "what counts as tested",
    "method": "how this team works",
}
_SPEC_BODY = """\
## Now

## Decisions that bind

## Deltas
"""
_RULES_AND_PLAN = """
## RULES
- M1 <what must hold>
- R:REFUSED <what must never happen>

## ASSUMPTIONS

## PLAN
"""
_DEEP_PLAN = """\
approach: <how it will be built>
way back: <how to undo it>
"""
_EDGES_AND_CHECKS = """
## EDGES

## CHECKS
- <test_name> · covers: M1 · <what it shows>
- <test_name> · covers: R:REFUSED · <what it shows>
"""
_GIVEN_RULES = """
## RULES
{rules}
## ASSUMPTIONS

## PLAN

## EDGES
"""
_QUICK_CHECKS = """
## CHECKS
- <test_name> · covers: goal · <what it shows>
"""
_FINDINGS = """
## FINDINGS
"""
_MILESTONE = """
## SCOPE
In: <what it includes>
Out: <what it leaves out>

## GROUND

## EXIT
- [ ] <what is true when it is reached> (← <task>)
"""
_PERSONA = """\
## Identity
<whose eyes these are>

## Critical Rules
- <what this persona never lets pass>

## Default Requirement
<what it asks of all work>

## Success Metrics
- <how it measures>
"""

# Prettier takes the settings that are nearest to a file. It would format JSON even without a pragma, hence the parser.
_PRETTIER_SETTINGS = """\
# Formatting a task would break its seal, so Prettier leaves this folder alone.
requirePragma: true
parser: markdown
"""

_ARROW = "=>"
_COVERS = re.compile(r"·\s*covers:", re.I)


class GivenRule(NamedTuple):
    id: str
    text: str
    test: str

    @property
    def claim(self) -> str:
        """What its test shows."""
        if self.id.startswith("R:"):
            return f"never: {self.text}"
        return self.text


def starter_files(name: str, goal: str) -> dict[str, str]:
    """index.md and log.md are left for the compiler to fill."""
    project = _non_empty(type="Project", title=name, goal=goal or "<what is true when this ships>")
    files = {
        layout.INDEX: node({"abf_version": "1.3", "name": name, "sensitive_paths": []}),
        layout.LOG: "",
        layout.PROJECT: node(project, _card(goal)),
        layout.PRETTIER_SETTINGS: _PRETTIER_SETTINGS,
    }
    for lens in LENSES:
        files[lens.path] = _spec(lens.name)
    return files


def scaffold(kind: str, title: str, goal: str, keys: Values, rules: Sequence[GivenRule] = ()) -> str:
    """The text of a new node. `keys` are further frontmatter for a task or a milestone."""
    if kind == "persona":
        return _persona(title, goal)
    if kind == "prompt":
        return _prompt(title, goal)

    values = _non_empty(type=kind.title(), title=title, goal=goal, status="direction", **keys)
    values["verified"] = []
    if kind == "milestone":
        return node(values, _milestone_body(goal, keys))
    return node(values, _task_body(goal, keys, rules))


def node(values: Values, body: str = "") -> str:
    return "\n".join(["---", *_frontmatter_lines(values, ""), "---", body])


def _spec(lens: str) -> str:
    values: Values = {
        "type": "Spec",
        "title": lens.title(),
        "lens": lens,
        "description": _SPEC_DESCRIPTIONS[lens],
        "open_deltas": "0",
        "delta_seq": "0",
    }
    return node(values, _SPEC_BODY)


def _persona(title: str, goal: str) -> str:
    values: Values = {
        "type": "Persona",
        "name": title,
        "title": title,
        "vibe": goal or "<its stance, in a line>",
        "use-when": "<when to take this view>",
    }
    return node(values, _PERSONA)


def _prompt(title: str, goal: str) -> str:
    values: Values = {
        "type": "Prompt",
        "title": title,
        "fills": goal or "<the section that it fills>",
    }
    return node(values, "<the prompt>\n")


def _milestone_body(goal: str, keys: Values) -> str:
    body = _card(goal) + _MILESTONE
    if keys.get("depth") == "deep":
        body += "\n## STRATEGY\n"
    return body + "\n## CLOSE\n"


def _task_body(goal: str, keys: Values, rules: Sequence[GivenRule]) -> str:
    return _card(goal) + _contract(keys, rules) + "\n## EVIDENCE\n\n## LESSONS\n"


def _given_contract(rules: Sequence[GivenRule], *, is_quick: bool) -> str:
    checks = "\n## CHECKS\n" + check_lines(rules, is_quick=is_quick)
    if is_quick:
        return checks
    return _GIVEN_RULES.format(rules=rule_lines(rules)) + checks


def _contract(keys: Values, rules: Sequence[GivenRule]) -> str:
    if rules:
        return _given_contract(rules, is_quick=keys.get("depth") == "quick")
    if keys.get("kind") == "explore":
        return _FINDINGS
    if keys.get("depth") == "quick":
        return _QUICK_CHECKS
    if keys.get("depth") == "deep":
        return _RULES_AND_PLAN + _DEEP_PLAN + _EDGES_AND_CHECKS
    return _RULES_AND_PLAN + _EDGES_AND_CHECKS


def _card(goal: str) -> str:
    text = one_line(goal) or "<what is true when this is done>"
    return f"## CARD\ngoal: {text}\n"


def _non_empty(**values: Value) -> Values:
    return {key: value for key, value in values.items() if value}


def _frontmatter_lines(values: Values, indent: str) -> list[str]:
    """A list has a line for each item, and a receipt a line for each key. Any other value takes one line."""
    lines = []
    for key, value in values.items():
        if isinstance(value, list) and value:
            lines.append(f"{indent}{key}:")
            lines += [f"{indent}  - {inline(item)}" for item in value]
        elif key == "receipt" and isinstance(value, dict):
            lines.append(f"{indent}{key}:")
            lines += _frontmatter_lines(value, f"{indent}  ")
        else:
            lines.append(f"{indent}{key}: {inline(value)}")
    return lines


# Rules that are given on the command line, and the lines of a contract that state them


def parse_rules(musts: Sequence[str], rejects: Sequence[str]) -> list[GivenRule]:
    """Each is written as `TEXT => TEST`."""
    rules = [_parse_rule("--rule", f"M{number}", written) for number, written in enumerate(musts, 1)]
    return rules + [_parse_rule("--reject", _reject_id(number), written) for number, written in enumerate(rejects, 1)]


def _reject_id(number: int) -> str:
    if number == 1:
        return "R:REFUSED"
    return f"R:REFUSED_{number}"


def _parse_rule(option: str, rule_id: str, written: str) -> GivenRule:
    line = one_line(written)
    text, arrow, test = (part.strip() for part in line.rpartition(_ARROW))
    fix = f"write it as {option} 'TEXT {_ARROW} TEST', in quotes"
    if not arrow or not test:
        raise Failure(f"{option} `{line}` names no test after `{_ARROW}`", fix)
    if not text:
        raise Failure(f"{option} `{line}` has no text before `{_ARROW}`", fix)
    if _COVERS.search(line):
        raise Failure(f"{option} `{line}` holds `· covers:`, which would be read as part of a check", "leave that out")
    return GivenRule(rule_id, text, test)


def rule_lines(rules: Sequence[GivenRule]) -> str:
    return "".join(f"- {rule.id} {rule.text}\n" for rule in rules)


def check_lines(rules: Sequence[GivenRule], *, is_quick: bool) -> str:
    """One line for each test. A quick task has no RULES, so its checks cover the goal."""
    by_test = defaultdict(list)
    for rule in rules:
        by_test[rule.test].append(rule)
    lines = []
    for test, covered in by_test.items():
        covers = "goal"
        if not is_quick:
            covers = ", ".join(rule.id for rule in covered)
        lines.append(f"- {test} · covers: {covers} · {'; '.join(rule.claim for rule in covered)}\n")
    return "".join(lines)
