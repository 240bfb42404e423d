"""`stale`: the tasks whose needs have changed since their evidence."""

from typing import NamedTuple

from add_git.errors import Failure
from add_git.findings.finding import INFO, Finding
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Snapshot
from add_git.judge.severity import apply_severities
from add_git.load import config, discovery
from add_git.work import stale_needs
from add_git.work.stale_needs import StaleNeed
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView


class StaleDependent(NamedTuple):
    stale_need: StaleNeed
    finding: Finding


class StaleDependents(NamedTuple):
    dependents: list[StaleDependent]

    @property
    def ok(self) -> bool:
        """One that the team has waived, or made an info, is listed and fails nothing."""
        return all(dependent.finding.severity == INFO for dependent in self.dependents)


def stale(snapshot: Snapshot) -> StaleDependents:
    settings = config.read(snapshot)
    dependents = []
    for bundle in discovery.required(snapshot):
        require_none(broken_nodes(bundle, bundle.main_nodes))
        view = BundleView(bundle)
        for stale_need in stale_needs.stale_dependents(view):
            for finding in apply_severities([stale_needs.stale_finding(view, stale_need)], settings):
                dependents.append(StaleDependent(stale_need, finding))
        if view.lineage.cut_short:
            raise Failure("this clone is shallow, and lacks the commits that show what a task saw", UNSHALLOW)
    return StaleDependents(dependents)
