"""Tasks of ADD 4.x, which have no stamps: commits seal them, and their EVIDENCE holds the verdict."""

import re

from add_git.bundle import contract
from add_git.bundle.fragments import canon
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, RISK_ACCEPTED

CLOSING = (PASS, RISK_ACCEPTED)

# A commit seals these as well as what a freeze stamp would.
_SEALED_SECTIONS = ("ASSUMPTIONS", "EDGES", "QUESTIONS", "BUDGET")
_SEALED_KEYS = ("scope", "kind", "depth", "sensitivity")

_CHECK = re.compile(r"\s*- C\d+ covers:", re.I)
_FALSIFIER = re.compile("falsifier:", re.I)
# A word that is followed by `|` is one of a template's choices, not a verdict.
_VERDICT = re.compile(r"[-*\s]*verdict\W*(PASS|RISK-ACCEPTED|HARD-STOP)\b(?!\s*\|)", re.I)
_HEAD = re.compile(r"\bhead:\W*([0-9a-f]{7,64})\b", re.I)


def has_checks(task: Node) -> bool:
    return any(map(_CHECK.match, task.section("CHECKS").lines))


def has_shape(task: Node) -> bool:
    """Whether the task has no stamps, and has something that only ADD 4.x writes."""
    if task.stamps:
        return False
    if has_checks(task) or task.has_section("LOG"):
        return True
    if task.has_section("QUESTIONS") and task.has_section("BUDGET"):
        return True
    if "risks" in task.values or "fixes" in task.values:
        return True
    return task.word("sensitivity") == "none" or bool(tested_commit(task))


def verdict(task: Node) -> str:
    """The last verdict in EVIDENCE, or the empty string."""
    for line in reversed(task.section("EVIDENCE").lines):
        match = _VERDICT.match(line)
        if match:
            return match[1].upper()
    return ""


def tested_commit(task: Node) -> str:
    """The last commit that EVIDENCE gives as `head:`, or the empty string."""
    evidence = "\n".join(task.section("EVIDENCE").lines)
    commits: list[str] = _HEAD.findall(evidence)
    if not commits:
        return ""
    return commits[-1]


def changed_terms(old: Node, new: Node) -> list[str]:
    """The parts of the contract that differ. A verify commit may write all the rest."""
    # The bound ids are left out because the sections that hold them are compared whole.
    changed = [name for name in contract.changed_terms(old, new) if name != contract.BOUND_IDS]
    for name in _SEALED_SECTIONS:
        if canon(old.section(name).lines) != canon(new.section(name).lines):
            changed.append(name)
    for key in _SEALED_KEYS:
        if old.texts(key) != new.texts(key):
            changed.append(key)
    return changed


def check_files(task: Node) -> list[str]:
    """Every word of a check that could be a file's path. Its falsifier is only prose."""
    paths = set()
    for line in task.section("CHECKS").lines:
        before_falsifier = _FALSIFIER.split(line)[0]
        for word in before_falsifier.split():
            path = word.partition("::")[0].strip("`'\"(),;")
            if "/" in path or "." in path:
                paths.add(path.removeprefix("./"))
    return sorted(paths)


def check_ids(task: Node) -> list[str]:
    """The test ids that the checks name, such as `tests/test_price.py::test_rounding`."""
    ids = []
    for line in task.section("CHECKS").lines:
        if _CHECK.match(line):
            words = line.partition("falsifier:")[0].split()
            ids += [word.strip("`") for word in words if "::" in word]
    return ids
