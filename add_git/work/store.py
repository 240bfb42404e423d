"""What a store of work items tells the rest of add-git."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from add_git.bundle.globs import Dialect, Glob
from add_git.bundle.scope import Paths, holds, starting_with
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.threeway import Sides

OPEN, DONE, DROPPED = "open", "done", "dropped"


class Pattern:
    """A glob that must match the whole path."""

    def __init__(self, written: str, dialect: Dialect, meaning: str = "") -> None:
        self.written = written
        self._source = meaning or written, dialect

    @cached_property
    def _glob(self) -> Glob:
        return Glob(*self._source)

    def holds(self, path: str) -> bool:
        return self._glob.matches(path)

    def among(self, paths: Sequence[str]) -> list[str]:
        return [path for path in starting_with(paths, self._glob.prefix) if self.holds(path)]

    def globs(self, is_file: Callable[[str], bool | None]) -> list[Glob]:
        return [self._glob]


class Item(NamedTuple):
    store: str
    id: str
    title: str
    path: str
    line: int
    state: str
    scope: Sequence[Paths]
    """What it may change."""
    rails: Sequence[Paths]
    """What it must not."""
    after: Sequence[str]
    """The ids of its predecessors."""
    branch: str
    group: str = ""
    fault: Finding | None = None
    """Why its scope or rails cannot be read."""


def rail_touched(item: Item, rail: str, path: str, base: Snapshot) -> Finding:
    return Finding("rail_touched", path, 1, f"this is under `{rail}`, a rail of {item.id}", undo(base, path))


class Claim(NamedTuple):
    """A source that names the active item."""

    source: str
    name: str


class Store(ABC):
    name: str
    branch_prefix = "task/"
    may_create_under_rails = False
    widening = "widen its scope in a change of its own"
    trunk = ""
    """The trunk's name, if the store's own settings give it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.notes: list[str] = []
        """What could not be checked."""

    @abstractmethod
    def at(self, commit: str) -> "Store | None":
        """The same store in another commit, if that has it."""

    @property
    @abstractmethod
    def items(self) -> list[Item]: ...

    @abstractmethod
    def owns(self, path: str) -> bool:
        """Whether it is one of the store's own files, which are in every item's scope."""

    def bears_on(self, path: str) -> bool:
        """Whether a change to the path can bring the store a problem."""
        return self.owns(path)

    def emptied(self, snapshot: Snapshot) -> "Store":
        """What is left of the store in a snapshot that has lost it."""
        return self

    def item(self, name: str) -> Item | None:
        exact = (item for item in self.items if item.id == name)
        alike = (
            item
            for item in self.items
            if name.lower() in (item.id.lower(), item.branch.lower().removeprefix(self.branch_prefix))
        )
        return next(exact, None) or next(alike, None)

    def allowance(self, item: Item, target: "Store | None") -> Item:
        """The item with the scope and rails that judge a change: the target's, so that no change widens its own."""
        standing = target and target.item(item.id)
        standing = standing if standing and not standing.fault else item
        if standing.fault:
            raise standing.fault.as_failure()
        return standing._replace(rails=[*standing.rails, *item.rails])

    def is_record(self, item: Item, path: str) -> bool:
        """Whether doing the item's work must write it, so that no rail can hold it."""
        return False

    def baseline(self, item: Item) -> str | None:
        """The commit that the item was planned on."""
        return None

    def drift(self, item: Item, trunk: str) -> list[str]:
        """What the trunk has changed in the item's scope since it was planned."""
        since = self.baseline(item)
        changed = Committed(self.snapshot.repo, trunk).changed_since(since) if since else ()
        return sorted(path for path in changed if holds(item.scope, path) and not self.owns(path))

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
        return ()

    def change_problems(self, base: "Store", paths: Collection[str]) -> Iterable[Finding]:
        return ()

    def active_problems(self, item: Item, trunk: str) -> Iterable[Finding]:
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
