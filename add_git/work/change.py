"""What a range of commits did to a bundle, and how a node is recognised in another version."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from add_git.bundle import layout, lifecycle
from add_git.bundle.node import Node, Stamp, per_node
from add_git.bundle.receipts import cited, receipt_of
from add_git.bundle.values import literal
from add_git.git import history
from add_git.git.history import Commit
from add_git.work.bundle import Bundle


class Version(NamedTuple):
    """A node in the bundle that holds it."""

    bundle: Bundle
    node: Node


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
        return _renamed_to(old, self.tip, self._added.get(stamp_key(old.node.stamps[0]), []))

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


# Recognising a node, a stamp and a receipt in another version


def continues(old: Version, new: Version) -> bool:
    """Whether the old node's stamps all reappear in the new one, which is what makes a rename."""
    if old.node.type != new.node.type or not old.node.stamps:
        return False
    return len(align(old, new)) == len(old.node.stamps)


def _renamed_to(old: Version, bundle: Bundle, added: Iterable[Node]) -> Node | None:
    successors = [node for node in added if continues(old, Version(bundle, node))]
    if len(successors) > 1:
        # Tasks that were stamped on one day can have the same stamps, so the title decides.
        successors = [node for node in successors if node.text("title") == old.node.text("title")]
    if len(successors) == 1:
        return successors[0]
    return None


def align(old: Version, new: Version) -> dict[int, int]:
    """The position in the new version of each old stamp that is still there, in its order."""
    if old.node is new.node:
        return {stamp.position: stamp.position for stamp in new.node.stamps}
    kept: dict[int, int] = {}
    start = 0
    for before in old.node.stamps:
        renumbered = _renumbered_run(old, before, new, kept.values())
        if renumbered:
            kept[before.position] = renumbered.position
            continue
        after = _same_stamp(old, before, new, start)
        if after:
            kept[before.position] = after.position
            start = after.position + 1
    return kept


@per_node
def record_content(node: Node) -> str:
    """What a receipt says, apart from the name of its task and the way that the file was saved."""
    values = {**node.values, "task": "", "receipt": receipt_of(node).values}
    body = [line.rstrip() for line in node.lines[node.body_start :] if line.strip()]
    return json.dumps([literal(values), body], sort_keys=True)


def stamp_key(stamp: Stamp) -> str:
    """Stamps that read alike have one key, by which a renamed node is looked up."""
    return json.dumps({**stamp.values, "receipt": ""}, sort_keys=True)


def reads_alike(one: Stamp, other: Stamp) -> bool:
    """Whether two stamps differ at most in the receipt that they cite."""
    if one.values.keys() != other.values.keys():
        return False
    return {**one.values, "receipt": ""} == {**other.values, "receipt": ""}


def _same_stamp(old: Version, before: Stamp, new: Version, start: int) -> Stamp | None:
    """The old stamp in the new version, at `start` or later.

    An exact copy wins, unless its receipt took another number: then the copy is the stamp of the other side's run.
    """
    stamps = new.node.stamps
    positions = range(start, len(stamps))
    copy = next((stamps[position] for position in positions if stamps[position].values == before.values), None)
    if copy and (_cites_same_file(old, before, new) or _cites_alike(old, before, new, copy)):
        return copy
    return _first_alike(old, before, new, stamps[start:]) or copy


def _renumbered_run(old: Version, before: Stamp, new: Version, taken: Iterable[int]) -> Stamp | None:
    """The stamp of a run that gave its number to another, wherever it now stands.

    Two branches can give two runs opposite numbers and places, and no merge of them can keep both orders.
    """
    if before.act != "run" or _cites_same_file(old, before, new):
        return None
    if not new.bundle.has(cited(old.node, before) or "") or not old.bundle.receipt(old.node, before):
        return None
    positions = set(taken)
    free = [stamp for stamp in new.node.stamps if stamp.position not in positions]
    return _first_alike(old, before, new, [stamp for stamp in free if stamp.values != before.values])


def _first_alike(old: Version, before: Stamp, new: Version, stamps: Iterable[Stamp]) -> Stamp | None:
    for stamp in stamps:
        if reads_alike(before, stamp) and _cites_alike(old, before, new, stamp):
            return stamp
    return None


def _cites_alike(old: Version, before: Stamp, new: Version, after: Stamp) -> bool:
    """Whether a stamp's receipt only moved, with its task or to a free number."""
    old_receipt = old.bundle.receipt(old.node, before)
    new_receipt = new.bundle.receipt(new.node, after)
    if old_receipt is None:
        return True
    if new_receipt:
        return record_content(old_receipt.node) == record_content(new_receipt.node)
    old_path = cited(old.node, before) or ""
    new_name = after.text("receipt").rpartition("/")[2]
    return old_path.endswith(f"/{new_name}")


def _cites_same_file(old: Version, before: Stamp, new: Version) -> bool:
    path = cited(old.node, before)
    return not path or old.bundle.entry(path) == new.bundle.entry(path)
