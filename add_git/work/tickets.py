"""The rules that ADLC's tickets and agb's share."""

import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from add_git import jsontext
from add_git.bundle.globs import MAX_LENGTH, STARS
from add_git.findings.finding import Finding
from add_git.work.store import DONE, OPEN, Item, Pattern


class Ticket(NamedTuple):
    value: Any
    path: str
    text: str
    offset: int = 0
    """Where it starts in the file's text."""

    @property
    def id(self) -> str:
        return self.word("id")

    def get(self, key: str) -> Any:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def word(self, key: str) -> str:
        return word if isinstance(word := self.get(key), str) else ""

    def words(self, key: str) -> list[str]:
        words = self.get(key)
        return [word for word in words if isinstance(word, str)] if isinstance(words, list) else []

    @property
    def successors(self) -> list[str]:
        edges = self.get("edges")
        return [
            to
            for edge in (edges if isinstance(edges, list) else ())
            if isinstance(edge, dict) and isinstance(to := edge.get("to"), str)
        ]

    def line(self, key: str = "id") -> int:
        return jsontext.line_of(
            self.text, key if isinstance(self.value, dict) and key in self.value else "\0", self.offset
        )


def listed(path: str, text: str, document: Any) -> list[Ticket] | None:
    """The tickets of a document that has them under `tickets`."""
    values = document.get("tickets") if isinstance(document, dict) else None
    if not isinstance(values, list):
        return None
    starts = [*jsontext.offsets(text, "tickets"), *[0] * len(values)]
    return [Ticket(value, path, text, start) for value, start in zip(values, starts, strict=False)]


def predecessors(tickets: Collection[Ticket]) -> dict[str, list[str]]:
    """An edge from A to B means that A comes first."""
    found: dict[str, list[str]] = {ticket.id: [] for ticket in tickets}
    for ticket in tickets:
        for later in ticket.successors:
            found.get(later, []).append(ticket.id)
    return found


def faults(ticket: Ticket, known: Collection[str] | None) -> Iterator[tuple[str, str]]:
    """The key and the fault. Edges must name one of `known`, unless that is None."""
    value = ticket.value
    if not isinstance(value, dict):
        yield "id", "a ticket must be a JSON object"
        return
    for key in ("id", "title"):
        if not ticket.word(key):
            yield key, f"`{key}` must be a string that is not empty"
    for key in ("scope", "rails"):
        if key in value and value[key] != ticket.words(key):
            yield key, f"`{key}` must be an array of strings"
        if any(len(glob) > MAX_LENGTH for glob in ticket.words(key)):
            yield key, f"a glob of `{key}` is longer than {MAX_LENGTH:,} characters"
    if "duration" in value and not (type(value["duration"]) in (int, float) and 0 < value["duration"] < math.inf):
        yield "duration", "`duration` must be a finite number above 0"
    if "edges" in value and not (isinstance(value["edges"], list) and len(value["edges"]) == len(ticket.successors)):
        yield "edges", '`edges` must be an array of {"to": id}'
    for later in ticket.successors:
        if known is not None and later not in known:
            yield "edges", f"an edge names `{later}`, which is no active ticket"


def item(store: str, ticket: Ticket, after: list[str], branch: str, *, folders: bool = False) -> Item:
    """With `folders`, a trailing `/` means all below."""
    scope, rails = (
        [
            Pattern(glob, STARS, f"{glob}**" if folders and glob.endswith("/") else glob)
            for glob in ticket.words(key)
            if len(glob) <= MAX_LENGTH
        ]
        for key in ("scope", "rails")
    )
    state = DONE if ticket.get("completed") is True else OPEN
    unread = (
        Finding("ticket_invalid", ticket.path, ticket.line(key), fault, "mend the ticket")
        for key, fault in faults(ticket, None)
        if key in ("scope", "rails")
    )
    place = ticket.path, ticket.line()
    return Item(
        store, ticket.id, ticket.word("title"), *place, state, scope, rails, after, branch, "", next(unread, None)
    )
