"""The table that ends a proof: each rule, its checks, and the sabotage that each check noticed."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.proof.challenge import Challenge


class Row(NamedTuple):
    task: str
    rule: str
    text: str
    check: str
    outcome: str
    noticed: str | None


def rows_of(challenge: Challenge) -> Iterator[Row]:
    promise = challenge.promise
    for rule, text in promise.rules().items():
        for check in promise.checks:
            if rule in check.covers:
                noticed = challenge.noticed.get(check)
                yield Row(promise.task.slug, rule, text, check.label, challenge.outcomes[check], noticed)
