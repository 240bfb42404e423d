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
from add_git.git.snapshot import Committed, Snapshot, can_exist
from add_git.text import decode
from add_git.work import tickets
from add_git.work.agb import plan
from add_git.work.store import DONE, Item, Pattern, Store

FILE = "plan.json"


def find(snapshot: Snapshot) -> "Agb | None":
    """Other programs have a plan.json too."""
    try:
        text = _read(snapshot, FILE) or ""
    except (Failure, OSError):
        return None
    if '"tickets"' not in text or not re.search(r'"(?:repo|gate)"\s*:', text):
        return None
    store = Agb(snapshot, FILE, text)
    # A file that nobody committed or named must not choose what a change is judged against.
    store.trunk = store.trunk if snapshot.exists(FILE) else ""
    return store


def named(snapshot: Snapshot, name: str) -> "Agb":
    path = os.path.relpath(os.path.realpath(name), snapshot.repo.root).replace(os.sep, "/")
    path = path if can_exist(path) else os.path.realpath(name)
    if (text := _read(snapshot, path)) is None:
        raise Failure(f"there is no plan at {name}", "give the path of an agb plan.json")
    return Agb(snapshot, path, text)


def _read(snapshot: Snapshot, path: str) -> str | None:
    """A plan is often kept out of git."""
    data = snapshot.read(path)
    return disk.read(snapshot.repo.path(path)) if data is None else decode(data)


class Agb(Store):
    name = "agb"
    branch_prefix = "agb/"

    def __init__(self, snapshot: Snapshot, path: str, text: str) -> None:
        super().__init__(snapshot)
        self._path, self._text = path, text
        self._plan: Any
        try:
            self._plan = jsontext.read(text)
        except Failure as problem:
            self._plan = problem
        self._tickets = tickets.listed(path, text, self._plan) or []
        base = self._plan.get("base") if isinstance(self._plan, dict) else None
        self.trunk = base if isinstance(base, str) else ""

    def at(self, commit: str) -> "Agb | None":
        snapshot = Committed(self.snapshot.repo, commit)
        data = snapshot.read(self._path)
        return None if data is None else Agb(snapshot, self._path, decode(data))

    def owns(self, path: str) -> bool:
        return path == self._path

    def allowance(self, item: Item, target: Store | None) -> Item:
        """Once the target has the plan, no ticket's branch may change it."""
        allowed = super().allowance(item, target)
        return allowed._replace(rails=[*allowed.rails, Pattern(self._path, STARS)]) if target else allowed

    @cached_property
    def items(self) -> list[Item]:
        named = {ticket.id: ticket for ticket in self._tickets if ticket.id}
        after = tickets.predecessors(named.values())
        items = (
            tickets.item(self.name, ticket, after[name], f"agb/{name.lower()}", folders=True)
            for name, ticket in named.items()
        )
        return [item._replace(state=DONE) if item.branch in self._merged else item for item in items]

    @cached_property
    def _merged(self) -> set[str]:
        """Branches that a merge commit of the base names, or that it holds and that have had commits of their own."""
        repo = self.snapshot.repo
        base = repo.commit(f"refs/heads/{self.trunk or 'main'}") or repo.commit(
            f"refs/remotes/origin/{self.trunk or 'main'}"
        )
        if not base:
            return set()
        subjects = repo.git.text("log", "--first-parent", "--merges", "--format=%s", base, "--").split("\n")
        merged = {
            found[0] for subject in subjects if (found := re.search(r"\bagb/[\w.-]*\w", subject.partition(" into ")[0]))
        }
        for ref in repo.git.text("for-each-ref", f"--merged={base}", "--format=%(refname)", "refs/heads/agb").split():
            if re.search(r"^commit", repo.git.text("reflog", "show", "--format=%gs", ref, "--"), re.M):
                merged.add(ref.removeprefix("refs/heads/"))
        return merged

    def unreadable(self) -> list[Finding]:
        problem = self._plan
        return (
            [Finding("plan_invalid", self._path, problem.line, problem.message, problem.fix)]
            if isinstance(problem, Failure)
            else []
        )

    def problems(self) -> Iterator[Finding]:
        yield from self.unreadable()
        for line, fault in () if self.unreadable() else plan.faults(self._text, self._plan, self._tickets):
            yield Finding("plan_invalid", self._path, line, fault, "mend the plan", fault)
