"""ADLC's active ticket. Whatever is in doubt is a finding.

The pointer belongs to a worktree and to no commit, so it is always read from the disk.
"""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from add_git import disk, jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.work.adlc import names
from add_git.work.store import Claim
from add_git.work.tickets import Ticket

_VARIABLE = "ADLC_TICKET"
_ID_KEYS = ("id", "ticket", "ticketId")


def claims(repo: Repository, tickets: Mapping[str, Ticket]) -> Iterator[Claim | Finding]:
    name = os.environ.get(_VARIABLE, "").strip()
    if name in tickets:
        yield Claim(_VARIABLE, name)
    elif name:
        yield _invalid(f"{_VARIABLE} names `{name}`, which is no ticket", "unset it")

    if repo.is_bare:
        return
    path = repo.path(names.POINTER)
    if os.path.isfile(path):
        yield _claim_of_pointer(disk.read(path) or "", tickets)
    elif os.path.lexists(path):
        yield _invalid("it is not a file")


def _claim_of_pointer(text: str, tickets: Mapping[str, Ticket]) -> Claim | Finding:
    try:
        pointer = jsontext.read(text)
    except Failure as problem:
        return _invalid(problem.message, line=problem.line)
    if not isinstance(pointer, dict):
        pointer = {"id": pointer}
    name = _id_in(pointer)
    if not name:
        return _invalid("it names no ticket")
    if name not in tickets:
        return _invalid(f"it names `{name}`, which is not in the store")
    if "ticketHash" in pointer and pointer["ticketHash"] != names.ticket_hash(tickets[name].value):
        return _invalid(f"{name} is no longer the ticket that it pins")
    return Claim(names.POINTER, name)


def _id_in(pointer: dict[str, Any]) -> str:
    """The first of the keys that is there decides, even if it is empty."""
    values = [pointer[key] for key in _ID_KEYS if key in pointer]
    if not values or not isinstance(values[0], str):
        return ""
    return values[0].strip()


def _invalid(message: str, fix: str = "point it at a ticket again, or remove it", line: int = 1) -> Finding:
    return Finding("active_invalid", names.POINTER, line, message, fix, subject=message)
