"""Merging ADLC's tickets and findings."""

import posixpath
from typing import Any

from add_git import jsontext
from add_git.merge.json_values import ABSENT, documents, merge_json, values_at
from add_git.text import keep_ends
from add_git.threeway import Clash, Sides, numbered, surviving_keys


def merge(path: str, texts: Sides[str]) -> str | None:
    """Returns None if no rule fits the file. Raises Clash, or Failure if a side is not JSON."""
    name = posixpath.basename(path)
    if name == "findings.jsonl":
        return _merge_findings(texts)
    if name.endswith(".jsonl"):
        raise Clash("both sides added to this hash chain; add-git resolve can chain unsigned entries anew")
    if name == "tickets.json":
        return _merge_ticket_list(documents(texts))
    if "/ticket-archive/" in path:
        raise Clash("an archived ticket never changes, and the sides differ")
    if "/tickets/" in path:
        return _merge_ticket_file(texts)
    return None


def _merge_findings(texts: Sides[str]) -> str:
    """The base's lines come first, then both sides' new ones. A line that one side removed stays removed."""
    base, ours, theirs = texts.map(lambda text: dict.fromkeys(numbered(keep_ends(text))))
    kept = [key for key in base if key in ours and key in theirs]
    added = [key for key in ours | theirs if key not in base]
    return "".join(line for line, _ in kept + added)


def _merge_ticket_file(texts: Sides[str]) -> str:
    versions = documents(texts)
    if not texts.base:
        versions = versions._replace(base=ABSENT)
    return jsontext.pretty(_merge_ticket(versions))


def _merge_ticket(versions: Sides[Any]) -> Any:
    if versions.clashes:
        if versions.base is ABSENT:
            raise Clash("two different tickets have this id")
        if ABSENT in versions:
            raise Clash("one side removed a ticket that the other changed")
    return merge_json(versions)


def _merge_ticket_list(stores: Sides[Any]) -> str | None:
    if not all(map(_is_ticket_list, stores)):
        return None
    by_id = stores.map(_tickets_by_id)
    tickets = [_merge_ticket(values_at(by_id, key)) for key in surviving_keys(by_id)]
    # With the same tickets on every side, only the file's other keys are left to merge.
    stores = stores.map(lambda store: {**store, "tickets": tickets})
    return jsontext.pretty(merge_json(stores))


def _is_ticket_list(store: Any) -> bool:
    if not isinstance(store, dict):
        return False
    tickets = store.get("tickets", [])
    return isinstance(tickets, list) and all(isinstance(ticket, dict) for ticket in tickets)


def _tickets_by_id(store: dict[str, Any]) -> dict[tuple[str, int], Any]:
    tickets = store.get("tickets", [])
    ids = numbered(str(ticket.get("id")) for ticket in tickets)
    return dict(zip(ids, tickets, strict=True))
