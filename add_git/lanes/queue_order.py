"""Which lanes are in the merge queue, and in what order."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.stamps import HARD_STOP
from add_git.git.branch_work import commit_time
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.lanes.branches import Branch
from add_git.work import resolver
from add_git.work.all_stores import every_store, require_readable
from add_git.work.bundle_store import BundleStore
from add_git.work.order import Ancestry
from add_git.work.store import DONE, Item


class Queued(NamedTuple):
    lane: Branch
    item: Item
    """As the lane has it."""


def gated_item(repo: Repository, branch: str, commit: str, plan: str | None) -> Item | None:
    """The lane's item, if the commit has it as done, or has a HARD-STOP on it."""
    stores = every_store(Committed(repo, commit), plan, required=False)
    found = resolver.items_of_branch(stores, branch)
    if not found:
        require_readable(stores)
    for store, item in found:
        if item.state == DONE:
            return item
        gate = isinstance(store, BundleStore) and lifecycle.standing_gate(store.task(item))
        if gate and gate.outcome == HARD_STOP:
            return item
    return None


def in_order(repo: Repository, queued: Iterable[Queued]) -> list[Queued]:
    """Predecessors come first, and then the lane whose last commit is the oldest."""
    pending = sorted(queued, key=lambda each: (commit_time(repo, each.lane.tip), each.lane.name))
    ancestry = Ancestry([each.item for each in pending])

    def is_free(candidate: Queued) -> bool:
        return not any(ancestry.precedes(other.item.id, candidate.item.id) for other in pending)

    ordered = []
    while pending:
        first = next(filter(is_free, pending))
        pending.remove(first)
        ordered.append(first)
    return ordered
