"""`preflight`: what could collide, what would conflict, and what is ready."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from add_git.checks.overlap import overlaps
from add_git.findings.finding import Finding
from add_git.judge.project import Project
from add_git.judge.severity import apply_severities
from add_git.judge.store_checks import faults_of_store
from add_git.judge.verdict import Verdict
from add_git.lanes import lane_imports
from add_git.lanes.lane_conflicts import lane_conflicts
from add_git.lanes.lane_pairs import LanePairs
from add_git.lanes.undeclared_needs import undeclared_needs
from add_git.work.order import waves
from add_git.work.store import Store, require_readable


class Preflight(NamedTuple):
    verdict: Verdict
    order: list[list[str]]
    """The open items, in groups that can be worked on side by side."""

    @property
    def ready(self) -> list[str]:
        if not self.order:
            return []
        return self.order[0]


def preflight(project: Project) -> Preflight:
    """A plan that is named is looked at alone."""
    if project.plan:
        stores = project.ticket_stores[-1:]
    else:
        stores = project.stores
    # A ticket store reports what it cannot read among its own faults.
    require_readable(store for store in stores if store.has_receipts)

    findings = []
    for store in stores:
        findings += [*faults_of_store(store), *store.source_problems()]
    settings = project.settings.checked()
    findings += overlaps(stores, project.snapshot, settings)
    pairs = LanePairs(project, stores)
    findings += lane_conflicts(pairs, stores)
    findings += _broken_imports(pairs)
    findings += undeclared_needs(pairs.lanes, stores, settings)
    notes = [note for store in stores for note in store.notes]

    verdict = Verdict.of_findings(apply_severities(findings, settings), notes)
    return Preflight(verdict, _order_of_work(stores))


def _broken_imports(pairs: LanePairs) -> Iterator[Finding]:
    for one, other in pairs.of_lanes():
        yield from lane_imports.between_lanes(one, other, pairs.trunk_name, partial(pairs.merged, one, other))
    for lane in pairs.lanes:
        main = pairs.trunk_beside(lane)
        yield from lane_imports.with_trunk(lane, main, partial(pairs.merged, lane, main))


def _order_of_work(stores: Sequence[Store]) -> list[list[str]]:
    order = []
    for side_by_side in zip_longest(*(waves(store.items) for store in stores), fillvalue=[]):
        order.append([name for wave in side_by_side for name in wave])
    return order
