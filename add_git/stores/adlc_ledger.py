"""ADLC's hash-chained ledger: checking it, and merging one that both sides added to.

A ledger is a root, and segments that are anchored in it or in each other.
"""

import hmac
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from add_git.base import jsontext
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import BOM, encode
from add_git.base.threeway import Clash, Sides
from add_git.stores import adlc_files
from add_git.work.store import cycles

_SIGNED_BY_V1 = ("seq", "gate", "ts", "ticket", "data", "files", "prev")
_UNSIGNED_BY_V2 = ("sig", "segment")
_RESTORE = "restore the ledger from history; after a merge, redo it and run add-git resolve"

_REDO = "keep the trunk's ledger, and record your entries again"


class Entry(NamedTuple):
    line: int
    text: str
    value: dict[str, Any] | Failure

    @property
    def is_malformed(self) -> bool:
        return isinstance(self.value, Failure)

    @property
    def is_signed(self) -> bool:
        return self.get("sig") is not None

    @property
    def digest(self) -> str:
        return adlc_files.digest(self.text)

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def get(self, key: str) -> Any:
        if isinstance(self.value, Failure):
            return None
        return self.value.get(key)


class Anchor(NamedTuple):
    """The line of another ledger that a segment starts from."""

    path: str
    seq: Any
    digest: Any


def entries(text: str) -> list[Entry]:
    return [Entry(*row) for row in jsontext.rows(text)]


def malformed(path: str, chain: list[Entry]) -> Iterator[Finding]:
    for entry in chain:
        if isinstance(entry.value, Failure):
            fix = "restore the line from history"
            yield Finding("ledger_malformed", path, entry.line, entry.value.message, fix, subject=entry.text)


def chain_problems(path: str, chain: list[Entry]) -> Iterator[Finding]:
    yield from malformed(path, chain)
    previous = None
    seq = 1
    for entry in chain:
        if previous and _only_white_space_broke_link(previous, entry):
            message = "CRLF line ends, trailing spaces or a byte order mark have broken the chain"
            yield _broken(path, entry, message, "restore its bytes; add-git install marks ledgers -text")
            return
        if not entry.is_malformed:
            for message in _link_faults(path, previous, entry, seq):
                yield _broken(path, entry, message)
        # Counting on from a wrong number makes one gap one finding.
        if type(entry.get("seq")) is int:
            seq = entry.get("seq")
        seq += 1
        previous = entry


def _only_white_space_broke_link(previous: Entry, entry: Entry) -> bool:
    """Whether the link held until an editor or a checkout added to the line before."""
    as_written = previous.text.removeprefix(BOM).rstrip()
    return as_written != previous.text and entry.get("prev") == adlc_files.digest(as_written)


def _link_faults(path: str, previous: Entry | None, entry: Entry, seq: int) -> Iterator[str]:
    if previous is None and entry.get("prev") is not None:
        yield "`prev` must be null at first"
    elif previous and entry.get("prev") != previous.digest:
        yield "`prev` is not the hash of the line before"
    elif type(entry.get("seq")) not in (int, float) or entry.get("seq") != seq:
        yield f"`seq` must be {seq}"
    starts_a_segment = previous is None and path != adlc_files.LEDGER
    if entry.has("anchor") and not starts_a_segment:
        yield "only a segment's first entry has an anchor"


def signature(entry: dict[str, Any], key: str) -> str:
    if entry.get("sigVersion") == 2:
        signed = jsontext.compact({name: value for name, value in entry.items() if name not in _UNSIGNED_BY_V2})
    else:
        signed = jsontext.compact({name: entry[name] for name in _SIGNED_BY_V1 if name in entry}, sort=False)
    return hmac.digest(encode(key), encode(signed), "sha256").hex()


def signature_problems(path: str, chain: list[Entry], key: str) -> Iterator[Finding]:
    """Once an entry is signed, every later one must be."""
    follows_a_signed_entry = False
    for entry in chain:
        if isinstance(entry.value, Failure):
            continue
        if entry.is_signed:
            follows_a_signed_entry = True
            if not _is_signed_with(entry.value, key):
                yield _bad_signature(path, entry, "the signature is wrong")
        elif follows_a_signed_entry:
            yield _bad_signature(path, entry, "this entry is unsigned, and follows a signed one")


def _is_signed_with(entry: dict[str, Any], key: str) -> bool:
    # `compare_digest` takes only ASCII, and the file may hold anything.
    return hmac.compare_digest(ascii(entry["sig"]), ascii(signature(entry, key)))


def _bad_signature(path: str, entry: Entry, message: str) -> Finding:
    fix = "check ADLC_MANIFEST_KEY; if it is right, take the entry out and record it again"
    return Finding("ledger_signature", path, entry.line, message, fix, subject=entry.text)


def _anchor_of(chain: list[Entry]) -> Anchor | None:
    if not chain or not isinstance(chain[0].get("anchor"), dict):
        return None
    written = chain[0].get("anchor")
    path = f"{adlc_files.SEGMENTS}/{written.get('segment')}"
    if written.get("segment") == "root":
        path = adlc_files.LEDGER
    return Anchor(path, written.get("seq"), written.get("lineHash"))


def anchor_problems(ledgers: Mapping[str, list[Entry]]) -> Iterator[Finding]:
    anchored_in = {}
    for path, chain in ledgers.items():
        if path == adlc_files.LEDGER or not chain or chain[0].is_malformed:
            continue
        anchor = _anchor_of(chain)
        if anchor is None:
            yield from _missing_anchor(path, chain[0], ledgers)
            continue
        anchored_in[path] = [anchor.path]
        if not _matches_a_line(anchor, ledgers.get(anchor.path, [])):
            yield _broken(path, chain[0], f"its anchor matches no line of {anchor.path}")
    for cycle in cycles(anchored_in):
        path = cycle[0]
        yield _broken(path, ledgers[path][0], "the segments' anchors form a cycle")


def _missing_anchor(path: str, first: Entry, ledgers: Mapping[str, list[Entry]]) -> Iterator[Finding]:
    is_null = first.has("anchor") and first.get("anchor") is None
    if ledgers.get(adlc_files.LEDGER) or not is_null:
        yield _broken(
            path, first, "a segment's first entry needs an anchor, which is null only while the root is empty"
        )


def _matches_a_line(anchor: Anchor, chain: list[Entry]) -> bool:
    if type(anchor.seq) is not int or not 1 <= anchor.seq <= len(chain):
        return False
    return bool(chain[anchor.seq - 1].digest == anchor.digest)


def _broken(path: str, entry: Entry, message: str, fix: str = _RESTORE) -> Finding:
    return Finding("ledger_broken", path, entry.line, message, fix, subject=f"{message} {entry.text}")


# Merging a ledger that both sides added to


def rechained(path: str, texts: Sides[str], ledgers: Mapping[str, list[Entry]]) -> str:
    """Ours, byte for byte, and after it the entries that only theirs has. Raises Clash."""
    chains = texts.map(entries)
    moving = _only_theirs(chains)
    if moving and any(entry.is_signed for entry in [*chains.ours, *chains.theirs]):
        raise Clash(f"its entries are signed, and chaining them anew would void the signatures; {_REDO}")
    if _holds_an_anchor(path, moving, ledgers):
        raise Clash(f"a segment is anchored at a line that would move; {_REDO}")

    kept = texts.ours
    if kept and not kept.endswith("\n"):
        kept += "\n"
    return kept + _chained_after(chains.ours, moving)


def _only_theirs(chains: Sides[list[Entry]]) -> list[Entry]:
    if any(entry.is_malformed for entry in [*chains.ours, *chains.theirs]):
        raise Clash("a line of it is malformed")
    old_length = len(chains.base)
    if _texts(chains.theirs[:old_length]) != _texts(chains.base):
        raise Clash("one side rewrote its earlier lines")
    ours = set(_texts(chains.ours))
    return [entry for entry in chains.theirs[old_length:] if entry.text not in ours]


def _texts(chain: list[Entry]) -> list[str]:
    return [entry.text for entry in chain]


def _holds_an_anchor(path: str, moving: list[Entry], ledgers: Mapping[str, list[Entry]]) -> bool:
    digests = {entry.digest for entry in moving}
    for chain in ledgers.values():
        anchor = _anchor_of(chain)
        if anchor and anchor.path == path and str(anchor.digest) in digests:
            return True
    return False


def _chained_after(chain: list[Entry], moving: list[Entry]) -> str:
    prev = None
    if chain:
        prev = chain[-1].digest
    lines = []
    for seq, entry in enumerate(moving, len(chain) + 1):
        line = jsontext.with_scalars(entry.text, {"seq": seq, "prev": prev})
        lines.append(f"{line}\n")
        prev = adlc_files.digest(line)
    return "".join(lines)
