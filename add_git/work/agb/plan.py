"""The rules of an agb plan. Every fault is listed, not only the first."""

import re
from collections.abc import Iterator
from typing import Any

from add_git import jsontext
from add_git.work import tickets
from add_git.work.tickets import Fault, Ticket

DEFAULT_BASE = "main"

_COMMAND = re.compile(r"npm (?:test|run [a-zA-Z0-9_:-]+)")
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:[/\\]")
_TIERS = ("cheap", "mid", "frontier")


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
    required = {"repo": plan.get("repo"), "base": plan.get("base", DEFAULT_BASE)}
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
