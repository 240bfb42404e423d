"""Merging ADLC's files."""

import posixpath
from typing import Any

from add_git import jsontext
from add_git.merge.json_values import ABSENT, documents, merge_json
from add_git.text import keep_ends
from add_git.threeway import Clash, Sides, numbered, surviving_keys


def merge(path: str, texts: Sides[str]) -> str | None:
    name = posixpath.basename(path)
    if name == "findings.jsonl":
        return _findings(texts)
    if name.endswith(".jsonl"):
        raise Clash("both sides added to this hash chain; add-git resolve can chain unsigned entries anew")
    if name == "tickets.json":
        return _ticket_list(documents(texts))
    if "/ticket-archive/" in path:
        raise Clash("an archived ticket never changes, and the sides differ")
    base, ours, theirs = documents(texts)
    return (
        jsontext.pretty(_ticket(Sides(base if texts.base else ABSENT, ours, theirs))) if "/tickets/" in path else None
    )


def _findings(texts: Sides[str]) -> str:
    """The base's lines, then both sides' new ones. A line that one side removed stays removed."""
    base, ours, theirs = texts.map(lambda text: dict.fromkeys(numbered(keep_ends(text))))
    kept = [line for line in base if line in ours and line in theirs]
    return "".join(line for line, _ in [*kept, *(line for line in ours | theirs if line not in base)])


def _ticket(versions: Sides[Any]) -> Any:
    if versions.clashes and ABSENT in versions:
        added = versions.base is ABSENT
        raise Clash(
            "two different tickets have this id" if added else "one side removed a ticket that the other changed"
        )
    return merge_json(versions)


def _ticket_list(stores: Sides[Any]) -> str | None:
    lists: Sides[Any] = stores.map(lambda store: store.get("tickets", []) if isinstance(store, dict) else None)
    if not all(isinstance(side, list) and all(isinstance(each, dict) for each in side) for side in lists):
        return None
    by_id = lists.map(lambda side: dict(zip(numbered(str(each.get("id")) for each in side), side, strict=True)))
    tickets = [_ticket(Sides(*(side.get(key, ABSENT) for side in by_id))) for key in surviving_keys(by_id)]
    return jsontext.pretty(merge_json(stores.map(lambda store: {**store, "tickets": tickets})))
