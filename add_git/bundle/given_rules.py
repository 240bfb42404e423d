"""Rules that are given on the command line, and the lines of a contract that state them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from add_git.errors import Failure
from add_git.frontmatter import spelling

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


def parse(musts: Sequence[str], rejects: Sequence[str]) -> list[GivenRule]:
    """Each is written as `TEXT => TEST`."""
    rules = [_parse_one("--rule", f"M{number}", written) for number, written in enumerate(musts, 1)]
    return rules + [_parse_one("--reject", _reject_id(number), written) for number, written in enumerate(rejects, 1)]


def _reject_id(number: int) -> str:
    if number == 1:
        return "R:REFUSED"
    return f"R:REFUSED_{number}"


def _parse_one(option: str, rule_id: str, written: str) -> GivenRule:
    line = spelling.one_line(written)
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
