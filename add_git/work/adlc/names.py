"""ADLC's paths, file names and hashes."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from add_git import jsontext
from add_git.text import encode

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

NEVER_COMMITTED = re.compile(r".*\.lock|.*/manifest\.d/(?:\.lineage|.*\.tmp-.*)|.*/ticket-sync\.state\.json", re.DOTALL)

_SEGMENT_NAME = re.compile(r"[a-z0-9-]{1,40}-[0-9A-HJKMNP-TV-Z]{26}\.jsonl")
_ACCENT = re.compile("[\u0300-\u036f]")
_MAX_SLUG_LENGTH = 48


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
