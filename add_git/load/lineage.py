"""Finding the commit that recorded a stamp, through merges, renames and renumbered receipts."""

from collections import defaultdict
from collections.abc import Iterator

from add_git.bundle import layout, pins
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.git import history
from add_git.git.history import Commit
from add_git.load.bundle import Bundle
from add_git.load.versions import Version, align, continues, stamp_key

# With `few`, this many nodes get a log of their own before the whole bundle's log is read.
_FEW = 3


class Lineage:
    """Reads the bundle's history once, and only as far back as the questions reach."""

    def __init__(self, tip: Bundle, *, few: bool = False) -> None:
        self._max_node_logs = _FEW if few else 0
        self._tip = tip
        self._logs: dict[str, Iterator[Commit]] = {}
        self._writers: dict[tuple[str, str | None], list[Commit]] = defaultdict(list)
        """The commits read so far that gave a path a blob, newest first."""
        self._origins: dict[tuple[str, int], Version] = {}
        self._removed: dict[tuple[Bundle, Bundle], dict[str, list[Node]]] = {}
        self.cut_short = False
        """Whether an answer was the edge of a shallow clone, so the true one may be older."""

    def origin(self, task: Node, stamp: Stamp) -> Version:
        """The task as it stood when the stamp was first there. That is the tip if it is not committed yet."""
        key = task.path, stamp.position
        if key not in self._origins:
            self._origins[key] = self._trace(Version(self._tip, task), stamp.position)
        return self._origins[key]

    def frozen(self, task: Node, seal: Stamp, key: str) -> list[str]:
        """One of the keys that a freeze pins; for other tools' freezes, as it stood in the commit that recorded it."""
        if pins.are_in(seal.values):
            return pins.unpacked(seal.text(key))
        return self.origin(task, seal).node.texts(key)

    def _trace(self, version: Version, position: int) -> Version:
        """Follow a stamp back from parent to parent, until no parent has it."""
        if not self._tip.snapshot.commit:
            inherited = self._in_parents(version, position, self._tip.snapshot.tips, None)
            if not inherited:
                return version
            version, position = inherited
        visited: set[str] = set()
        while commit := self._writer(version, visited):
            visited.add(commit.id)
            version = Version(self._tip.at(commit.id), version.node)
            if commit.id in self._tip.repo.shallow:
                self.cut_short = True
            inherited = self._in_parents(version, position, commit.parents, commit)
            if not inherited:
                break
            version, position = inherited
        return version

    def _writer(self, version: Version, visited: set[str]) -> Commit | None:
        """The newest commit, not yet visited, that gave the node this content."""
        path = self._tip.full(version.node.path)
        blob = version.bundle.snapshot.blob(path)
        while True:
            for commit in self._writers[path, blob]:
                if commit.id not in visited:
                    return commit
            older = next(self._log(path), None)
            if older is None:
                return None
            for edited, edit in older.edits.items():
                self._writers[edited, edit.after].append(older)

    def _log(self, path: str) -> Iterator[Commit]:
        """A hook asks about a few nodes, whose own histories are short. For more, one log of the bundle serves all."""
        tips = self._tip.snapshot.tips
        if not tips:
            return iter(())
        if path not in self._logs and len(self._logs) >= self._max_node_logs:
            path = self._tip.root
        if path not in self._logs:
            self._logs[path] = history.log(self._tip.repo, tips, path)
        return self._logs[path]

    def _in_parents(
        self, child: Version, position: int, parents: list[str], commit: Commit | None
    ) -> tuple[Version, int] | None:
        """The node in the first parent that has the stamp, and the stamp's position there."""
        for parent in parents:
            earlier = self._predecessor(child, self._tip.at(parent), commit)
            if not earlier:
                continue
            for before, after in align(earlier, child).items():
                if after == position:
                    return earlier, before
        return None

    def _predecessor(self, child: Version, parent: Bundle, commit: Commit | None) -> Version | None:
        """The node in a parent commit, at the same path or at the one that it was renamed from."""
        node = parent.node(child.node.path)
        if node:
            return Version(parent, node)
        step = parent, child.bundle
        if step not in self._removed:
            self._removed[step] = _removed_nodes(child, parent, commit)
        for key in dict.fromkeys(map(stamp_key, child.node.stamps)):
            for node in self._removed[step].get(key, []):
                if continues(Version(parent, node), child):
                    return Version(parent, node)
        return None


def _removed_nodes(child: Version, parent: Bundle, commit: Commit | None) -> dict[str, list[Node]]:
    """The stamped nodes that only the parent has, under the key of the first stamp of each."""
    removed: dict[str, list[Node]] = {}
    for path in parent.own(_edited(child, parent, commit)):
        if layout.record_owner(path) or child.bundle.has(path):
            continue
        node = parent.node(path)
        if node and node.stamps:
            removed.setdefault(stamp_key(node.stamps[0]), []).append(node)
    return removed


def _edited(child: Version, parent: Bundle, commit: Commit | None) -> set[str]:
    # A log of one node does not show the other end of a rename, so a commit with one edit is compared again.
    if commit and len(commit.parents) == 1 and len(commit.edits) > 1:
        return set(commit.edits)
    return child.bundle.snapshot.changed_since(parent.snapshot.commit)
