"""Where a task, a ticket or a card stands. `status`, `brief`, the page and `lane --list` all show this."""

from collections.abc import Sequence
from functools import cached_property

from add_git.base.text import count
from add_git.bundle import contract, lifecycle
from add_git.bundle.node import CLOSED, Node
from add_git.bundle.receipts import Receipt, cited
from add_git.git import history
from add_git.lanes.branches import LaneState
from add_git.verify import ranges
from add_git.work import next_step, remedies, rule_outcomes
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import ReceiptState
from add_git.work.next_step import progress
from add_git.work.rule_outcomes import RuleStatus
from add_git.work.store import OPEN, Item, Store, waiting
from add_git.work.task import Decision, Task
from add_git.work.trunk import Trunk

NO_RECEIPTS = "-"

_NOT_STARTED = ("todo", "direction", "open")


class Standing:
    """It starts as that of a finished item, and `standings` fills in what an open one has left to do."""

    def __init__(self, store: Store, item: Item) -> None:
        self.store = store
        self.item = item
        self.name = item.id
        self.beat = item.state
        self.waits_for: list[str] = []
        self.blockers: list[str] = []
        self.next = ""
        self.freshness = NO_RECEIPTS
        self.receipt_state: ReceiptState | None = None
        """None unless a task's scope was hashed."""
        self.lane: LaneState | None = None
        self.last_edited = ""
        """The day of the last commit to its file. Only `with_finished` asks git for it."""

    @property
    def is_ready_to_start(self) -> bool:
        return not self.waits_for and not self.lane and self.beat in _NOT_STARTED

    @property
    def is_finished(self) -> bool:
        """A task that is marked done, but has a step left or blocks a push, is not."""
        return self.beat in CLOSED and not self.next

    @cached_property
    def task(self) -> Task | None:
        """None for a ticket or a card."""
        if isinstance(self.store, BundleStore):
            return Task(self.store.view, self.store.task(self.item))
        return None

    @property
    def group(self) -> str:
        """A task's milestone, or the store of a ticket or a card."""
        if self.task:
            return self.item.group
        return self.item.store

    @cached_property
    def goal(self) -> str:
        return contract.goal(self.task.node) if self.task else ""

    @property
    def freeze(self) -> Decision | None:
        return self.task.freeze if self.task else None

    @cached_property
    def gate(self) -> Decision | None:
        return self.task.gate if self.task else None

    @cached_property
    def receipt(self) -> Receipt | None:
        """The latest one or, for a finished task, the one that its gate cites."""
        if self.receipt_state:
            return self.receipt_state.receipt
        path = self.task and _cited_by_gate(self.task.node)
        if path and isinstance(self.store, BundleStore):
            return self.store.bundle.receipt_at(path)
        return None

    @cached_property
    def rules(self) -> list[RuleStatus]:
        return self.task.rules(self.receipt) if self.task else []

    @cached_property
    def on_base(self) -> dict[str, str]:
        """What each check did on the base's code, if this clone has seen that."""
        if self.task:
            return rule_outcomes.recalled_on_base(self.task.view, self.task.node)
        return {}

    @property
    def owner(self) -> str:
        """The author of its lane, or else whoever stamped it last."""
        if self.lane and self.lane.owner:
            return self.lane.owner
        return _last_signer(self.task.node) if self.task else ""

    @property
    def day(self) -> str:
        """That of its lane's newest commit or its newest stamp. With neither, that of the last commit to its file."""
        days = [stamp.date for stamp in self.task.node.stamps] if self.task else []
        if self.lane:
            days.append(self.lane.day)
        return max(days, default="") or self.last_edited


def standings(store: Store, items: Sequence[Item], main: Trunk) -> list[Standing]:
    """Each is read from this one version of the store, and knows nothing yet of other branches."""
    found = [Standing(store, item) for item in items]
    if isinstance(store, BundleStore):
        _fill_in_tasks(store, found, main)
    else:
        _fill_in_tickets(store, found, main)
    return found


def _fill_in_tasks(store: BundleStore, found: Sequence[Standing], main: Trunk) -> None:
    view = ranges.view_for_commit(store.bundle, main)
    by_id = {item.id: item for item in store.items}
    tasks = [store.task(standing.item) for standing in found]
    for standing, step in zip(found, progress(view, tasks), strict=True):
        state = step.receipt_state
        standing.name = state.task.slug
        standing.beat = step.beat
        standing.blockers = step.blockers
        standing.next = step.next
        standing.receipt_state = state
        if state.receipt and not state.receipt.is_green:
            standing.freshness = "red"
        elif not next_step.is_led_by_commits(view, state.task):
            standing.freshness = state.state
        if step.next:
            standing.waits_for = waiting(standing.item, by_id)


def _fill_in_tickets(store: Store, found: Sequence[Standing], main: Trunk) -> None:
    by_id = {item.id: item for item in store.items}
    branches = store.snapshot.repo.refs(*(f"refs/heads/{prefix}" for prefix in store.branch_prefixes))
    for standing in found:
        item = standing.item
        standing.waits_for = waiting(item, by_id)
        if main.tip and (drift := store.drift(item, main.tip)):
            standing.blockers = [f"drift: {count(len(drift), 'file')}, {drift[0]}"]
        if item.state == OPEN and f"refs/heads/{item.branch}" in branches:
            standing.beat = "build"
            standing.next = f"{remedies.for_item('land', item.id)} -- <test command>"
        elif item.state == OPEN:
            standing.next = remedies.for_item("lane", item.id)


def with_finished(store: Store, items: Sequence[Item], listed: Sequence[Standing]) -> list[Standing]:
    """A standing for each item. One that is not listed is finished.

    Its scope is not hashed, since what changes there after its gate is other tasks' work.
    """
    by_place = {(standing.item.path, standing.item.branch): standing for standing in listed}
    found = [by_place.get((item.path, item.branch)) or Standing(store, item) for item in items]
    if isinstance(store, BundleStore):
        # One read for all the receipts is far quicker than one for each.
        store.bundle.nodes(filter(None, (_cited_by_gate(store.task(item)) for item in items)))

    undated = {standing.item.path for standing in found if not standing.is_finished and not standing.day}
    days = history.last_edited(store.snapshot.repo, undated)
    for standing in found:
        standing.last_edited = days.get(standing.item.path, "")
    return found


def _cited_by_gate(task: Node) -> str | None:
    gate = lifecycle.standing_gate(task)
    return cited(task, gate) if gate else None


def _last_signer(task: Node) -> str:
    """A run is stamped in the name of a process, which is nobody's."""
    for stamp in reversed(task.stamps):
        name = stamp.text("by")
        if name and not name.startswith("process:"):
            return name
    return ""
