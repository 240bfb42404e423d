"""The stale dependents of a snapshot, whatever severity the configuration gives them."""

from add_git.checks import dependents
from add_git.checks.dependents import StaleNeed
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Snapshot
from add_git.load import discovery
from add_git.work.resolver import need_readable
from add_git.work.view import BundleView


def stale_dependents(snapshot: Snapshot) -> list[tuple[StaleNeed, Finding]]:
    found = []
    for view in map(BundleView, discovery.required(snapshot)):
        need_readable(view.bundle, view.bundle.main_nodes)
        found += [(need, dependents.describe(view, need)) for need in dependents.stale_dependents(view)]
        if view.lineage.cut_short:
            raise Failure("this clone is shallow, and lacks the commits that show what a task saw", UNSHALLOW)
    return found
