"""What a store of work items tells the rest of add-git, and the order of its items.

A bundle is a store, and so are ADLC, agb and ADE.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from add_git.base import shell
from add_git.base.finding import Finding
from add_git.base.threeway import Sides
from add_git.bundle.globs import Dialect, Glob
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import Paths, held, starting_with
from add_git.git.snapshot import Committed, Snapshot
from add_git.work.config import Config
from add_git.work.freshness import ReceiptState, SharedFiles
from add_git.work.unreadable import require_none

OPEN = "open"
DONE = "done"
DROPPED = "dropped"


class Pattern:
    """A glob that must match the whole path."""

    def __init__(self, written: str, dialect: Dialect, meaning: str = "") -> None:
        """`meaning` is the glob to match by, where that is not the one that was written."""
        self.written = written
        self._meaning = meaning or written
        self._dialect = dialect

    @cached_property
    def _glob(self) -> Glob:
        return Glob(self._meaning, self._dialect)

    def holds(self, path: str) -> bool:
        return self._glob.matches(path)

    def among(self, paths: Sequence[str]) -> list[str]:
        return [path for path in starting_with(paths, self._glob.prefix) if self.holds(path)]

    def globs(self, is_file: Callable[[str], bool | None]) -> list[Glob]:
        return [self._glob]


class Item(NamedTuple):
    """A task, a ticket or a card."""

    store: str
    id: str
    title: str
    path: str
    line: int
    state: str
    scope: Sequence[Paths]
    """What it may change."""
    rails: Sequence[Paths]
    """What it must not change."""
    after: Sequence[str]
    """The ids of its predecessors."""
    branch: str
    group: str = ""
    fault: Finding | None = None
    """Why its scope or rails cannot be read."""
    text: str = ""
    """What a ticket or a card asks for. A task has that in its sections."""


class Place(NamedTuple):
    path: str
    line: int


class Claim(NamedTuple):
    """A source that names the active item."""

    source: str
    name: str


def rail_touched(item: Item, rail: str, path: str, fix: str) -> Finding:
    return Finding("rail_touched", path, 1, f"this is under `{rail}`, a rail of {item.id}", fix)


class Store(ABC):
    name: str
    folder = ""
    """The folder of the repository that its scopes are relative to."""
    branch_prefix = "task/"
    has_receipts = False
    """Whether its items close with a verdict of their own. A ticket or a card shows nothing until a command is run."""
    may_create_under_rails = False
    widening = "widen its scope in a change of its own"
    """How a person lets an item change another path."""
    trunk = ""
    """The trunk's name, if the store's own settings give it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.notes: list[str] = []
        """What could not be checked."""

    @property
    def branch_prefixes(self) -> tuple[str, ...]:
        """How the names of its items' branches may start."""
        return (self.branch_prefix,)

    @abstractmethod
    def at(self, commit: str) -> "Store | None":
        """The same store in another commit, if that has it."""

    @property
    @abstractmethod
    def items(self) -> list[Item]: ...

    @abstractmethod
    def owns(self, path: str) -> bool:
        """Whether the path is one of the store's own files, which are in every item's scope."""

    def sensitive_paths(self) -> Sequence[Paths]:
        """What only a person may approve a change to."""
        return ()

    def bears_on(self, path: str) -> bool:
        """Whether a change to the path can bring the store a finding."""
        return self.owns(path)

    def emptied(self, snapshot: Snapshot) -> "Store":
        """What is left of the store in a snapshot that has lost it."""
        return self

    def item(self, name: str) -> Item | None:
        """The item with this id or, failing that, with this id or branch name in any letter case."""
        for item in self.items:
            if item.id == name:
                return item
        for item in self.items:
            branch_name = item.branch.removeprefix(self.branch_prefix)
            if name.lower() in (item.id.lower(), branch_name.lower()):
                return item
        return None

    def item_of_branch(self, branch: str) -> Item | None:
        if not branch.startswith(self.branch_prefix):
            return None
        return self.item(branch.removeprefix(self.branch_prefix))

    def how_to_widen(self, item: Item) -> str:
        return self.widening.format(id=shell.quote(item.id))

    def is_finished(self, item: Item) -> bool:
        return item.state != OPEN

    def receipt_state(self, item: Item) -> ReceiptState | None:
        """None for an item that has no receipts."""
        return None

    def node_of(self, item: Item) -> Node | None:
        """None for a ticket or a card."""
        return None

    def receipts(self, item: Item) -> list[Receipt]:
        """Those that the item's stamps cite."""
        return []

    def check_names(self, item: Item) -> list[str]:
        """The tests that the item names as its checks."""
        return []

    def is_stopped(self, item: Item) -> bool:
        """Whether a HARD-STOP stands on the item."""
        return False

    def mark_active(self, item: Item) -> None:  # noqa: B027
        """Tell the store's checks which item the change works on."""

    def as_frozen(self, item: Item) -> Item | None:
        """The item with the bounds that were agreed for it. None if only today's are known."""
        return None

    def waits_for(self) -> dict[str, list[str]]:
        """The predecessors of each item, by id."""
        return {item.id: list(item.after) for item in self.items}

    def place_of_wait(self, name: str, predecessor: str) -> Place:
        """Where it is written that one item waits for another."""
        item = self.item(name)
        assert item
        return Place(item.path, item.line)

    def allowance(self, item: Item, target: "Store | None") -> Item:
        """The item with the scope and rails that judge a change: the target's, so that no change widens its own."""
        binding = item
        if target:
            in_target = target.item(item.id)
            if in_target and not in_target.fault:
                binding = in_target
        if binding.fault:
            raise binding.fault.as_failure()
        return binding._replace(rails=[*binding.rails, *item.rails])

    def is_record(self, item: Item, path: str) -> bool:
        """Whether doing the item's work must write this path, so that no rail can forbid it."""
        return False

    def completed(self, item: Item) -> dict[str, str]:
        """The new text of each file that would record a ticket as done. With none, its merge is the record."""
        return {}

    def baseline(self, item: Item) -> str | None:
        """The commit that the item was planned on."""
        return None

    def drift(self, item: Item, trunk: str) -> list[str]:
        """What the trunk has changed in the item's scope since the item was planned."""
        baseline = self.baseline(item)
        if not baseline:
            return []
        changed = Committed(self.snapshot.repo, trunk).changed_since(baseline)
        return sorted(path for path in held(item.scope, changed) if not self.owns(path))

    def claims(self) -> Iterable[Claim | Finding]:
        """What this worktree and this environment say is active."""
        return ()

    def unreadable(self) -> list[Finding]:
        """What keeps `items` from being the whole list."""
        return []

    def absence(self, name: str) -> Finding | None:
        """Why an item that is not among `items` may be there all the same."""
        return next(iter(self.unreadable()), None)

    def problems(self) -> Iterable[Finding]:
        """What is wrong with the store's own files."""
        return ()

    def source_problems(self) -> Iterable[Finding]:
        """Where the store's own files disagree with the source. No hook asks, since this reads all of it."""
        return ()

    def change_problems(self, base: "Store", paths: Collection[str]) -> Iterable[Finding]:
        """What a change of these paths breaks of the rules that the base's store sets."""
        return ()

    def active_problems(self, item: Item, trunk: str) -> Iterable[Finding]:
        """What is wrong with the item that is being worked on."""
        return ()

    def decisions(self, paths: Collection[str]) -> dict[str, str]:
        """What has been decided about these paths, by id."""
        return {}

    def attributes(self) -> dict[str, list[str]]:
        """Lines for `.gitattributes`, by folder."""
        return {}

    def settle(self, path: str, texts: Sides[str]) -> str | None:
        """A merge that needs to know the upstream, which is `ours`. None leaves it to the driver's. Raises Clash."""
        return None


def lane_prefixes(stores: Iterable[Store]) -> set[str]:
    """With no store yet, a lane may be bringing the first bundle."""
    return {prefix for store in stores for prefix in store.branch_prefixes} or {Store.branch_prefix}


def require_readable(stores: Iterable[Store]) -> None:
    for store in stores:
        require_none(store.unreadable())


def shared_among(stores: Iterable[Store], settings: Config) -> SharedFiles:
    return SharedFiles(settings, [entry for store in stores for entry in store.sensitive_paths()])


# The order that items' predecessors put them in


def cycles(waits_for: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Enough cycles that breaking each at its first step leaves none. Each starts and ends at its least name.

    Which cycles those are depends neither on the order of the names nor on any name that lies on no cycle. So a reader
    of a part of the bundle finds the same ones as a reader of all of it.
    """
    remaining = {name: list(others) for name, others in waits_for.items()}
    while name := _name_on_a_cycle(remaining):
        cycle = _shortest_cycle(remaining, min(_on_cycles_with(remaining, name)))
        remaining[cycle[0]].remove(cycle[1])
        yield cycle


def _name_on_a_cycle(waits_for: Mapping[str, Collection[str]]) -> str | None:
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        return str(error.args[1][0])
    return None


def _on_cycles_with(waits_for: Mapping[str, Collection[str]], start: str) -> set[str]:
    """The names that both wait for this one and are waited for by it."""
    ahead = _steps_from(waits_for, start)
    waited_for_by: dict[str, list[str]] = {name: [] for name in ahead}
    for name in ahead:
        for other in waits_for.get(name, ()):
            waited_for_by[other].append(name)
    return set(_steps_from(waited_for_by, start))


def _shortest_cycle(waits_for: Mapping[str, Collection[str]], start: str) -> list[str]:
    came_from = _steps_from(waits_for, start)
    backwards = [start, came_from[start]]
    while backwards[-1] != start:
        backwards.append(came_from[backwards[-1]])
    return backwards[::-1]


def _steps_from(graph: Mapping[str, Collection[str]], start: str) -> dict[str, str]:
    """For each name that can be reached in a step or more, the name before it on a shortest way."""
    came_from: dict[str, str] = {}
    pending = deque([start])
    while pending:
        name = pending.popleft()
        for other in sorted(graph.get(name, ())):
            if other not in came_from:
                came_from[other] = name
                pending.append(other)
    return came_from


def acyclic(items: Sequence[Item]) -> dict[str, list[str]]:
    """Each item's predecessors among these items, with every cycle broken."""
    known = {item.id for item in items}
    waits_for = {}
    for item in items:
        waits_for[item.id] = [name for name in dict.fromkeys(item.after) if name in known]
    for cycle in cycles(waits_for):
        waits_for[cycle[0]].remove(cycle[1])
    return waits_for


def waves(items: Sequence[Item]) -> list[list[str]]:
    """The open items, in groups that can run side by side. The first is ready now."""
    open_items = [item for item in items if item.state == OPEN]
    sorter = TopologicalSorter(acyclic(open_items))
    sorter.prepare()
    groups = []
    while sorter.is_active():
        ready = sorter.get_ready()
        groups.append(sorted(ready))
        sorter.done(*ready)
    return groups


def waiting(item: Item, items: Mapping[str, Item]) -> list[str]:
    """The item's predecessors that are still open."""
    return [name for name in item.after if name in items and items[name].state == OPEN]


class Ancestry:
    """Tells which item comes before which, by any chain of predecessors."""

    def __init__(self, items: Sequence[Item]) -> None:
        # Each item is one bit, since sets of names would be slow for a chain of thousands.
        self._bit = {item.id: 1 << position for position, item in enumerate(items)}
        self._ancestors = dict.fromkeys(self._bit, 0)
        self._waits_for = acyclic(items)
        self._order = list(TopologicalSorter(self._waits_for).static_order())
        for name in self._order:
            for predecessor in self._waits_for[name]:
                self._ancestors[name] |= self._ancestors[predecessor] | self._bit[predecessor]

    @cached_property
    def _descendants(self) -> dict[str, int]:
        descendants = dict.fromkeys(self._bit, 0)
        for name in reversed(self._order):
            for predecessor in self._waits_for[name]:
                descendants[predecessor] |= descendants[name] | self._bit[name]
        return descendants

    def before_or_after(self, name: str) -> int:
        """The items that cannot run beside this one, as a bit for the position of each."""
        return self._ancestors[name] | self._descendants[name]

    def precedes(self, first: str, then: str) -> bool:
        return bool(self._ancestors[then] & self._bit[first])
