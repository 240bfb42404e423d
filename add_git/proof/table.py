"""The table that ends a proof: each rule, its checks, and the sabotage that each check noticed."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from add_git.proof.challenge import Challenge
from add_git.proof.promises import Check


class Row(NamedTuple):
    task: str
    rule: str
    text: str
    check: str
    outcome: str
    noticed: str | None
    on_base: str
    """What the check did on the base's code, or why that was not asked."""


def rows_of(challenge: Challenge, on_base: Mapping[Check, str]) -> Iterator[Row]:
    promise = challenge.promise
    for rule, text in promise.rules().items():
        for check in promise.checks:
            if rule in check.covers:
                noticed = challenge.noticed.get(check)
                outcome = challenge.outcomes[check]
                yield Row(promise.task.slug, rule, text, check.label, outcome, noticed, on_base.get(check, ""))
