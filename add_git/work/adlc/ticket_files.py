"""Reading ADLC's tickets from its list, its directory and its archive."""

import posixpath
from collections.abc import Iterator
from typing import Any

from add_git import jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot
from add_git.text import decode
from add_git.work import tickets
from add_git.work.adlc import names
from add_git.work.tickets import Ticket


def misplaced(path: str, message: str, fix: str) -> Finding:
    return Finding("ticket_store_invalid", path, 1, message, fix, message)


def marker_problems(snapshot: Snapshot, folder: str) -> Iterator[Finding]:
    path, wanted = f"{folder}/{names.MARKER}", {"format": names.FORMATS[folder], "version": 1}
    try:
        marker = jsontext.read(decode(snapshot.read(path) or snapshot.read_ignored(path) or b"null"))
    except Failure:
        marker = None
    # The segments' marker may say more.
    if folder == names.SEGMENTS and isinstance(marker, dict):
        marker = {"format": marker.get("format"), "version": 1}
    if jsontext.compact(marker) != jsontext.compact(wanted):
        yield misplaced(path, "the store's marker is missing or wrong", f"make it {jsontext.compact(wanted)}")


class TicketFiles:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._unread: list[Finding] = []
        snapshot.prepare([names.ROOT])
        self.active = self._listed() + self._sharded(names.TICKETS)

    def _document(self, path: str, text: str) -> Any:
        try:
            return jsontext.read(text)
        except Failure as problem:
            self._unread.append(Finding("ticket_invalid", path, problem.line, problem.message, problem.fix))
            return problem

    def _listed(self) -> list[Ticket]:
        data = self._snapshot.read(names.LIST)
        if data is None or isinstance(document := self._document(names.LIST, decode(data)), Failure):
            return []
        found = tickets.listed(names.LIST, decode(data), document)
        if found is None:
            self._unread.append(Finding("ticket_invalid", names.LIST, 1, "it has no array `tickets`", "add one"))
        return found or []

    def _sharded(self, folder: str) -> list[Ticket]:
        files = self._snapshot.files(folder)
        files.pop(f"{folder}/{names.MARKER}", None)
        paths = []
        for path, entry in files.items():
            if posixpath.dirname(path) == folder and path.endswith(".json") and entry.mode not in (SYMLINK, SUBMODULE):
                paths.append(path)
            else:
                self._unread.append(
                    misplaced(path, "only tickets, as regular files, may lie here", "move it elsewhere")
                )
        texts = dict(zip(paths, map(decode, self._snapshot.read_all(paths)), strict=True))
        found = (Ticket(self._document(path, text), path, text) for path, text in texts.items())
        return [ticket for ticket in found if not isinstance(ticket.value, Failure)]

    @property
    def unreadable(self) -> list[Finding]:
        return [problem for problem in self._unread if problem.code == "ticket_invalid"]

    def problems(self) -> Iterator[Finding]:
        snapshot, archived = self._snapshot, self._sharded(names.ARCHIVE)
        yield from dict.fromkeys(self._unread)
        if snapshot.exists(names.LIST) and snapshot.exists(names.TICKETS):
            yield misplaced(names.LIST, f"there is also {names.TICKETS}/", "keep one of the two stores")
        for folder in filter(snapshot.exists, (names.TICKETS, names.ARCHIVE)):
            yield from marker_problems(snapshot, folder)
        known, first = {ticket.id for ticket in self.active}, dict[str, Ticket]()
        for ticket in (*self.active, *archived):
            folder, name = posixpath.split(ticket.path)
            faults = list(tickets.faults(ticket, None if folder == names.ARCHIVE else known))
            if ticket.id and (other := first.setdefault(ticket.id, ticket)) is not ticket:
                faults.append(("id", f"{other.path} has the id `{ticket.id}` too"))
            if folder == names.ARCHIVE and ticket.id and "_adlcArchive" not in ticket.value:
                faults.append(("id", "an archived ticket must carry `_adlcArchive`"))
            for key, fault in faults:
                yield Finding(
                    "ticket_invalid", ticket.path, ticket.line(key), fault, "mend the ticket", f"{ticket.id} {fault}"
                )
            if ticket.id and ticket.path != names.LIST and name != (right := names.shard(ticket.id)):
                yield misplaced(
                    ticket.path, f"its name does not follow from its id `{ticket.id}`", f"rename it to {right}"
                )
