"""The rules that ADLC's tickets and agb's share."""

import math
from collections.abc import Collection, Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

from add_git.base import jsontext
from add_git.base.finding import Finding
from add_git.bundle.globs import MAX_LENGTH, STARS
from add_git.work.store import DONE, OPEN, Item, Pattern

GLOB_KEYS = ("scope", "rails")
CORRECT_IT = "correct the ticket"


class Fault(NamedTuple):
    key: str
    message: str


class Ticket(NamedTuple):
    value: Any
    """Its JSON, which may be of any type."""
    path: str
    text: str
    """The text of the whole file."""
    offset: int = 0
    """Where it starts in that text."""

    @property
    def id(self) -> str:
        return self.word("id")

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def get(self, key: str) -> Any:
        if not self.has(key):
            return None
        return self.value[key]

    def word(self, key: str) -> str:
        """The string under a key. A value of another type counts as empty."""
        value = self.get(key)
        if not isinstance(value, str):
            return ""
        return value

    def words(self, key: str) -> list[str]:
        return [word for word in self._array(key) if isinstance(word, str)]

    def _array(self, key: str) -> list[Any]:
        value = self.get(key)
        if not isinstance(value, list):
            return []
        return value

    @property
    def successors(self) -> list[str]:
        targets = [edge.get("to") for edge in self._array("edges") if isinstance(edge, dict)]
        return [target for target in targets if isinstance(target, str)]

    def line(self, key: str = "id") -> int:
        """The line of a key or, if the ticket lacks it, of the ticket's start."""
        if not self.has(key):
            return self.text.count("\n", 0, self.offset) + 1
        return jsontext.line_of(self.text, key, self.offset)


def listed(path: str, text: str, document: Any) -> list[Ticket] | None:
    """The tickets of a document that has them under `tickets`."""
    if not isinstance(document, dict) or not isinstance(document.get("tickets"), list):
        return None
    offsets = chain(jsontext.offsets(text, "tickets"), repeat(0))
    return [Ticket(value, path, text, offset) for value, offset in zip(document["tickets"], offsets, strict=False)]


def predecessors(tickets: Collection[Ticket]) -> dict[str, list[str]]:
    """An edge from A to B means that A comes first."""
    found: dict[str, list[str]] = {ticket.id: [] for ticket in tickets}
    for ticket in tickets:
        for successor in ticket.successors:
            if successor in found:
                found[successor].append(ticket.id)
    return found


def faults(ticket: Ticket, known: Collection[str] | None) -> Iterator[Fault]:
    """Edges must name one of `known`, unless that is None."""
    if not isinstance(ticket.value, dict):
        yield Fault("id", "a ticket must be a JSON object")
        return
    for key in ("id", "title"):
        if not ticket.word(key):
            yield Fault(key, f"`{key}` must be a string that is not empty")
    yield from _glob_faults(ticket)
    if ticket.has("duration") and not _is_duration(ticket.get("duration")):
        yield Fault("duration", "`duration` must be a finite number above 0")
    yield from _edge_faults(ticket, known)


def _glob_faults(ticket: Ticket) -> Iterator[Fault]:
    for key in GLOB_KEYS:
        globs = ticket.words(key)
        if ticket.has(key) and ticket.get(key) != globs:
            yield Fault(key, f"`{key}` must be an array of strings")
        if any(len(glob) > MAX_LENGTH for glob in globs):
            yield Fault(key, f"a glob of `{key}` is longer than {MAX_LENGTH:,} characters")


def _is_duration(value: Any) -> bool:
    # `isinstance` would take `true` for a number.
    return type(value) in (int, float) and 0 < value < math.inf


def _edge_faults(ticket: Ticket, known: Collection[str] | None) -> Iterator[Fault]:
    edges = ticket.get("edges")
    each_has_a_target = isinstance(edges, list) and len(edges) == len(ticket.successors)
    if ticket.has("edges") and not each_has_a_target:
        yield Fault("edges", '`edges` must be an array of {"to": id}')
    if known is None:
        return
    for successor in ticket.successors:
        if successor not in known:
            yield Fault("edges", f"an edge names `{successor}`, which is no active ticket")


def item(store: str, ticket: Ticket, after: list[str], branch: str, *, folders: bool = False) -> Item:
    """With `folders`, a glob that ends in `/` means all that is below it."""
    state = OPEN
    if ticket.get("completed") is True:
        state = DONE
    return Item(
        store=store,
        id=ticket.id,
        title=ticket.word("title"),
        path=ticket.path,
        line=ticket.line(),
        state=state,
        scope=_patterns(ticket.words("scope"), folders),
        rails=_patterns(ticket.words("rails"), folders),
        after=after,
        branch=branch,
        fault=_first_glob_fault(ticket),
        text=ticket.word("body"),
    )


def _patterns(globs: list[str], folders: bool) -> list[Pattern]:
    patterns = []
    for glob in globs:
        if len(glob) > MAX_LENGTH:
            continue
        meaning = glob
        if folders and glob.endswith("/"):
            meaning = f"{glob}**"
        patterns.append(Pattern(glob, STARS, meaning))
    return patterns


def _first_glob_fault(ticket: Ticket) -> Finding | None:
    for fault in _glob_faults(ticket):
        return Finding("ticket_invalid", ticket.path, ticket.line(fault.key), fault.message, CORRECT_IT)
    return None
