"""Where a task, a ticket or a card stands. `status`, `brief`, the page and `lane --list` all show this."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from add_git.base import shell
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import count
from add_git.bundle import contract, lifecycle
from add_git.bundle.lifecycle import PROCESS
from add_git.bundle.node import CLOSED, PASS, Node
from add_git.bundle.receipts import Receipt, cited
from add_git.bundle.scope import held, is_bytecode
from add_git.git import history, operation
from add_git.lanes.branches import AWAITS_MERGE, IN_PROGRESS, LANDED, LaneState
from add_git.status.copies import Copies
from add_git.verify import ranges
from add_git.work import next_step, remedies, rule_outcomes
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import ReceiptState
from add_git.work.next_step import progress
from add_git.work.pass_rule import closing_gate_holds
from add_git.work.rule_outcomes import RuleStatus
from add_git.work.store import DONE, DROPPED, OPEN, Item, Store, waiting
from add_git.work.task import Decision, Task
from add_git.work.trunk import Trunk
from add_git.work.view import Lineage

NO_RECEIPTS = "-"

_NOT_STARTED = ("todo", "direction", "open")


class Standing:
    """It starts as that of a finished item, and `standings` fills in what an open one has left to do."""

    def __init__(self, store: Store, item: Item) -> None:
        self.store = store
        """The version that it is read from, which may be its lane's."""
        self.item = item
        self.name = item.id
        self.beat = item.state
        self.waits_for: list[str] = []
        self.blockers: list[str] = []
        self.next = ""
        self.step_in_lane = ""
        """Where `next` starts by going to the lane's worktree, the rest of it."""
        self.freshness = NO_RECEIPTS
        self.receipt_state: ReceiptState | None = None
        """None unless a task's scope was hashed."""
        self.lane: LaneState | None = None
        self.is_lane_unreadable = False
        self.last_edited = ""
        """The day of the last commit to its file. Only `with_finished` asks git for it."""

    @property
    def is_ready_to_start(self) -> bool:
        return not self.waits_for and not self.lane and self.beat in _NOT_STARTED

    @property
    def is_finished(self) -> bool:
        """A task that is marked done, but has a step left, blocks a push or has yet to land, is not."""
        return self.beat in CLOSED and not self.next and not self.is_closed_only_in_lane

    @property
    def is_closed_only_in_lane(self) -> bool:
        lane = self.lane
        if not self.task or not lane or lane.state == LANDED or lane.is_done_on_trunk:
            return False
        return self.item.state == DONE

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


def standings(copies: Copies, store: Store, items: Sequence[Item], errors: Sequence[Finding] = ()) -> list[Standing]:
    """Each is read from its newest copy. `errors` are what the hooks find in this checkout."""
    found = [Standing(*copies.newest(store, item)) for item in items]
    by_version = defaultdict(list)
    for standing in found:
        standing.lane = copies.lanes.get(standing.item.branch)
        by_version[standing.store].append(standing)

    main = copies.project.trunk
    for version, of_version in by_version.items():
        if version is store:
            _fill_in(version, of_version, main)
            _add_errors(of_version, errors)
        else:
            _fill_in_from_elsewhere(version, of_version, main)

    # A task that only its lane has is waited for until it has landed, whatever it says there.
    by_id = {item.id: item._replace(state=OPEN) for item in copies.items(store)}
    by_id |= {item.id: item for item in store.items}
    for standing in found:
        if standing.next or not standing.task:
            standing.waits_for = waiting(standing.item, by_id)
        _add_lane(standing, copies)
    # On a branch of any other name, the work may be meant for that branch.
    branch = store.snapshot.repo.branch or ""
    if branch == main.name or branch.startswith(tuple(store.branch_prefixes)):
        _offer_start(store, found)
    return found


def _offer_start(store: Store, found: Sequence[Standing]) -> None:
    """For each task that is only planned. Work that has begun in this checkout would be missing from a lane."""
    planned = [each for each in found if each.task and each.item.state == OPEN and not each.lane and not each.receipt]
    if not planned:
        return
    repo = store.snapshot.repo
    changed = store.snapshot.changed_since(repo.head)
    for standing in planned:
        state = standing.receipt_state
        assert state
        if next_step.has_begun(state.view, state.task) or held(standing.item.scope, changed):
            continue
        if standing.item.path in changed and repo.head and state.bundle.at(repo.head).has(state.task.path):
            continue
        authority = PROCESS
        if standing.beat != "build":
            authority = Task(state.view, state.task).floor
        standing.next = remedies.start(state.task, authority)


def _fill_in(store: Store, found: Sequence[Standing], main: Trunk) -> None:
    if isinstance(store, BundleStore):
        _fill_in_tasks(store, found, main)
    else:
        _fill_in_tickets(store, found, main)


def _fill_in_from_elsewhere(store: Store, found: Sequence[Standing], main: Trunk) -> None:
    """One broken lane must not hide how the others stand."""
    try:
        _fill_in(store, found, main)
    except Failure as failure:
        for standing in found:
            standing.is_lane_unreadable = True
            standing.blockers = [f"its lane cannot be read: {failure.message}"]
            standing.next = failure.fix


def _fill_in_tasks(store: BundleStore, found: Sequence[Standing], main: Trunk) -> None:
    view = ranges.view_for_commit(store.bundle, main)
    # One task's own history is far shorter than the bundle's.
    view.lineage = Lineage(store.bundle, few=len(found) == 1)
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


def _fill_in_tickets(store: Store, found: Sequence[Standing], main: Trunk) -> None:
    branches = store.snapshot.repo.refs(*(f"refs/heads/{prefix}" for prefix in store.branch_prefixes))
    for standing in found:
        item = standing.item
        if main.tip and (drift := store.drift(item, main.tip)):
            standing.blockers = [f"drift: {count(len(drift), 'file')}, {drift[0]}"]
        if item.state == OPEN and f"refs/heads/{item.branch}" in branches:
            standing.beat = "build"
            standing.next = f"{remedies.for_item('land', item.id)} -- <test command>"
        elif item.state == OPEN:
            standing.next = remedies.for_item("start", item.id)


def _add_errors(found: Sequence[Standing], errors: Sequence[Finding]) -> None:
    """An open task has its own blockers and next step. A finished one has only what the judge finds."""
    for standing in found:
        own = [error for error in errors if error.path == standing.item.path]
        if own and standing.task and not standing.next:
            standing.blockers = list(dict.fromkeys(error.message for error in own))
            standing.next = own[0].fix


def _add_lane(standing: Standing, copies: Copies) -> None:
    """Turn the step that the task's files call for into the one to take from this checkout."""
    lane = standing.lane
    if lane is None:
        return
    repo = copies.project.repo
    is_here = lane.branch == repo.branch
    if lane.branch in copies.faults:
        standing.is_lane_unreadable = True
        standing.blockers = [f"its lane cannot be read: {copies.faults[lane.branch]}"]
        standing.next = _in_lane(standing, lane, "add-git status")
    elif is_here and operation.unmerged(repo):
        # Any other step would test or commit the conflict markers.
        standing.next = remedies.FINISH_MERGE
    elif lane.state == LANDED:
        _after_landing(standing, lane)
    elif standing.is_closed_only_in_lane and not standing.next:
        _before_landing(standing, lane, is_here=is_here)
    elif standing.item.state == DROPPED and not is_here and lane.tip in standing.store.snapshot.tips:
        standing.blockers = ["it is dropped only in its lane"]
        standing.next = shell.join(["git", "merge", lane.ref])
        if standing.store.snapshot.changed_since(lane.tip):
            standing.next = _in_lane(standing, lane, "commit that")
    elif standing.next and not is_here and (standing.task or not lane.is_local):
        standing.next = _in_lane(standing, lane, standing.next)
    if standing.next and standing.item.state == OPEN and lane.state == AWAITS_MERGE:
        standing.lane = lane._replace(state=IN_PROGRESS)


def _after_landing(standing: Standing, lane: LaneState) -> None:
    if standing.next and lane.is_done_on_trunk:
        standing.blockers = []
        standing.next = shell.join(["git", "merge", lane.landed_on])
    elif standing.next and lane.is_local and not standing.task:
        standing.blockers = []
        standing.next = remedies.PRUNE


def _before_landing(standing: Standing, lane: LaneState, *, is_here: bool) -> None:
    state = standing.receipt_state
    assert state
    gate = lifecycle.closing_stamp(state.task)
    uncommitted = state.bundle.snapshot.changed_since(lane.tip)
    if gate and gate.outcome == PASS and not closing_gate_holds(state):
        standing.blockers = ["its PASS no longer speaks for the code"]
        step = Task(state.view, state.task).renew_cure()
    elif (lane.worktree or is_here) and not all(map(is_bytecode, uncommitted)):
        step = Task(state.view, state.task).finish_cure(PROCESS)
    else:
        # A branch that someone else has pushed is merged on the host.
        if lane.ref == lane.branch:
            standing.next = _land(standing, lane)
        return
    standing.lane = lane._replace(state=IN_PROGRESS)
    standing.next = step
    if not is_here:
        standing.next = _in_lane(standing, lane, step)


def _land(standing: Standing, lane: LaneState) -> str:
    """With the command of the task's last run, unless that names the lane's own folder."""
    receipt = standing.receipt
    options = []
    if receipt and receipt.folder not in ("", "."):
        options = ["--folder", receipt.folder]
    land = remedies.for_item("land", standing.item.id, *options)
    if receipt and receipt.arguments:
        names_the_lane = lane.path and any(lane.path in word for word in receipt.arguments)
        if not names_the_lane:
            return f"{land} {shell.join(receipt.arguments)}"
    return f"{land} -- <test command>"


def _in_lane(standing: Standing, lane: LaneState, step: str) -> str:
    """A step that must be taken in the lane. With no worktree for it, opening one comes first."""
    if not lane.worktree:
        return remedies.for_item("lane", standing.name)
    standing.step_in_lane = step
    go_there = shell.join(["cd", lane.worktree])
    if step.startswith(("add-git ", "git ")):
        return remedies.at_once(go_there, step)
    return remedies.steps(go_there, step)


def hide_worktrees(found: Sequence[Standing]) -> None:
    """For the page, which is read on other machines and may be public."""
    for standing in found:
        if standing.step_in_lane:
            standing.next = f"in its lane, {standing.step_in_lane}"


def with_finished(copies: Copies, store: Store, items: Sequence[Item], listed: Sequence[Standing]) -> list[Standing]:
    """A standing for each item. One that is not listed is finished.

    Its scope is not hashed, since what changes there after its gate is other tasks' work.
    """
    by_place = {(standing.item.path, standing.item.branch): standing for standing in listed}
    found = [by_place.get((item.path, item.branch)) or Standing(*copies.newest(store, item)) for item in items]
    if isinstance(store, BundleStore):
        # One read for all the receipts is far quicker than one for each.
        here = [store.task(standing.item) for standing in found if standing.store is store]
        store.bundle.nodes(filter(None, map(_cited_by_gate, here)))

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
