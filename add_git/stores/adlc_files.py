"""ADLC's paths and file names, and reading its tickets from them."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from add_git.base import jsontext, shell
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import decode, encode
from add_git.bundle.scope import within
from add_git.git.restore import spec
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot
from add_git.stores import tickets
from add_git.stores.tickets import Fault, Ticket

ROOT = ".adlc"
LIST = f"{ROOT}/tickets.json"
TICKETS = f"{ROOT}/tickets"
ARCHIVE = f"{ROOT}/ticket-archive"
LEDGER = f"{ROOT}/manifest.jsonl"
SEGMENTS = f"{ROOT}/manifest.d"
FINDINGS = f"{ROOT}/findings.jsonl"
POINTER = f"{ROOT}/current-ticket.json"
CONFIG = f"{ROOT}/config.json"

MARKER = ".store.json"
SEGMENTS_MARKER = f"{SEGMENTS}/{MARKER}"
FORMATS = {TICKETS: "adlc-ticket-directory", ARCHIVE: "adlc-ticket-archive", SEGMENTS: "adlc-manifest-segments"}
"""What the marker of each folder must say."""

_NEVER_COMMITTED = re.compile(
    r".*\.lock|.*/manifest\.d/(?:\.lineage|.*\.tmp-.*)|.*/ticket-sync\.state\.json", re.DOTALL
)

_SEGMENT_NAME = re.compile(r"[a-z0-9-]{1,40}-[0-9A-HJKMNP-TV-Z]{26}\.jsonl")
_ACCENT = re.compile("[\u0300-\u036f]")
_MAX_SLUG_LENGTH = 48

ARCHIVE_KEY = "_adlcArchive"


class _Contents(NamedTuple):
    tickets: list[Ticket]
    problems: list[Finding]
    """One for each file that gave no ticket."""


class TicketFiles:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        snapshot.prepare([ROOT])
        in_list = _read_list(snapshot)
        in_folder = _read_folder(snapshot, TICKETS)
        self.active = in_list.tickets + in_folder.tickets
        self._unread = in_list.problems + in_folder.problems

    @cached_property
    def by_id(self) -> dict[str, Ticket]:
        """The active tickets. Of two with one id, the first counts."""
        return {ticket.id: ticket for ticket in reversed(self.active) if ticket.id}

    @cached_property
    def _archive(self) -> _Contents:
        return _read_folder(self._snapshot, ARCHIVE)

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
        if snapshot.exists(LIST) and snapshot.exists(TICKETS):
            yield _misplaced(LIST, f"there is also {TICKETS}/", "keep one of the two stores")
        for folder in (TICKETS, ARCHIVE):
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
        if posixpath.dirname(ticket.path) != ARCHIVE:
            return list(tickets.faults(ticket, self.by_id))
        faults = list(tickets.faults(ticket, known=None))
        if ticket.id and not ticket.has(ARCHIVE_KEY):
            faults.append(Fault("id", f"an archived ticket must carry `{ARCHIVE_KEY}`"))
        return faults


def _read_list(snapshot: Snapshot) -> _Contents:
    data = snapshot.read(LIST)
    if data is None:
        return _Contents([], [])
    text = decode(data)
    try:
        listed = tickets.listed(LIST, text, jsontext.read(text))
    except Failure as problem:
        return _Contents([], [_not_json(LIST, problem)])
    if listed is None:
        return _Contents([], [Finding("ticket_invalid", LIST, 1, "it has no array `tickets`", "add one")])
    return _Contents(listed, [])


def _read_folder(snapshot: Snapshot, folder: str) -> _Contents:
    contents = _Contents([], [])
    paths = []
    for path, entry in snapshot.files(folder).items():
        if path == f"{folder}/{MARKER}":
            continue
        is_regular = entry.mode not in (SYMLINK, SUBMODULE)
        if is_regular and posixpath.dirname(path) == folder and path.endswith(".json"):
            paths.append(path)
        else:
            message = "only tickets, as regular files, may lie here"
            contents.problems.append(_misplaced(path, message, "move it elsewhere"))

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
    if not ticket.id or ticket.path == LIST:
        return
    right_name = shard(ticket.id)
    if posixpath.basename(ticket.path) != right_name:
        message = f"its name does not follow from its id `{ticket.id}`"
        yield _misplaced(ticket.path, message, f"rename it to {right_name}")


# File names and hashes


def is_ledger(path: str) -> bool:
    """Whether the path is the root ledger or one of its segments."""
    folder, name = posixpath.split(path)
    is_segment = folder == SEGMENTS and bool(_SEGMENT_NAME.fullmatch(name))
    return is_segment or path == LEDGER


def digest(text: str) -> str:
    return sha256(encode(text)).hexdigest()


def slug(ticket_id: str) -> str:
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", ticket_id))
    hyphenated = re.sub(r"[^a-z0-9]+", "-", unaccented.lower()).strip("-")
    return hyphenated[:_MAX_SLUG_LENGTH].strip("-") or "ticket"


def branch_names(ticket_ids: Iterable[str]) -> dict[str, str]:
    """A name for each id. Of ids with one slug, the first keeps it, and the others add the start of their hash."""
    by_name: dict[str, str] = {}
    # An id that is its own slug comes first, since a branch of that name means that ticket.
    for ticket_id in sorted(ticket_ids, key=lambda each: (each != slug(each), each)):
        name = slug(ticket_id)
        if name in by_name:
            name += f"--{_id_hash(ticket_id)[:8]}"
        by_name[name] = ticket_id
    return {ticket_id: name for name, ticket_id in by_name.items()}


def shard(ticket_id: str) -> str:
    """The name of a ticket's own file."""
    return f"{slug(ticket_id)}--{_id_hash(ticket_id)}.json"


def _id_hash(ticket_id: str) -> str:
    # JavaScript hashes a lone surrogate as the replacement character.
    return digest(ticket_id.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def ticket_hash(ticket: Any) -> str:
    return digest(f"adlc:ticket:v1\0{jsontext.compact(ticket)}")


def store_hash(tickets: Iterable[Any]) -> str:
    pairs = sorted([ticket["id"], ticket_hash(ticket)] for ticket in tickets)
    return digest(f"adlc:active-store:v1\0{jsontext.compact(pairs)}")


# Which files may lie under `.adlc/`, and the markers that its folders must have


def stray_files(snapshot: Snapshot) -> Iterator[Finding]:
    for path in snapshot.files(ROOT):
        belongs_among_segments = path == SEGMENTS_MARKER or is_ledger(path)
        if _NEVER_COMMITTED.fullmatch(path):
            untrack = shell.join(["git", "rm", "--cached", spec(path)])
            yield _misplaced(path, "this file is never committed", f"have git ignore it, then {untrack}")
        elif within(path, SEGMENTS) and not belongs_among_segments:
            yield _misplaced(path, "this is not the name of a segment", "move it elsewhere")


def marker_problems(snapshot: Snapshot, folder: str) -> Iterator[Finding]:
    path = f"{folder}/{MARKER}"
    wanted = jsontext.compact({"format": FORMATS[folder], "version": 1})
    try:
        marker = jsontext.read(read_text(snapshot, path))
    except Failure:
        marker = None
    # The segments' marker may have any version, and more keys.
    if folder == SEGMENTS and isinstance(marker, dict):
        marker = {"format": marker.get("format"), "version": 1}
    if jsontext.compact(marker) != wanted:
        yield _misplaced(path, "the store's marker is missing or wrong", f"make it {wanted}")


def read_text(snapshot: Snapshot, path: str) -> str:
    """Many teams have git ignore some of these files. A working tree has them all the same."""
    return decode(snapshot.read(path) or snapshot.read_ignored(path) or b"")


def _misplaced(path: str, message: str, fix: str) -> Finding:
    return Finding("ticket_store_invalid", path, 1, message, fix, subject=message)
