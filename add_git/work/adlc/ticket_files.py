"""Reading ADLC's tickets from its list, its directory and its archive."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from add_git import jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot
from add_git.text import decode
from add_git.work import tickets
from add_git.work.adlc import names
from add_git.work.adlc.store_layout import marker_problems, misplaced
from add_git.work.tickets import Fault, Ticket

ARCHIVE_KEY = "_adlcArchive"


class _Contents(NamedTuple):
    tickets: list[Ticket]
    problems: list[Finding]
    """One for each file that gave no ticket."""


class TicketFiles:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        snapshot.prepare([names.ROOT])
        in_list = _read_list(snapshot)
        in_folder = _read_folder(snapshot, names.TICKETS)
        self.active = in_list.tickets + in_folder.tickets
        self._unread = in_list.problems + in_folder.problems

    @cached_property
    def by_id(self) -> dict[str, Ticket]:
        """The active tickets. Of two with one id, the first counts."""
        return {ticket.id: ticket for ticket in reversed(self.active) if ticket.id}

    @cached_property
    def _archive(self) -> _Contents:
        return _read_folder(self._snapshot, names.ARCHIVE)

    @property
    def archived(self) -> list[Ticket]:
        return self._archive.tickets

    @cached_property
    def archived_by_id(self) -> dict[str, Ticket]:
        return {ticket.id: ticket for ticket in self.archived if ticket.id}

    @property
    def unreadable(self) -> list[Finding]:
        """What keeps the active tickets from all being known."""
        return [problem for problem in self._unread if problem.code == "ticket_invalid"]

    def problems(self) -> Iterator[Finding]:
        yield from self._unread
        yield from self._archive.problems
        yield from self._folder_problems()
        yield from self._ticket_problems()

    def _folder_problems(self) -> Iterator[Finding]:
        snapshot = self._snapshot
        if snapshot.exists(names.LIST) and snapshot.exists(names.TICKETS):
            yield misplaced(names.LIST, f"there is also {names.TICKETS}/", "keep one of the two stores")
        for folder in (names.TICKETS, names.ARCHIVE):
            if snapshot.exists(folder):
                yield from marker_problems(snapshot, folder)

    def _ticket_problems(self) -> Iterator[Finding]:
        first_with_id: dict[str, Ticket] = {}
        for ticket in [*self.active, *self.archived]:
            faults = self._faults(ticket)
            first = first_with_id.setdefault(ticket.id, ticket)
            if ticket.id and first is not ticket:
                faults.append(Fault("id", f"{first.path} has the id `{ticket.id}` too"))
            for fault in faults:
                yield _invalid(ticket, fault)
            yield from _misnamed(ticket)

    def _faults(self, ticket: Ticket) -> list[Fault]:
        if posixpath.dirname(ticket.path) != names.ARCHIVE:
            return list(tickets.faults(ticket, self.by_id))
        faults = list(tickets.faults(ticket, known=None))
        if ticket.id and not ticket.has(ARCHIVE_KEY):
            faults.append(Fault("id", f"an archived ticket must carry `{ARCHIVE_KEY}`"))
        return faults


def _read_list(snapshot: Snapshot) -> _Contents:
    data = snapshot.read(names.LIST)
    if data is None:
        return _Contents([], [])
    text = decode(data)
    try:
        listed = tickets.listed(names.LIST, text, jsontext.read(text))
    except Failure as problem:
        return _Contents([], [_not_json(names.LIST, problem)])
    if listed is None:
        return _Contents([], [Finding("ticket_invalid", names.LIST, 1, "it has no array `tickets`", "add one")])
    return _Contents(listed, [])


def _read_folder(snapshot: Snapshot, folder: str) -> _Contents:
    contents = _Contents([], [])
    paths = []
    for path, entry in snapshot.files(folder).items():
        if path == f"{folder}/{names.MARKER}":
            continue
        is_regular = entry.mode not in (SYMLINK, SUBMODULE)
        if is_regular and posixpath.dirname(path) == folder and path.endswith(".json"):
            paths.append(path)
        else:
            message = "only tickets, as regular files, may lie here"
            contents.problems.append(misplaced(path, message, "move it elsewhere"))

    for path, data in zip(paths, snapshot.read_all(paths), strict=True):
        text = decode(data)
        try:
            contents.tickets.append(Ticket(jsontext.read(text), path, text))
        except Failure as problem:
            contents.problems.append(_not_json(path, problem))
    return contents


def _not_json(path: str, problem: Failure) -> Finding:
    return Finding("ticket_invalid", path, problem.line, problem.message, problem.fix)


def _invalid(ticket: Ticket, fault: Fault) -> Finding:
    subject = f"{ticket.id} {fault.message}"
    return Finding("ticket_invalid", ticket.path, ticket.line(fault.key), fault.message, tickets.CORRECT_IT, subject)


def _misnamed(ticket: Ticket) -> Iterator[Finding]:
    if not ticket.id or ticket.path == names.LIST:
        return
    right_name = names.shard(ticket.id)
    if posixpath.basename(ticket.path) != right_name:
        message = f"its name does not follow from its id `{ticket.id}`"
        yield misplaced(ticket.path, message, f"rename it to {right_name}")
