"""Finding the commit that recorded a stamp, through merges, renames and renumbered receipts."""

from collections import defaultdict
from collections.abc import Iterator

from add_git.bundle import layout, pins
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.git import history
from add_git.git.history import Commit
from add_git.load.bundle import Bundle
from add_git.load.versions import Version, align, continues

_FEW = 3


class Lineage:
    """Reads the bundle's history once, and only as far back as the questions reach."""

    def __init__(self, tip: Bundle, *, few: bool = False) -> None:
        self._own_logs = _FEW if few else 0
        self._tip = tip
        self._unread: dict[str, Iterator[Commit]] = {}
        self._makers: dict[tuple[str, str | None], list[Commit]] = defaultdict(list)
        self._origins: dict[tuple[str, int], Version] = {}
        self.cut_short = False
        """An answer is the edge of a shallow clone, so the true one may be older."""

    def origin(self, task: Node, stamp: Stamp) -> Version:
        """The task as it stood when the stamp was first there. That is the tip if it is not committed yet."""
        key = task.path, stamp.position
        if key not in self._origins:
            self._origins[key] = self._trace(Version(self._tip, task), stamp.position)
        return self._origins[key]

    def frozen(self, task: Node, seal: Stamp, key: str) -> list[str]:
        """One of the keys that a freeze pins; for other tools' freezes, as it stood in the commit that recorded it."""
        return pins.unpacked(seal.text(key)) if pins.SCOPE in seal.values else self.origin(task, seal).node.texts(key)

    def _trace(self, version: Version, position: int) -> Version:
        if not self._tip.snapshot.commit:
            inherited = self._inherit(version, position, self._tip.snapshot.tips, None)
            if not inherited:
                return version
            version, position = inherited
        visited: set[str] = set()
        while commit := self._maker(version, visited):
            visited.add(commit.id)
            version = Version(self._tip.at(commit.id), version.node)
            self.cut_short |= commit.id in self._tip.repo.shallow
            inherited = self._inherit(version, position, commit.parents, commit)
            if not inherited:
                break
            version, position = inherited
        return version

    def _maker(self, version: Version, visited: set[str]) -> Commit | None:
        """The newest commit that gave the node this content."""
        path = self._tip.full(version.node.path)
        makers = self._makers[path, version.bundle.snapshot.blob(path)]
        while not (maker := next((commit for commit in makers if commit.id not in visited), None)):
            commit = next(self._log(path), None)
            if commit is None:
                break
            for edited, edit in commit.edits.items():
                self._makers[edited, edit.after].append(commit)
        return maker

    def _log(self, path: str) -> Iterator[Commit]:
        """A hook asks about a few nodes, whose own histories are short. For more, one log of the bundle serves all."""
        tip = self._tip
        followed = path if path in self._unread or len(self._unread) < self._own_logs else tip.root
        if followed not in self._unread:
            self._unread[followed] = (
                history.log(tip.repo, tip.snapshot.tips, followed) if tip.snapshot.tips else iter(())
            )
        return self._unread[followed]

    def _inherit(
        self, child: Version, position: int, parents: list[str], commit: Commit | None
    ) -> tuple[Version, int] | None:
        for parent in parents:
            if earlier := self._predecessor(child, self._tip.at(parent), commit):
                for before, after in align(earlier, child).items():
                    if after == position:
                        return earlier, before
        return None

    def _predecessor(self, child: Version, parent: Bundle, commit: Commit | None) -> Version | None:
        if node := parent.node(child.node.path):
            return Version(parent, node)
        # A log of one node does not show the other end of a rename.
        if commit and len(commit.parents) == 1 and len(commit.edits) > 1:
            edited = set(commit.edits)
        else:
            edited = child.bundle.snapshot.changed_since(parent.snapshot.commit)
        gone = (path for path in parent.own(edited) if not layout.record_owner(path) and not child.bundle.has(path))
        candidates = (Version(parent, node) for path in gone if (node := parent.node(path)))
        return next((candidate for candidate in candidates if continues(candidate, child)), None)
