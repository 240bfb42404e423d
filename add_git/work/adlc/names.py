"""ADLC's paths, file names and hashes."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from add_git import jsontext
from add_git.text import encode

ROOT = ".adlc"
LIST, TICKETS, ARCHIVE = f"{ROOT}/tickets.json", f"{ROOT}/tickets", f"{ROOT}/ticket-archive"
LEDGER, SEGMENTS, FINDINGS = f"{ROOT}/manifest.jsonl", f"{ROOT}/manifest.d", f"{ROOT}/findings.jsonl"
POINTER, CONFIG = f"{ROOT}/current-ticket.json", f"{ROOT}/config.json"
MARKER = ".store.json"
FORMATS = {TICKETS: "adlc-ticket-directory", ARCHIVE: "adlc-ticket-archive", SEGMENTS: "adlc-manifest-segments"}

SEGMENT = re.compile(r"[a-z0-9-]{1,40}-[0-9A-HJKMNP-TV-Z]{26}\.jsonl")
NEVER_COMMITTED = re.compile(r".*\.lock|.*/manifest\.d/(?:\.lineage|.*\.tmp-.*)|.*/ticket-sync\.state\.json", re.S)


def digest(text: str) -> str:
    return sha256(encode(text)).hexdigest()


def slug(ticket_id: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", ticket_id)).lower()
    return re.sub(r"[^a-z0-9]+", "-", bare).strip("-")[:48].strip("-") or "ticket"


def shard(ticket_id: str) -> str:
    whole = ticket_id.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return f"{slug(ticket_id)}--{digest(whole)}.json"


def ticket_hash(ticket: Any) -> str:
    return digest(f"adlc:ticket:v1\0{jsontext.compact(ticket)}")


def store_hash(tickets: Iterable[Any]) -> str:
    pairs = sorted([ticket["id"], ticket_hash(ticket)] for ticket in tickets)
    return digest(f"adlc:active-store:v1\0{jsontext.compact(pairs)}")
