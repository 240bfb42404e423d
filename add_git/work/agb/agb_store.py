"""An agb plan as a store of work items."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from add_git import disk, jsontext
from add_git.bundle.globs import STARS
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.merged_branches import merged_into
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot, can_exist, is_in_head
from add_git.text import decode
from add_git.work import tickets
from add_git.work.agb import plan
from add_git.work.store import DONE, Item, Pattern, Store

FILE = "plan.json"

_KEY_OF_A_PLAN = re.compile(r'"(?:repo|gate)"\s*:')


def find(snapshot: Snapshot) -> "Agb | None":
    """The plan at the root. Other programs have a plan.json too, and theirs is no store."""
    try:
        text = decode(snapshot.read(FILE) or snapshot.read_ignored(FILE) or b"")
    except (Failure, OSError):
        return None
    if '"tickets"' not in text or not _KEY_OF_A_PLAN.search(text):
        return None
    return Agb(snapshot, FILE, text)


def named(snapshot: Snapshot, name: str) -> "Agb | None":
    """The plan that `--plan` names. It is read from the disk only if it is kept out of git."""
    path = _path_of(snapshot.repo, name)
    in_snapshot = _in_snapshot(snapshot, path)
    if in_snapshot or is_in_head(snapshot.repo, path):
        return in_snapshot
    return _on_disk(snapshot, path)


def named_in_base(base: Snapshot, name: str) -> "Agb | None":
    """A plan outside the repository is the same for every commit, since no change can have touched it."""
    path = _path_of(base.repo, name)
    if os.path.isabs(path):
        return _on_disk(base, path)
    return _in_snapshot(base, path)


def _path_of(repo: Repository, name: str) -> str:
    """The path as git names it or, if it is outside the repository, the absolute one."""
    absolute = os.path.realpath(name)
    relative = repo.relative(absolute)
    if can_exist(relative):
        return relative
    return absolute


def _in_snapshot(snapshot: Snapshot, path: str) -> "Agb | None":
    data = snapshot.read(path)
    if data is None:
        return None
    return Agb(snapshot, path, decode(data))


def _on_disk(snapshot: Snapshot, path: str) -> "Agb | None":
    text = disk.read(snapshot.repo.path(path))
    if text is None:
        return None
    return Agb(snapshot, path, text)


class Agb(Store):
    name = "agb"
    branch_prefix = "agb/"

    def __init__(self, snapshot: Snapshot, path: str, text: str) -> None:
        super().__init__(snapshot)
        self._path = path
        self._text = text
        self._plan: Any = None
        self._unreadable: list[Finding] = []
        try:
            self._plan = jsontext.read(text)
        except Failure as problem:
            self._unreadable.append(Finding("plan_invalid", path, problem.line, problem.message, problem.fix))
        self._tickets = tickets.listed(path, text, self._plan) or []
        if isinstance(self._plan, dict) and isinstance(self._plan.get("base"), str):
            self.trunk = self._plan["base"]

    def at(self, commit: str) -> "Agb | None":
        return _in_snapshot(Committed(self.snapshot.repo, commit), self._path)

    def owns(self, path: str) -> bool:
        return path == self._path

    def allowance(self, item: Item, target: Store | None) -> Item:
        """Once the target has the plan, no ticket's branch may change it."""
        allowed = super().allowance(item, target)
        if target is None:
            return allowed
        return allowed._replace(rails=[*allowed.rails, Pattern(self._path, STARS)])

    @cached_property
    def items(self) -> list[Item]:
        by_id = {ticket.id: ticket for ticket in self._tickets if ticket.id}
        after = tickets.predecessors(by_id.values())
        items = []
        for name, ticket in by_id.items():
            branch = self.branch_prefix + name.lower()
            item = tickets.item(self.name, ticket, after[name], branch, folders=True)
            if branch in self._merged_branches:
                item = item._replace(state=DONE)
            items.append(item)
        return items

    @cached_property
    def _merged_branches(self) -> set[str]:
        repo = self.snapshot.repo
        trunk = self.trunk or plan.DEFAULT_BASE
        tip = repo.commit(f"refs/heads/{trunk}") or repo.commit(f"refs/remotes/origin/{trunk}")
        if not tip:
            return set()
        return merged_into(repo, tip, self.branch_prefix)

    def unreadable(self) -> list[Finding]:
        return self._unreadable

    def problems(self) -> Iterator[Finding]:
        if self._unreadable:
            yield from self._unreadable
            return
        for line, message in plan.faults(self._text, self._plan, self._tickets):
            yield Finding("plan_invalid", self._path, line, message, "correct the plan", subject=message)
