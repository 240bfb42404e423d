"""ADLC as a store of work items."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from add_git.base import disk, jsontext
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import styled_like
from add_git.base.threeway import Sides
from add_git.bundle.scope import within
from add_git.git.repository import Repository
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.stores import adlc_files, adlc_ledger, tickets
from add_git.stores.adlc_files import ARCHIVE_KEY, TicketFiles, marker_problems, read_text, stray_files
from add_git.stores.tickets import Ticket
from add_git.work.store import OPEN, Claim, Item, Store, rail_touched

_VARIABLE = "ADLC_TICKET"
_ID_KEYS = ("id", "ticket", "ticketId")

_TRUST_ROOT = (adlc_files.CONFIG, *(f"{folder}/{adlc_files.MARKER}" for folder in adlc_files.FORMATS))

_ATTRIBUTES = [
    "tickets.json merge=add-git",
    "tickets/*.json merge=add-git",
    "findings.jsonl merge=add-git",
    # A union would break a chain unseen, and so would a change of line ends.
    "manifest.jsonl merge=binary -text",
    "manifest.d/*.jsonl merge=binary -text",
]


def find(snapshot: Snapshot) -> "Adlc | None":
    if not snapshot.is_folder(adlc_files.ROOT):
        return None
    return Adlc(snapshot)


class Adlc(Store):
    name = "adlc"
    may_create_under_rails = True

    def at(self, commit: str) -> "Adlc | None":
        return find(Committed(self.snapshot.repo, commit))

    def emptied(self, snapshot: Snapshot) -> "Adlc":
        return Adlc(snapshot)

    def owns(self, path: str) -> bool:
        return within(path, adlc_files.ROOT)

    def is_record(self, item: Item, path: str) -> bool:
        return adlc_files.is_ledger(path) or path in (adlc_files.FINDINGS, item.path)

    @cached_property
    def _ticket_files(self) -> TicketFiles:
        return TicketFiles(self.snapshot)

    @cached_property
    def items(self) -> list[Item]:
        by_id = self._ticket_files.by_id
        after = tickets.predecessors(by_id.values())
        branch_names = adlc_files.branch_names(by_id)
        items = []
        for name in sorted(by_id):
            branch = self.branch_prefix + branch_names[name]
            items.append(tickets.item(self.name, by_id[name], after[name], branch))
        return items

    def completed(self, item: Item) -> dict[str, str]:
        """To complete a ticket lifts its rails, which its own branch may not do."""
        ticket = self._ticket_files.by_id[item.id]
        if item.state != OPEN or item.rails:
            return {}
        document = jsontext.read(ticket.text)
        for each in tickets.listed(ticket.path, ticket.text, document) or [ticket._replace(value=document)]:
            if each.id == item.id:
                each.value["completed"] = True
        return {ticket.path: styled_like(ticket.text, jsontext.pretty(document))}

    def unreadable(self) -> list[Finding]:
        return self._ticket_files.unreadable

    def claims(self) -> Iterable[Claim | Finding]:
        return _claims(self.snapshot.repo, self._ticket_files.by_id)

    @cached_property
    def _ledgers(self) -> dict[str, list[adlc_ledger.Entry]]:
        """The root and the segments that have entries, by path."""
        ledgers = {}
        for path in self._ledger_paths():
            chain = adlc_ledger.entries(read_text(self.snapshot, path))
            if chain:
                ledgers[path] = chain
        return ledgers

    def _ledger_paths(self) -> list[str]:
        paths = {adlc_files.LEDGER, *self.snapshot.files(adlc_files.SEGMENTS)}
        # A working tree also has the segments that git ignores.
        if isinstance(self.snapshot, WorkingTree):
            folder = self.snapshot.repo.path(adlc_files.SEGMENTS)
            paths.update(f"{adlc_files.SEGMENTS}/{name}" for name in disk.names(folder))
        return sorted(path for path in paths if adlc_files.is_ledger(path))

    def problems(self) -> Iterator[Finding]:
        yield from self._ticket_files.problems()
        yield from stray_files(self.snapshot)
        if self.snapshot.exists(adlc_files.SEGMENTS_MARKER):
            yield from marker_problems(self.snapshot, adlc_files.SEGMENTS)
        yield from self._ledger_problems()
        findings = adlc_ledger.entries(read_text(self.snapshot, adlc_files.FINDINGS))
        yield from adlc_ledger.malformed(adlc_files.FINDINGS, findings)

    def _ledger_problems(self) -> Iterator[Finding]:
        key = os.environ.get("ADLC_MANIFEST_KEY", "")
        if self._ledgers and not key:
            self.notes.append("ledger signatures were not checked, since ADLC_MANIFEST_KEY is not set")
        for path, chain in self._ledgers.items():
            yield from adlc_ledger.chain_problems(path, chain)
            if key:
                yield from adlc_ledger.signature_problems(path, chain, key)
        yield from adlc_ledger.anchor_problems(self._ledgers)

    def change_problems(self, base: Store, paths: Collection[str]) -> Iterator[Finding]:
        assert isinstance(base, Adlc)
        base.snapshot.prepare(paths)
        in_base = sorted(path for path in paths if base.snapshot.exists(path))
        if not in_base:
            return
        yield from base._rails_over(in_base)
        own = [path for path in in_base if self.owns(path)]
        for path in own:
            yield from _file_problems(base.snapshot, self.snapshot, path)
        if own and not self.unreadable():
            yield from _changed_tickets(base.snapshot, base._ticket_files, self._ticket_files, set(own))

    def _rails_over(self, sorted_paths: list[str]) -> Iterator[Finding]:
        """An open ticket's rails hold for every change, whichever ticket is active."""
        for item in self.items:
            if item.state != OPEN:
                continue
            for rail in item.rails:
                for path in rail.among(sorted_paths):
                    if not self.is_record(item, path):
                        yield rail_touched(item, rail.written, path, undo(self.snapshot, path))

    def attributes(self) -> dict[str, list[str]]:
        return {adlc_files.ROOT: list(_ATTRIBUTES)}

    def settle(self, path: str, texts: Sides[str]) -> str | None:
        if not adlc_files.is_ledger(path):
            return None
        return adlc_ledger.rechained(path, texts, self._ledgers)


# The active ticket


def _claims(repo: Repository, tickets: Mapping[str, Ticket]) -> Iterator[Claim | Finding]:
    """What names the active ticket. Whatever is in doubt is a finding.

    The pointer belongs to a worktree and to no commit, so it is always read from the disk.
    """
    name = os.environ.get(_VARIABLE, "").strip()
    if name in tickets:
        yield Claim(_VARIABLE, name)
    elif name:
        yield _invalid_pointer(f"{_VARIABLE} names `{name}`, which is no ticket", "unset it")

    if repo.is_bare:
        return
    path = repo.path(adlc_files.POINTER)
    if os.path.isfile(path):
        yield _claim_of_pointer(disk.read(path) or "", tickets)
    elif os.path.lexists(path):
        yield _invalid_pointer("it is not a file")


def _claim_of_pointer(text: str, tickets: Mapping[str, Ticket]) -> Claim | Finding:
    try:
        pointer = jsontext.read(text)
    except Failure as problem:
        return _invalid_pointer(problem.message, line=problem.line)
    if not isinstance(pointer, dict):
        pointer = {"id": pointer}
    name = _id_in(pointer)
    if not name:
        return _invalid_pointer("it names no ticket")
    if name not in tickets:
        return _invalid_pointer(f"it names `{name}`, which is not in the store")
    ticket = tickets[name].value
    while_open = {key: value for key, value in ticket.items() if key != "completed"}
    versions = (ticket, while_open, {**while_open, "completed": False})
    if "ticketHash" in pointer and pointer["ticketHash"] not in map(adlc_files.ticket_hash, versions):
        return _invalid_pointer(f"{name} is no longer the ticket that it pins")
    return Claim(adlc_files.POINTER, name)


def _id_in(pointer: dict[str, Any]) -> str:
    """The first of the keys that is there decides, even if it is empty."""
    values = [pointer[key] for key in _ID_KEYS if key in pointer]
    if not values or not isinstance(values[0], str):
        return ""
    return values[0].strip()


def _invalid_pointer(message: str, fix: str = "point it at a ticket again, or remove it", line: int = 1) -> Finding:
    return Finding("active_invalid", adlc_files.POINTER, line, message, fix, subject=message)


# What a change may not do to the files that the base has under `.adlc/`


def _file_problems(base: Snapshot, tip: Snapshot, path: str) -> Iterator[Finding]:
    """`path` is a file that the base has, and that the change touches."""
    if path in _TRUST_ROOT:
        yield Finding("trust_root_changed", path, 1, "it differs from the base's", undo(base, path))
    elif within(path, adlc_files.ARCHIVE):
        yield Finding("ticket_changed", path, 1, "an archived ticket never changes", undo(base, path))
    elif adlc_files.is_ledger(path) or path == adlc_files.FINDINGS:
        yield from _rewritten(base, tip, path)


def _rewritten(base: Snapshot, tip: Snapshot, path: str) -> Iterator[Finding]:
    old = read_text(base, path)
    new = read_text(tip, path)
    line = _first_lost_line(path, old, new)
    if line:
        yield Finding(
            "ledger_rewritten", path, line, "the base's lines were edited, moved or dropped", undo(base, path)
        )
    elif path == adlc_files.LEDGER and new.strip() != old.strip() and _root_is_frozen(base):
        message = "the root is frozen, so new entries belong in a segment"
        yield Finding("ledger_rewritten", path, old.count("\n") + 1, message, undo(base, path))


def _first_lost_line(path: str, old: str, new: str) -> int | None:
    if not old:
        return None
    new_lines = dict(enumerate(new.split("\n"), 1))
    anywhere = set(new_lines.values())
    for number, line in enumerate(old.rstrip("\n").split("\n"), 1):
        # Findings have no chain, so a merge may put other lines between them.
        has_only_moved = path == adlc_files.FINDINGS and line in anywhere
        if new_lines.get(number) != line and not has_only_moved:
            return number
    return None


def _root_is_frozen(snapshot: Snapshot) -> bool:
    if snapshot.exists(adlc_files.SEGMENTS_MARKER):
        return True
    last_line = read_text(snapshot, adlc_files.LEDGER).rstrip().rpartition("\n")[2]
    return any(entry.get("gate") == "manifest-cutover" for entry in adlc_ledger.entries(last_line))


def _changed_tickets(
    base: Snapshot, before: TicketFiles, now: TicketFiles, paths: Collection[str]
) -> Iterator[Finding]:
    for old in before.by_id.values():
        if old.path not in paths:
            continue
        # A ticket that is invalid in the base may be corrected.
        if any(tickets.faults(old, before.by_id)):
            continue
        new = now.by_id.get(old.id)
        if new is None:
            yield from _no_longer_active(base, old, now.archived_by_id.get(old.id))
        elif not _is_same_or_completed(old, new):
            yield _ticket_changed(base, old, new.path, new.line(), "changed")


def _no_longer_active(base: Snapshot, old: Ticket, archived: Ticket | None) -> Iterator[Finding]:
    """Archiving a ticket lifts its rails, as completing it does, so it is allowed only where none hold."""
    if archived is None:
        yield _ticket_changed(base, old, old.path, 1, "removed")
        return
    fields = {key: value for key, value in archived.value.items() if key != ARCHIVE_KEY}
    if old.words("rails") and old.get("completed") is not True:
        how = "archived, which lifts its rails"
    elif not _is_same_or_completed(old, archived._replace(value=fields)):
        how = "changed as it was archived"
    else:
        return
    finding = _ticket_changed(base, old, old.path, 1, how)
    yield finding._replace(fix=f"{finding.fix}, then move {archived.path} out of this change")


def _is_same_or_completed(old: Ticket, new: Ticket) -> bool:
    """Completing a ticket lifts its rails, so only one that has none may be completed."""
    allowed = [adlc_files.ticket_hash(old.value)]
    if not old.words("rails"):
        allowed.append(adlc_files.ticket_hash({**old.value, "completed": True}))
    return adlc_files.ticket_hash(new.value) in allowed


def _ticket_changed(base: Snapshot, old: Ticket, path: str, line: int, how: str) -> Finding:
    message = f"the base's ticket {old.id} was {how}"
    return Finding("ticket_changed", path, line, message, undo(base, old.path), subject=old.id)
