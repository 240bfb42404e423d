"""`preflight`: what could collide, what would conflict, and what is ready."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from add_git.checks.overlap import overlaps
from add_git.git.snapshot import Snapshot
from add_git.judge.severity import apply_severities
from add_git.judge.store_checks import faults_of_store
from add_git.judge.verdict import Verdict
from add_git.lanes.lane_conflicts import lane_conflicts
from add_git.load import config
from add_git.work import detect
from add_git.work.all_stores import every_store, require_readable
from add_git.work.order import waves
from add_git.work.store import Store


class Preflight(NamedTuple):
    verdict: Verdict
    order: list[list[str]]
    """The open items, in groups that can be worked on side by side."""

    @property
    def ready(self) -> list[str]:
        if not self.order:
            return []
        return self.order[0]


def preflight(snapshot: Snapshot, plan: str | None) -> Preflight:
    """A plan that is named is looked at alone."""
    if plan:
        stores = detect.stores(snapshot, plan)[-1:]
    else:
        stores = every_store(snapshot)
    # A ticket store reports what it cannot read among its own faults.
    require_readable(store for store in stores if store.has_receipts)

    findings = []
    for store in stores:
        findings += faults_of_store(store)
    settings = config.read(snapshot).checked()
    findings += overlaps(stores, snapshot, settings)
    findings += lane_conflicts(snapshot.repo, stores, plan)
    notes = [note for store in stores for note in store.notes]

    verdict = Verdict.of_findings(apply_severities(findings, settings), notes)
    return Preflight(verdict, _order_of_work(stores))


def _order_of_work(stores: Sequence[Store]) -> list[list[str]]:
    order = []
    for side_by_side in zip_longest(*(waves(store.items) for store in stores), fillvalue=[]):
        order.append([name for wave in side_by_side for name in wave])
    return order
