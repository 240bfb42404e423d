"""`fresh`: each task's latest receipt, against the files of its scope."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.git.snapshot import Snapshot
from add_git.judge.project import Project
from add_git.load import discovery
from add_git.work import resolver
from add_git.work.freshness import NO_RECEIPT, STALE, ReceiptState, receipt_state, receipt_states
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView


class FreshResult(NamedTuple):
    states: list[ReceiptState]
    ok: bool


def fresh(snapshot: Snapshot, names: Sequence[str]) -> FreshResult:
    """With no names, it looks at the open tasks, which need not have a receipt yet."""
    bundles = discovery.required(snapshot)
    trunk_tip = Project(snapshot.repo).trunk.tip
    states = []
    if names:
        for name in names:
            bundle, task = resolver.find_node(bundles, name)
            states.append(receipt_state(BundleView.towards(bundle, trunk_tip), task))
        return FreshResult(states, ok=all(each.state not in (STALE, NO_RECEIPT) for each in states))

    for bundle in bundles:
        require_none(broken_nodes(bundle, bundle.main_nodes))
        open_tasks = [task for task in bundle.tasks if task.is_open_task]
        states += receipt_states(BundleView.towards(bundle, trunk_tip), open_tasks)
    return FreshResult(states, ok=all(each.state != STALE for each in states))
