"""Each rule of a task, with what its checks did in a run and on the base's code."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from add_git.base import disk
from add_git.base.text import encode
from add_git.bundle import commit_sealed, contract, seals
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.work.view import BundleView


class CheckOutcome(NamedTuple):
    test: str
    outcome: str


class RuleStatus(NamedTuple):
    id: str
    text: str
    checks: list[CheckOutcome]


def rules_of(task: Node, receipt: Receipt | None) -> list[RuleStatus]:
    if not task.stamps and commit_sealed.has_checks(task):
        return _commit_sealed_rules(task)
    checks_by_rule = defaultdict(list)
    for check in contract.listed_checks(task):
        outcome = "not run"
        if receipt:
            outcome = receipt.reported.outcome(check.test)
        for referent in dict.fromkeys(check.covers):
            checks_by_rule[referent].append(CheckOutcome(check.test, outcome))

    texts = covered_texts(task)
    return [RuleStatus(rule, texts.get(rule, ""), checks_by_rule[rule]) for rule in contract.obligations(task)]


def covered_texts(task: Node) -> dict[str, str]:
    """The text of each thing that a check may cover, by its id."""
    texts = _rule_texts(task)
    if contract.is_quick(task):
        texts |= _quick_texts(task)
    return texts


def _rule_texts(task: Node) -> dict[str, str]:
    return {rule.id: rule.text.partition(rule.id)[2].strip() for rule in contract.rules(task)}


def _quick_texts(task: Node) -> dict[str, str]:
    """At quick depth a check covers the goal or an entry of `gives`, and these are written outside RULES."""
    texts = {f"G{number}": entry for number, entry in enumerate(task.texts("gives"), 1)}
    return texts | {"goal": contract.goal(task)}


def _commit_sealed_rules(task: Node) -> list[RuleStatus]:
    """No run is recorded for such a task. All that is known of its checks is the verdict."""
    outcome = "no verdict"
    if commit_sealed.verdict(task):
        outcome = f"verdict {commit_sealed.verdict(task)}"
    checks_by_rule = defaultdict(list)
    for check in commit_sealed.sealed_checks(task):
        for referent in dict.fromkeys(check.covers):
            checks_by_rule[referent].append(CheckOutcome(check.test or check.mode, outcome))

    texts = _rule_texts(task)
    for line in task.section("ASSUMPTIONS").lines:
        name, _, text = line.lstrip("- ").partition(" ")
        if name in checks_by_rule:
            texts[name] = text.strip()
    return [RuleStatus(rule, text, checks_by_rule[rule]) for rule, text in texts.items()]


# What each check did on the base's code. `prove` leaves that in the clone, for the summary and the page.


def remember_on_base(view: BundleView, task: Node, outcomes: Mapping[str, str]) -> None:
    # A sandbox may have made `.git` read-only.
    with suppress(OSError):
        disk.write(_on_base_file(view, task), json.dumps({"contract": seals.digests(task), "checks": outcomes}))


def recalled_on_base(view: BundleView, task: Node) -> dict[str, str]:
    """By each check's label. It is empty unless this clone has proven this very contract."""
    with suppress(ValueError, LookupError, TypeError):
        stored = json.loads(disk.read(_on_base_file(view, task)) or "")
        if tuple(stored["contract"]) == seals.digests(task):
            return dict(stored["checks"])
    return {}


def _on_base_file(view: BundleView, task: Node) -> str:
    name = hashlib.sha256(encode(view.bundle.full(task.path))).hexdigest()
    return os.path.join(view.bundle.repo.cache_folder, "red-checks", name)
