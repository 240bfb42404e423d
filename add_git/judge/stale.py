"""The stale dependents of a snapshot, whatever severity the configuration gives them."""

from add_git.checks import dependents
from add_git.checks.case import Case
from add_git.checks.dependents import StaleNeed
from add_git.checks.finding import Finding
from add_git.errors import Failure
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Snapshot
from add_git.judge import bundles
from add_git.load.lookup import need_readable


def stale_dependents(snapshot: Snapshot) -> list[tuple[StaleNeed, Finding]]:
    found = []
    for case in map(Case, bundles.required(snapshot)):
        need_readable(case.bundle, case.bundle.main_nodes)
        found += [(need, dependents.describe(case, need)) for need in dependents.stale_dependents(case)]
        if case.lineage.cut_short:
            raise Failure("this clone is shallow, and lacks the commits that show what a task saw", UNSHALLOW)
    return found
