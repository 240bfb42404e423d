"""What every verb that changes a node shares: the lock, the node as the disk has it, and a check before writing."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from add_git import disk
from add_git.bundle.authority import PROCESS
from add_git.bundle.node import Node
from add_git.errors import Refusal
from add_git.findings.finding import ERROR, Finding
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.judge import profiles, ranges
from add_git.judge.project import Project
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification, without_earlier
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.work import resolver
from add_git.work.floor import floor
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView


@contextmanager
def locked(repo: Repository) -> Iterator[None]:
    """One lock for all worktrees, so that no two of them give out one number."""
    with disk.lock(os.path.join(repo.common_dir, "add-git.lock")):
        yield


@contextmanager
def open_editor(repo: Repository, name: str, types: Sequence[str]) -> Iterator["NodeEditor"]:
    with locked(repo):
        found = resolver.find_node(discovery.required(_listed_whole(WorkingTree(repo))), name, types)
        yield NodeEditor(found.bundle, found.node)


class NodeEditor:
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


def _listed_whole(snapshot: Snapshot) -> Snapshot:
    """Judging the change lists every file, so listing some folders before that would be wasted."""
    snapshot.prepare([""])
    return snapshot


def _with_place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}: {finding.message}"
