"""ADLC's hash-chained ledger: a root, and segments that are anchored in it or in each other."""

import hmac
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from add_git import jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.text import BOM, encode, keep_ends
from add_git.threeway import Clash, Sides
from add_git.work.adlc import names
from add_git.work.order import cycles

_SIGNED_BY_V1 = ("seq", "gate", "ts", "ticket", "data", "files", "prev")
_REDO = "keep the trunk's ledger, and record your entries again"
_RESTORE = "restore the ledger from history; after a merge, redo it and run add-git resolve"


class Entry(NamedTuple):
    line: int
    text: str
    value: dict[str, Any] | Failure

    def get(self, key: str) -> Any:
        return self.value.get(key) if isinstance(self.value, dict) else None


def entries(text: str) -> list[Entry]:
    return [Entry(*row) for row in jsontext.rows(text)]


def signature(entry: dict[str, Any], key: str) -> str:
    if entry.get("sigVersion") == 2:
        signed = jsontext.compact({name: value for name, value in entry.items() if name not in ("sig", "segment")})
    else:
        signed = jsontext.compact({name: entry[name] for name in _SIGNED_BY_V1 if name in entry}, sort=False)
    return hmac.digest(encode(key), encode(signed), "sha256").hex()


def malformed(path: str, chain: list[Entry]) -> Iterator[Finding]:
    for entry in chain:
        if isinstance(entry.value, Failure):
            yield Finding(
                "ledger_malformed", path, entry.line, entry.value.message, "restore the line from history", entry.text
            )


def _broken(path: str, entry: Entry, message: str, fix: str = _RESTORE) -> Finding:
    return Finding("ledger_broken", path, entry.line, message, fix, f"{message} {entry.text}")


def _hash_as_written(entry: Entry) -> str:
    """The hash that a line had before an editor or a checkout added to it."""
    return names.digest(entry.text.removeprefix(BOM).rstrip())


def chain_problems(path: str, chain: list[Entry]) -> Iterator[Finding]:
    yield from malformed(path, chain)
    prev, seq = None, 0
    for at, entry in enumerate(chain):
        if isinstance(entry.value, dict):
            if at and entry.get("prev") != prev and entry.get("prev") == _hash_as_written(chain[at - 1]):
                message = "CRLF line ends, trailing spaces or a byte order mark have broken the chain"
                yield _broken(path, entry, message, "restore its bytes; add-git install marks ledgers -text")
                return
            if entry.get("prev") != prev:
                yield _broken(
                    path, entry, "`prev` is not the hash of the line before" if at else "`prev` must be null at first"
                )
            elif type(entry.get("seq")) not in (int, float) or entry.get("seq") != seq + 1:
                yield _broken(path, entry, f"`seq` must be {seq + 1}")
            if "anchor" in entry.value and (at or path == names.LEDGER):
                yield _broken(path, entry, "only a segment's first entry has an anchor")
        prev, seq = names.digest(entry.text), entry.get("seq") if type(entry.get("seq")) is int else seq + 1


def signature_problems(path: str, chain: list[Entry], key: str) -> Iterator[Finding]:
    signing = False
    for entry in chain:
        if not isinstance(entry.value, dict):
            continue
        signed = entry.get("sig") is not None
        signing = signing or signed
        if signing and not (
            signed and hmac.compare_digest(ascii(entry.get("sig")), ascii(signature(entry.value, key)))
        ):
            message = "the signature is wrong" if signed else "this entry is unsigned, and follows a signed one"
            fix = "check ADLC_MANIFEST_KEY; if it is right, take the entry out and record it again"
            yield Finding("ledger_signature", path, entry.line, message, fix, entry.text)


def _anchor(chain: list[Entry]) -> tuple[str, Any, Any] | None:
    """The ledger's path, the `seq` and the hash that a segment's first entry names."""
    anchor = chain[0].get("anchor") if chain else None
    if not isinstance(anchor, dict):
        return None
    segment = anchor.get("segment")
    return (
        names.LEDGER if segment == "root" else f"{names.SEGMENTS}/{segment}",
        anchor.get("seq"),
        anchor.get("lineHash"),
    )


def anchor_problems(ledgers: Mapping[str, list[Entry]]) -> Iterator[Finding]:
    anchored = {}
    for path, chain in ledgers.items():
        if path == names.LEDGER or not chain or not isinstance(chain[0].value, dict):
            continue
        if anchor := _anchor(chain):
            target, seq, line_hash = anchor
            anchored[path] = [target]
            named = ledgers.get(target, [])[seq - 1 : seq] if type(seq) is int and seq > 0 else []
            if not named or names.digest(named[0].text) != line_hash:
                yield _broken(path, chain[0], f"its anchor matches no line of {target}")
        elif ledgers.get(names.LEDGER) or chain[0].value.get("anchor", "") is not None:
            yield _broken(
                path, chain[0], "a segment's first entry needs an anchor, which is null only while the root is empty"
            )
    for cycle in cycles(anchored):
        yield _broken(cycle[0], ledgers[cycle[0]][0], "the segments' anchors form a cycle")


def rechained(path: str, texts: Sides[str], ledgers: Mapping[str, list[Entry]]) -> str:
    """Ours, byte for byte, and after it the entries that only theirs has. Raises Clash."""
    base, ours, theirs = texts.map(entries)
    if any(isinstance(entry.value, Failure) for entry in (*ours, *theirs)):
        raise Clash("a line of it is malformed")
    if [entry.text for entry in theirs[: len(base)]] != [entry.text for entry in base]:
        raise Clash("one side rewrote its earlier lines")
    kept = {entry.text for entry in ours}
    moving = [entry for entry in theirs[len(base) :] if entry.text not in kept]
    if moving and any(entry.get("sig") is not None for entry in (*ours, *theirs)):
        raise Clash(f"its entries are signed, and chaining them anew would void the signatures; {_REDO}")
    hashes = {names.digest(entry.text) for entry in moving}
    if any((anchor := _anchor(chain)) and anchor[0] == path and str(anchor[2]) in hashes for chain in ledgers.values()):
        raise Clash(f"a segment is anchored at a line that would move; {_REDO}")
    lines = [line if line.endswith("\n") else f"{line}\n" for line in keep_ends(texts.ours)]
    last = ours[-1].text if ours else None
    for seq, entry in enumerate(moving, len(ours) + 1):
        last = jsontext.with_scalars(entry.text, {"seq": seq, "prev": last and names.digest(last)})
        lines.append(f"{last}\n")
    return "".join(lines)
