"""Merging a ledger that both sides added to."""

from collections.abc import Mapping

from add_git import jsontext
from add_git.threeway import Clash, Sides
from add_git.work.adlc import ledger, names
from add_git.work.adlc.ledger import Entry

_REDO = "keep the trunk's ledger, and record your entries again"


def rechained(path: str, texts: Sides[str], ledgers: Mapping[str, list[Entry]]) -> str:
    """Ours, byte for byte, and after it the entries that only theirs has. Raises Clash."""
    chains = texts.map(ledger.entries)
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
        anchor = ledger.anchor_of(chain)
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
        prev = names.digest(line)
    return "".join(lines)
