"""What every verb that amends a node shares: the lock, the node as the disk has it, and the judge's last word."""

import datetime
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from add_git import disk
from add_git.bundle import authority, pins
from add_git.bundle.node import Node
from add_git.checks.floors import floor
from add_git.errors import Refusal
from add_git.findings.finding import ERROR
from add_git.frontmatter.values import Values
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.judge import profiles, ranges, trunk
from add_git.judge.verification import Verification
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.load.change import Change, Range
from add_git.report.findings_text import capped
from add_git.work.readiness import Obstacle
from add_git.work.resolver import find, need_readable
from add_git.work.view import BundleView


class Done(NamedTuple):
    lines: list[str]
    next: str = ""


class Unsigned(Refusal):
    """A stamp lacks the name or the authority that it needs."""


class Signer(NamedTuple):
    by: str | None = None
    authority: str | None = None


def today() -> str:
    return datetime.date.today().isoformat()


@contextmanager
def locked(repo: Repository) -> Iterator[None]:
    """One lock for all worktrees, so that no two of them give out one number."""
    with disk.lock(os.path.join(repo.common_dir, "add-git.lock")):
        yield


@contextmanager
def open_editor(repo: Repository, name: str, *types: str) -> Iterator["NodeEditor"]:
    with locked(repo):
        yield NodeEditor(*find(discovery.required(WorkingTree(repo)), name, types or ("Task",)))


class NodeEditor:
    def __init__(self, bundle: Bundle, found: Node) -> None:
        self.bundle = bundle
        self.repo = bundle.repo
        self.path = bundle.full(bundle.followed(found.path))
        # The object store may have other line ends than the disk.
        self.node = Node(found.path, disk.read(self.repo.path(self.path)) or found.source)
        need_readable(bundle, [self.node])

    @cached_property
    def commit_range(self) -> Range:
        return ranges.for_commit(self.bundle.snapshot, trunk.find(self.repo))

    @cached_property
    def change(self) -> Change:
        return Change(self.bundle, self.commit_range, self.bundle.snapshot.changed_since(self.commit_range.base))

    @cached_property
    def view(self) -> BundleView:
        return BundleView(self.bundle, None, self.change.target)

    @cached_property
    def floor(self) -> str:
        return floor(self.view, self.node, self.change)

    def refusal(self, verb: str, why: str, fix: str, *details: str) -> Refusal:
        return Refusal(f"cannot {verb} {self.node.slug}: {why}", fix, *details)

    def clear_of(self, verb: str, obstacles: Iterable[Obstacle]) -> None:
        if found := list(obstacles):
            places = [line for each in found for line in (f"{self.path}:{each.line}: {each.message}", *each.details)]
            raise self.refusal(verb, found[0].message, found[0].fix, *capped(places))

    def signed(self, act: str, signer: Signer, least: str = authority.PROCESS, **more: str) -> Values:
        """A stamp. Only at the process floor may git's user name stand in for `--by`."""
        claim = signer.authority or authority.PROCESS
        if authority.rank(claim) < authority.rank(least):
            why = f"its floor is {least}, " + (f"above {claim}" if signer.authority else "which is never assumed")
            raise Unsigned(
                f"cannot {act} {self.node.slug}: {why}",
                f"have someone with that authority add --by <name> --authority {least}",
            )
        by = (signer.by or "").strip()
        if not by and claim == authority.PROCESS:
            by = self.repo.setting("user.name") or ""
        if not by:
            raise Unsigned(
                f"cannot {act} {self.node.slug}: a stamp at {claim} authority needs a name", "add --by <name>"
            )
        given = {key: value for key, value in more.items() if value or key == pins.SCOPE}
        return {"by": by, "at": today(), "act": act, "authority": claim, **given}

    def save(self, verb: str, node: Node, *, closing: bool = False) -> list[str]:
        """Write the node, unless `verify` would then find a new error or, at a closing gate, any in this node."""
        verdict = Verification(WorkingTree(self.repo, {self.path: node.source}), self.commit_range).verdict(
            profiles.NOTARY
        )
        own = [found for found in verdict.findings if closing and found.path == self.path]
        if verdict.of(ERROR):
            verdict = verdict.without(Verification(self.bundle.snapshot, self.commit_range).verdict(profiles.NOTARY))
        if errors := [found for found in (*verdict.findings, *own) if found.severity == ERROR]:
            places = {f"{found.path}:{found.line}: {found.message}": None for found in errors}
            raise self.refusal(verb, f"verify would report {errors[0].code}", errors[0].fix, *places)
        self.write(node)
        return [f"warning: {found.message}" for found in own if found.code in ("gate_unscoped", "scope_widened")]

    def write(self, node: Node) -> None:
        disk.sweep(self.repo.path(self.path))
        disk.write(self.repo.path(self.path), node.source)
