"""What the verbs that change a node share: the lock, a check before writing, unused numbers, and their result."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Refusal
from add_git.base.finding import ERROR, Finding
from add_git.base.text import decode
from add_git.bundle import layout, lessons, scope
from add_git.bundle.lifecycle import PROCESS
from add_git.bundle.node import Node
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.stores.project import Project
from add_git.verify import profiles, ranges
from add_git.verify.severity import Verdict, apply_severities
from add_git.verify.verification import Verification, without_earlier
from add_git.work import discovery, remedies, resolver
from add_git.work.bundle import Bundle
from add_git.work.floor import floor
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView

HIDDEN_EDITS = "git was told to overlook edits in the scope, so a commit would not hold what the tests saw"


class Done(NamedTuple):
    """What a verb that writes has to say."""

    lines: list[str]
    next: str = ""
    """What to do next."""
    facts: Mapping[str, Any] = {}
    """The same for a program: keys of the JSON document."""


def node_facts(bundle: Bundle, node: Node) -> dict[str, Any]:
    """The slug is under the node's type, such as `task` or `milestone`."""
    return {node.type.lower(): node.slug, "path": bundle.full(node.path), "status": node.status}


def stamp_facts(bundle: Bundle, node: Node) -> dict[str, Any]:
    """Of a node that has just been stamped."""
    return {**node_facts(bundle, node), "stamp": dict(node.stamps[-1].values)}


@contextmanager
def locked(repo: Repository) -> Iterator[None]:
    """One lock for all worktrees, so that no two of them give out one number."""
    with disk.lock_folder(repo.common_dir):
        yield


class NodeEditor:
    """A node as the disk has it, and the checks before it is written."""

    def __init__(self, bundle: Bundle, found: Node, *, is_new: bool = False) -> None:
        self.bundle = bundle
        self.repo = bundle.repo
        self.path = bundle.full(bundle.followed(found.path))
        self._on_disk = None
        if not is_new:
            # The object store may have other line ends than the disk.
            self._on_disk = disk.read(self.repo.path(self.path))
        self.node = bundle.parse(found.path, self._on_disk or found.source)
        self.warnings: list[str] = []
        """The objections that did not stop the verb, because the team's settings excuse them."""
        require_none(broken_nodes(bundle, [self.node]))

    @cached_property
    def view(self) -> BundleView:
        return ranges.view_for_commit(self.bundle, Project(self.repo).trunk)

    @cached_property
    def floor(self) -> str:
        return floor(self.view, self.node)

    @cached_property
    def enforced_floor(self) -> str:
        """The floor, unless the team's settings excuse a stamp below it."""
        if self.floor == PROCESS:
            return PROCESS
        below_floor = self.view.finding("gate_below_floor", self.node.path, 1, "", "")
        if self.with_severities([below_floor]).of(ERROR):
            return self.floor
        return PROCESS

    def with_severities(self, objections: Iterable[Finding]) -> Verdict:
        """An objection stops a verb unless `severity` lowers its code or a waiver names it."""
        verification = self._verification(self.bundle.snapshot)
        return Verdict(apply_severities(objections, verification.settings, verification.proposed, default=ERROR))

    def refuse_unless_excused(self, verb: str, objections: Iterable[Finding]) -> None:
        """For objections that are findings of `verify`."""
        found = list(objections)
        if not found:
            return
        verdict = self.with_severities(found)
        self.refuse_if_any(verb, verdict.of(ERROR))
        self.warnings += [finding.message for finding in verdict.shown()]

    def warning_lines(self) -> list[str]:
        return [f"warning: {warning}" for warning in dict.fromkeys(self.warnings)]

    def refusal(self, verb: str, why: str, fix: str, *details: str) -> Refusal:
        return Refusal(f"cannot {verb} {self.node.slug}: {why}", fix, *details)

    def refuse_if_any(self, verb: str, objections: Iterable[Finding]) -> None:
        found = list(objections)
        if not found:
            return
        details = list(found[0].details or [_with_place(found[0])])
        for objection in found[1:]:
            details += [_with_place(objection), *objection.details]
        refusal = self.refusal(verb, found[0].message, found[0].fix, *details)
        refusal.code = found[0].code
        raise refusal

    def save(self, verb: str, node: Node, *, must_be_clean: bool = False) -> list[Finding]:
        """Write the node, unless `verify` would then find a new error or, with `must_be_clean`, any in this node.

        With `must_be_clean`, it returns what `verify` will say of the node.
        """
        after = self._verdict(_listed_whole(WorkingTree(self.repo, {self.path: node.source})))
        in_node = []
        if must_be_clean:
            in_node = [finding for finding in after.shown() if finding.path == self.path]
        errors = Verdict(after.of(ERROR))
        new_errors = without_earlier(errors, lambda: self._verdict(self.bundle.snapshot)).findings
        blocking = [*new_errors, *Verdict(in_node).of(ERROR)]
        if blocking:
            places = dict.fromkeys(_with_place(finding) for finding in blocking)
            raise self.refusal(verb, f"verify would report {blocking[0].code}", blocking[0].fix, *places)
        self.write(node)
        return in_node

    def _verdict(self, snapshot: Snapshot) -> Verdict:
        return self._verification(snapshot).verdict(profiles.BEFORE_WRITING)

    def _verification(self, snapshot: Snapshot) -> Verification:
        assert self.view.change
        return Verification(Project.of(snapshot), self.view.change.commit_range)

    def write(self, node: Node) -> None:
        disk.sweep(self.repo.path(self.path))
        disk.replace(self.repo.path(self.path), self._on_disk, node.source)
        self._on_disk = node.source


@contextmanager
def open_editor(repo: Repository, name: str, types: Sequence[str]) -> Iterator[NodeEditor]:
    with locked(repo):
        found = resolver.find_node(discovery.required(_listed_whole(WorkingTree(repo))), name, types)
        yield NodeEditor(found.bundle, found.node)


def _with_place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}: {finding.message}"


def _listed_whole(snapshot: Snapshot) -> Snapshot:
    """Judging the change lists every file, so listing some folders before that would be wasted."""
    snapshot.prepare([""])
    return snapshot


def hidden_edits(bundle: Bundle, task: Node) -> list[str]:
    """Edits in the scope that the tests see and a commit would leave out, because of a flag in the index."""
    if not isinstance(bundle.snapshot, WorkingTree):
        return []
    entries = bundle.scope(task.texts("scope"))
    edits = bundle.snapshot.hidden_edits([entry.folder for entry in entries])
    return [path for path in edits if scope.holds(entries, path)]


def hidden_edits_cure(bundle: Bundle, paths: Sequence[str]) -> str:
    """The commands that clear both flags. Git takes only one in a call."""
    update = ["git", "-C", bundle.repo.root, "update-index"]
    commands = [shell.join([*update, flag, "--", *paths]) for flag in ("--no-assume-unchanged", "--no-skip-worktree")]
    return remedies.steps(*commands)


# Numbers for receipts and lessons that no worktree or branch of this clone has used.


def next_receipt(bundle: Bundle, task: Node) -> str:
    """The path of the task's next receipt."""
    folder = layout.runs_folder(task.path)
    names = []
    for place in _places_in_worktrees(bundle, folder):
        names += disk.names(place)
    for tree in _objects_on_branches(bundle, folder):
        names += Tree(bundle.repo, tree).files("")
    for stamp in task.stamps:
        if stamp.act == "run":
            names.append(stamp.text("receipt").rpartition("/")[2])
    return layout.next_record(folder, [f"{folder}/{name}" for name in names])


def next_lesson(bundle: Bundle, spec: Node, letter: str) -> int:
    texts = [spec.source]
    for place in _places_in_worktrees(bundle, spec.path):
        texts.append(disk.read(place) or "")
    for data in bundle.repo.objects.read(_objects_on_branches(bundle, spec.path)):
        texts.append(decode(data))
    number = max(lessons.highest(Node(spec.path, text)) for text in texts) + 1
    # A decision, or a lesson that was moved or mistyped, has an id too.
    mentioned = set(re.findall(rf"\b{letter}\d+\b", "\n".join(texts).upper()))
    while f"{letter}{number}" in mentioned:
        number += 1
    return number


def _places_in_worktrees(bundle: Bundle, path: str) -> list[str]:
    return [os.path.join(worktree.path, bundle.full(path)) for worktree in worktrees.listed(bundle.repo)]


def _objects_on_branches(bundle: Bundle, path: str) -> list[str]:
    """The ids of the blobs or trees that the branches have at a path."""
    commits = {ref.commit for ref in bundle.repo.refs("refs/heads", "refs/remotes").values()}
    ids = {bundle.repo.objects.find(commit, bundle.full(path)) for commit in commits}
    return sorted(object_id for object_id in ids if object_id)
