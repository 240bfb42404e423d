"""ADLC's active ticket. It fails closed: whatever is in doubt is a problem."""

import os
from collections.abc import Iterator, Mapping

from add_git import disk, jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.work.adlc import names
from add_git.work.store import Claim
from add_git.work.tickets import Ticket


def _invalid(message: str, fix: str = "point it at a ticket again, or remove it", line: int = 1) -> Finding:
    return Finding("active_invalid", names.POINTER, line, message, fix, message)


def claims(repo: Repository, tickets: Mapping[str, Ticket]) -> Iterator[Claim | Finding]:
    if name := os.environ.get("ADLC_TICKET", "").strip():
        yield (
            Claim("ADLC_TICKET", name)
            if name in tickets
            else _invalid(f"ADLC_TICKET names `{name}`, which is no ticket", "unset it")
        )
    if not repo.is_bare and os.path.lexists(path := repo.path(names.POINTER)):
        yield _pointed((disk.read(path) if os.path.isfile(path) else "") or "", tickets)


def _pointed(text: str, tickets: Mapping[str, Ticket]) -> Claim | Finding:
    try:
        pointer = jsontext.read(text)
    except Failure as problem:
        return _invalid(problem.message, line=problem.line)
    keys = pointer if isinstance(pointer, dict) else {"id": pointer}
    name = next((keys[key] for key in ("id", "ticket", "ticketId") if key in keys), None)
    if not isinstance(name, str) or not (name := name.strip()):
        return _invalid("it names no ticket")
    if name not in tickets:
        return _invalid(f"it names `{name}`, which is not in the store")
    if "ticketHash" in keys and keys["ticketHash"] != names.ticket_hash(tickets[name].value):
        return _invalid(f"{name} is no longer the ticket that it pins")
    return Claim(names.POINTER, name)
