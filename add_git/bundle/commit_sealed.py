"""Tasks of ADD 4.x, which have no stamps: commits seal them, and their EVIDENCE holds the verdict."""

import re

from add_git.bundle import contract
from add_git.bundle.fragments import canon
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, RISK_ACCEPTED

CLOSING = (PASS, RISK_ACCEPTED)

_CHECK = re.compile(r"\s*- C\d+ covers:", re.I)
_VERDICT = re.compile(r"[-*\s]*verdict\W*(PASS|RISK-ACCEPTED|HARD-STOP)\b(?!\s*\|)", re.I)
_HEAD = re.compile(r"\bhead:\W*([0-9a-f]{7,64})\b", re.I)


def has_checks(task: Node) -> bool:
    return any(map(_CHECK.match, task.section("CHECKS").lines))


def has_shape(task: Node) -> bool:
    return not task.stamps and bool(
        has_checks(task)
        or (task.section("QUESTIONS").name and task.section("BUDGET").name)
        or task.section("LOG").name
        or {"risks", "fixes"} & task.values.keys()
        or task.word("sensitivity") == "none"
        or tested_commit(task)
    )


def verdict(task: Node) -> str:
    """The last one in EVIDENCE."""
    return ["", *(found[1].upper() for line in task.section("EVIDENCE").lines if (found := _VERDICT.match(line)))][-1]


def tested_commit(task: Node) -> str:
    return ["", *_HEAD.findall("\n".join(task.section("EVIDENCE").lines))][-1]


def changed_terms(old: Node, new: Node) -> list[str]:
    """The parts of the contract that differ. A verify commit may write all the rest."""
    sections = ("ASSUMPTIONS", "EDGES", "QUESTIONS", "BUDGET")
    changed = [name for name in sections if canon(old.section(name).lines) != canon(new.section(name).lines)]
    changed += [key for key in ("scope", "kind", "depth", "sensitivity") if old.texts(key) != new.texts(key)]
    return [name for name in contract.changed_terms(old, new) if name != contract.BOUND_IDS] + changed


def check_files(task: Node) -> list[str]:
    """Every word of a check that could be a file's path. Its falsifier is only prose."""
    lines = (re.split("falsifier:", line, flags=re.I)[0] for line in task.section("CHECKS").lines)
    words = (word.partition("::")[0].strip("`'\"(),;") for line in lines for word in line.split())
    return sorted({word.removeprefix("./") for word in words if "/" in word or "." in word})


def check_ids(task: Node) -> list[str]:
    lines = (line for line in task.section("CHECKS").lines if _CHECK.match(line))
    return [word.strip("`") for line in lines for word in line.partition("falsifier:")[0].split() if "::" in word]
