"""What a store of work items tells the rest of add-git. A bundle is one, and so are ADLC, agb and ADE."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from add_git import shell
from add_git.bundle.globs import Dialect, Glob
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import Paths, held, starting_with
from add_git.findings.finding import Finding
from add_git.git.snapshot import Committed, Snapshot
from add_git.load.config import Config
from add_git.threeway import Sides
from add_git.work.freshness import ReceiptState
from add_git.work.shared_files import SharedFiles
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


def require_readable(stores: Iterable[Store]) -> None:
    for store in stores:
        require_none(store.unreadable())


def shared_among(stores: Iterable[Store], settings: Config) -> SharedFiles:
    return SharedFiles(settings, [entry for store in stores for entry in store.sensitive_paths()])
