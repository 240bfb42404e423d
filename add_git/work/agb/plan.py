"""The rules of an agb plan. Every fault is listed, not the first."""

import re
from collections.abc import Iterator
from typing import Any

from add_git import jsontext
from add_git.work import tickets
from add_git.work.tickets import Ticket

_COMMAND = re.compile(r"npm (?:test|run [a-zA-Z0-9_:-]+)")
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_TIERS = ("cheap", "mid", "frontier")


def faults(text: str, plan: Any, listed: list[Ticket]) -> Iterator[tuple[int, str]]:
    """The line and the fault."""
    if not isinstance(plan, dict):
        yield 1, "a plan must be a JSON object"
        return
    yield from ((jsontext.line_of(text, key), fault) for key, fault in _of_plan(plan, listed))
    known, seen = {ticket.id for ticket in listed}, set()
    for at, ticket in enumerate(listed):
        found = [*tickets.faults(ticket, known), *_of_ticket(ticket)]
        if ticket.id and ticket.id.lower() in seen:
            found.append(("id", "another ticket has this id, in some letter case"))
        seen.add(ticket.id.lower())
        place = f"tickets[{at}] ({ticket.id})" if ticket.id else f"tickets[{at}]"
        yield from ((ticket.line(key), f"{place}: {fault}") for key, fault in found)


def _of_plan(plan: dict[str, Any], listed: list[Ticket]) -> Iterator[tuple[str, str]]:
    for key, value in {"repo": plan.get("repo"), "base": plan.get("base", "main")}.items():
        if not isinstance(value, str) or not value.strip():
            yield key, f"`{key}` must be a string that is not blank"
    gate = plan["gate"] if isinstance(plan.get("gate"), dict) else {}
    if not gate.keys() & {"build", "test"}:
        yield "gate", "`gate` must have `build`, `test` or both"
    for key in ("build", "test", "autofix", "twins"):
        if key in gate and not (isinstance(gate[key], str) and _COMMAND.fullmatch(gate[key])):
            yield key, f"`gate.{key}` must be `npm test` or `npm run <script>`"
    if "adlcBin" in plan:
        yield "adlcBin", "`adlcBin` is forbidden"
    if not listed:
        yield "tickets", "`tickets` must be an array that is not empty"


def _of_ticket(ticket: Ticket) -> Iterator[tuple[str, str]]:
    if not isinstance(ticket.value, dict):
        return
    if ticket.id and not _ID.fullmatch(ticket.id):
        yield "id", "`id` may hold letters, digits, `_`, `.` and `-`, and starts with a letter or digit"
    if not ticket.word("body").strip():
        yield "body", "`body` must not be blank"
    if ticket.value.get("scope", []) == []:
        yield "scope", "`scope` must not be empty"
    if ticket.value.get("tier", _TIERS[0]) not in _TIERS:
        yield "tier", f"`tier` must be one of {', '.join(_TIERS)}"
    for key in ("scope", "rails"):
        for glob in ticket.words(key):
            if (
                glob.strip() in ("", "*", "**")
                or re.match(r"/|[A-Za-z]:[/\\]", glob)
                or {".", ".."} & {*glob.split("/")}
            ):
                yield key, f"`{glob}` in `{key}` must be a relative path that names something, with no `.` or `..`"
