"""What a range of commits did to a bundle."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from add_git.bundle import layout, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.git import history
from add_git.git.history import Commit
from add_git.load.bundle import Bundle
from add_git.load.versions import Version, align, record_content, renamed_to, stamp_key


class Range(NamedTuple):
    """From a base up to the snapshot that is judged."""

    label: str
    base: str | None
    """None if all history is in the range."""
    target: str | None
    """The commit that the change is meant for. Its settings judge the change."""
    published: str | None = None
    """The trunk's remote branch."""
    audit: bool = False
    local_trunk: str | None = None
    """A lane may have merged this, where it is ahead of the base. None on the trunk itself."""
    of_trunk: bool = False
    """Whether these are the trunk's own commits, and no change that asks to be merged."""
    target_ref: str = ""
    """What a branch would merge to catch up with the target, such as `origin/main`."""

    @property
    def has_judging_base(self) -> bool:
        """Whether the settings that judge the range are older than all that it brings."""
        return self.target is not None and not self.audit


class Change:
    def __init__(self, tip: Bundle, commit_range: Range, paths: set[str]) -> None:
        self.tip = tip
        self.commit_range = commit_range
        self.paths = paths
        """The full paths that differ from the base's, in the bundle or not."""
        self.base = tip.at(commit_range.base) if commit_range.base else None
        self.target = tip.at(commit_range.target) if commit_range.target else tip
        self.active_task: Node | None = None
        """The task that the branch or the caller names, if it is in this bundle."""
        self._kept_positions: dict[Node, set[int]] = {}

    @property
    def revisions(self) -> list[str]:
        """The range, as git names it."""
        excluded = {self.commit_range.base, self.commit_range.target}
        return [*self.tip.snapshot.tips, *(f"^{commit}" for commit in excluded if commit)]

    @cached_property
    def commits(self) -> list[Commit]:
        """Those that touch the bundle, newest first."""
        if not self.tip.snapshot.tips:
            return []
        return list(history.log(self.tip.repo, self.revisions, self.tip.root))

    @cached_property
    def touched(self) -> list[str]:
        return self.tip.own(self.paths)

    @cached_property
    def nodes(self) -> list[Node]:
        """Those that the change adds or edits."""
        if not self.touched:
            return []
        return self.tip.nodes(self.touched)

    @cached_property
    def tasks(self) -> list[Node]:
        return [node for node in self.nodes if node.type == "Task"]

    @cached_property
    def _replaced(self) -> list[Version]:
        """The base's versions of the nodes that the change edits or deletes."""
        if not self.base or not self.touched:
            return []
        return [Version(self.base, node) for node in self.base.nodes(self.touched)]

    def earlier(self) -> Iterator[Version]:
        """The versions that the change must honour: the base's or, in an audit, each one that the trunk has had."""
        yield from self._replaced
        if self.commit_range.audit and self.tip.snapshot.tips:
            trunk_commits = history.log(self.tip.repo, self.revisions[:1], self.tip.root, first_parent=True)
            yield from self._versions(trunk_commits, lambda _: True)

    def on_the_way(self, path: str | None = None) -> Iterator[Version]:
        """Every version that a commit of the range wrote, of one node or of all but the receipts. Newest first."""
        if path:
            return self._versions(self.commits, lambda edited: edited == path)
        return self._versions(self.commits, lambda edited: not layout.record_owner(edited))

    def _versions(self, commits: Iterable[Commit], is_wanted: Callable[[str], bool]) -> Iterator[Version]:
        for commit in commits:
            for path in filter(is_wanted, self.tip.own(commit.edits)):
                blob = commit.edits[self.tip.full(path)].after
                if blob and self.tip.is_node(path):
                    yield Version(self.tip.at(commit.id), self.tip.stored(path, blob))

    def successor(self, old: Version) -> Node | None:
        """What an earlier node is now: the one at its path, or the new one in which its stamps reappear."""
        now = self.tip.node(old.node.path)
        if now or not old.node.stamps:
            return now
        return renamed_to(old, self.tip, self._added.get(stamp_key(old.node.stamps[0]), []))

    @cached_property
    def _added(self) -> dict[str, list[Node]]:
        """The new nodes, under the key of each of their stamps."""
        before = {old.node.path for old in self._replaced}
        added: dict[str, list[Node]] = {}
        for node in self.nodes:
            if node.path not in before:
                for key in set(map(stamp_key, node.stamps)):
                    added.setdefault(key, []).append(node)
        return added

    @cached_property
    def record_contents(self) -> set[str]:
        """What the receipts that the change adds or edits say."""
        return {record_content(node) for node in self.nodes if layout.record_owner(node.path)}

    @cached_property
    def _predecessors(self) -> dict[str, Version]:
        """The base's versions, by the paths that they have now."""
        found = {}
        for old in self._replaced:
            successor = self.successor(old)
            if successor:
                found[successor.path] = old
        return found

    def before(self, node: Node) -> Version | None:
        """What a node was in the base."""
        if not self.base:
            return None
        if self.tip.full(node.path) not in self.paths:
            return Version(self.base, node)
        return self._predecessors.get(node.path)

    def is_new(self, node: Node, stamp: Stamp) -> bool:
        old = self.before(node)
        if not old:
            return True
        # This is asked of each of a node's stamps, and aligning goes through them all.
        if node not in self._kept_positions:
            self._kept_positions[node] = set(align(old, Version(self.tip, node)).values())
        return stamp.position not in self._kept_positions[node]

    def closes(self, task: Node) -> bool:
        """Whether the task is done by a gate that is new or, if it has no stamps, was not done in the base."""
        if task.status != "done":
            return False
        gate = lifecycle.closing_stamp(task)
        if gate:
            return self.is_new(task, gate)
        return not self.was_done(task)

    def was_done(self, task: Node) -> bool:
        before = self.before(task)
        return before is not None and before.node.status == "done"

    def is_published(self, commit: str | None) -> bool:
        published = self.commit_range.published
        if not commit or not published:
            return False
        return self.tip.repo.holds(published, commit)
