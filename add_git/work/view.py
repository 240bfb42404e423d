"""One version of a bundle, with all that is needed to say where its tasks stand."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.bundle import commit_sealed, layout, pins
from add_git.bundle.node import Node, Stamp
from add_git.bundle.receipts import cited
from add_git.git import history
from add_git.git.history import Commit
from add_git.git.repository import Repository
from add_git.work import config
from add_git.work.bundle import Bundle
from add_git.work.change import Change, Version, align, continues, stamp_key

# With `few`, this many nodes get a log of their own before the whole bundle's log is read.
_FEW = 3

_SEAL_SUBJECT = r"^(freeze|refreeze|verify)\(([^)]+)\)"


class SealCommit(NamedTuple):
    commit: str
    is_seal: bool


class Lineage:
    """Finds the commit that recorded a stamp, through merges, renames and renumbered receipts.

    It reads the bundle's history once, and only as far back as the questions reach.
    """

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


class BundleView:
    def __init__(
        self,
        bundle: Bundle,
        change: Change | None = None,
        *,
        focus: Iterable[str] | None = None,
        target: Bundle | None = None,
        is_focus_complete: bool = False,
    ) -> None:
        """With `focus`, only the nodes that those paths bear on are read."""
        self.bundle = bundle
        self.change = change
        """The change that led to this version, if one is being judged."""
        self.focus = _widened(bundle, focus)
        self.is_focus_complete = is_focus_complete
        """Whether the focus names every node to judge. Each is then judged in full, and no dependent is added."""
        self.target = target or bundle
        """The version whose ignore rules and sensitive paths hold."""
        if change:
            self.target = change.target

    @classmethod
    def towards(cls, bundle: Bundle, trunk: str | None) -> "BundleView":
        """With no change to judge, but with the settings of the trunk's commit, where there is one."""
        if not trunk:
            return cls(bundle)
        return cls(bundle, target=bundle.at(trunk))

    def looks_at(self, path: str) -> bool:
        return self.focus is None or path in self.focus

    @property
    def focus_base(self) -> Bundle | None:
        """The base of a change that is read with a focus. A ref that reads the same there need not be followed."""
        if self.change and self.focus is not None:
            return self.change.base
        return None

    @cached_property
    def nodes(self) -> list[Node]:
        if self.focus is not None:
            return self.bundle.nodes(self.focus)
        records = [path for path in self.bundle.files if layout.record_owner(path)]
        return [*self.bundle.main_nodes, *self.bundle.nodes(records)]

    @cached_property
    def tasks(self) -> list[Node]:
        return [node for node in self.nodes if node.type == "Task"]

    @cached_property
    def stamped_nodes(self) -> list[Node]:
        return [node for node in self.nodes if "verified" in node.values]

    @cached_property
    def signers(self) -> tuple[config.ListedSigner, ...]:
        """Those of the target, so that no change lists its own."""
        if self.change and not self.change.commit_range.has_judging_base:
            return ()
        return config.read(self.target.snapshot).signers

    @cached_property
    def is_policy_required(self) -> bool:
        """The target decides, so that no change lifts its own policy."""
        return config.read(self.target.snapshot).is_required

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.bundle, few=self.focus is not None)

    @cached_property
    def _seal_commits(self) -> dict[str, list[SealCommit]]:
        return seal_commits(self.bundle.repo, self.bundle.snapshot.tips)

    def freeze_commits(self, task: Node) -> list[str]:
        """The `freeze(<slug>)` and `refreeze(<slug>)` commits of a task, newest first."""
        return [each.commit for each in self._seal_commits.get(task.slug, []) if each.is_seal]

    def verify_commits(self, task: Node) -> list[str]:
        """The `verify(<slug>)` commits of a task, newest first."""
        return [each.commit for each in self._seal_commits.get(task.slug, []) if not each.is_seal]

    def is_verified_since_seal(self, task: Node) -> bool:
        commits = self._seal_commits.get(task.slug, [])
        return bool(commits) and not commits[0].is_seal

    def is_commit_sealed(self, task: Node) -> bool:
        if task.stamps:
            return False
        return commit_sealed.has_shape(task) or bool(self._seal_commits.get(task.slug))

    def version_at(self, commit: str, task: Node) -> Version | None:
        """The task as a commit has it."""
        bundle = self.bundle.at(commit)
        node = bundle.node(task.path)
        if node is None:
            return None
        return Version(bundle, node)

    def verified_version(self, task: Node) -> Version | None:
        """A commit-sealed task as its newest verify commit has it, if that commit closed it."""
        commits = self.verify_commits(task)
        if not commits:
            return None
        # The commit that is being made may be the verify commit of a new seal.
        if not self.bundle.snapshot.commit and not self.is_verified_since_seal(task):
            return None
        version = self.version_at(commits[0], task)
        if version and version.node.status == "done":
            return version
        return None

    @cached_property
    def untracked_receipts(self) -> set[str]:
        """The cited receipts that are absent because the team keeps them out of git."""
        absent = set()
        for node in self.stamped_nodes:
            for stamp in node.stamps:
                path = cited(node, stamp)
                if path and not self.bundle.has(path) and layout.record_owner(path):
                    absent.add(self.bundle.full(path))
        if not absent:
            return set()
        return set(self.bundle.own(self.target.snapshot.ignored(absent)))

    def finding(
        self,
        code: str,
        path: str,
        line: int,
        message: str,
        fix: str,
        *details: str,
        subject: str = "",
        lenient: bool = False,
    ) -> Finding:
        """A finding in a file of the bundle. `path` is relative to the bundle."""
        return Finding(code, self.bundle.full(path), line, message, fix, subject, details, lenient)


def _widened(bundle: Bundle, paths: Iterable[str] | None) -> set[str] | None:
    """The paths, and the tasks whose receipts are among them. None stands for every node."""
    if paths is None:
        return None
    focus = set(paths)
    for path in list(focus):
        owner = layout.record_owner(path)
        if owner:
            focus.add(owner)
    # A new symbolic link can lead any node's ref out of the bundle.
    if any(bundle.link_at(path) is not None for path in focus):
        return None
    return focus


def seal_commits(repo: Repository, revisions: list[str]) -> dict[str, list[SealCommit]]:
    """The commits whose subjects seal and verify a task, as ADD 4.x does it. By slug, newest first."""
    found: dict[str, list[SealCommit]] = defaultdict(list)
    only_excludes = all(revision.startswith("^") for revision in revisions)
    if only_excludes:
        return found
    for commit in history.with_subject(repo, revisions, _SEAL_SUBJECT):
        subject = re.match(_SEAL_SUBJECT, commit.subject)
        if subject:
            verb, slug = subject.groups()
            found[slug].append(SealCommit(commit.id, is_seal=verb != "verify"))
    return found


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
