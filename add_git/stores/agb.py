"""An agb plan as a store of work items."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from add_git.base import disk, jsontext
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import decode
from add_git.bundle.globs import STARS
from add_git.git.branches import merged_into
from add_git.git.listing import can_exist
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot, is_in_head
from add_git.stores import tickets
from add_git.stores.tickets import Fault, Ticket
from add_git.work.store import DONE, Item, Pattern, Store

FILE = "plan.json"

_KEY_OF_A_PLAN = re.compile(r'"(?:repo|gate)"\s*:')

_DEFAULT_BASE = "main"

_COMMAND = re.compile(r"npm (?:test|run [a-zA-Z0-9_:-]+)")
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:[/\\]")
_TIERS = ("cheap", "mid", "frontier")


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
        trunk = self.trunk or _DEFAULT_BASE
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
        for line, message in faults(self._text, self._plan, self._tickets):
            yield Finding("plan_invalid", self._path, line, message, "correct the plan", subject=message)


# The rules of a plan. Every fault is listed, not only the first.


def faults(text: str, plan: Any, listed: list[Ticket]) -> Iterator[tuple[int, str]]:
    """The line and the message of each fault."""
    if not isinstance(plan, dict):
        yield 1, "a plan must be a JSON object"
        return
    for fault in _plan_faults(plan, listed):
        yield jsontext.line_of(text, fault.key), fault.message
    yield from _faults_of_tickets(listed)


def _faults_of_tickets(listed: list[Ticket]) -> Iterator[tuple[int, str]]:
    known = {ticket.id for ticket in listed}
    seen = set()
    for position, ticket in enumerate(listed):
        found = [*tickets.faults(ticket, known), *_ticket_faults(ticket)]
        place = f"tickets[{position}]"
        if ticket.id:
            place += f" ({ticket.id})"
            if ticket.id.lower() in seen:
                found.append(Fault("id", "another ticket has this id, in some letter case"))
            seen.add(ticket.id.lower())
        for fault in found:
            yield ticket.line(fault.key), f"{place}: {fault.message}"


def _plan_faults(plan: dict[str, Any], listed: list[Ticket]) -> Iterator[Fault]:
    required = {"repo": plan.get("repo"), "base": plan.get("base", _DEFAULT_BASE)}
    for key, value in required.items():
        if not isinstance(value, str) or not value.strip():
            yield Fault(key, f"`{key}` must be a string that is not blank")
    yield from _gate_faults(plan.get("gate"))
    if "adlcBin" in plan:
        yield Fault("adlcBin", "`adlcBin` is forbidden")
    if not listed:
        yield Fault("tickets", "`tickets` must be an array that is not empty")


def _gate_faults(gate: Any) -> Iterator[Fault]:
    if not isinstance(gate, dict):
        gate = {}
    if "build" not in gate and "test" not in gate:
        yield Fault("gate", "`gate` must have `build`, `test` or both")
    for key in ("build", "test", "autofix", "twins"):
        if key in gate and not _is_npm_command(gate[key]):
            yield Fault(key, f"`gate.{key}` must be `npm test` or `npm run <script>`")


def _is_npm_command(value: Any) -> bool:
    return isinstance(value, str) and bool(_COMMAND.fullmatch(value))


def _ticket_faults(ticket: Ticket) -> Iterator[Fault]:
    """What agb asks of a ticket, and ADLC does not."""
    if not isinstance(ticket.value, dict):
        return
    if ticket.id and not _ID.fullmatch(ticket.id):
        yield Fault("id", "`id` may hold letters, digits, `_`, `.` and `-`, and starts with a letter or digit")
    if not ticket.word("body").strip():
        yield Fault("body", "`body` must not be blank")
    if ticket.value.get("scope", []) == []:
        yield Fault("scope", "`scope` must not be empty")
    if ticket.has("tier") and ticket.get("tier") not in _TIERS:
        yield Fault("tier", f"`tier` must be one of {', '.join(_TIERS)}")
    yield from _path_faults(ticket)


def _path_faults(ticket: Ticket) -> Iterator[Fault]:
    for key in tickets.GLOB_KEYS:
        for glob in ticket.words(key):
            if not _names_a_relative_path(glob):
                rule = "must be a relative path that names something, with no `.` or `..`"
                yield Fault(key, f"`{glob}` in `{key}` {rule}")


def _names_a_relative_path(glob: str) -> bool:
    if glob.strip() in ("", "*", "**") or _ABSOLUTE_PATH.match(glob):
        return False
    return {".", ".."}.isdisjoint(glob.split("/"))
