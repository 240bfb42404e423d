"""The digests that a freeze holds of a contract, and the text that a signature covers."""

import json
from collections.abc import Iterator
from hashlib import sha256

from add_git.base.text import encode
from add_git.bundle import contract, pins
from add_git.bundle.node import HARD_STOP, SEALS, Node, Stamp, latest, per_node
from add_git.bundle.receipts import Receipt, cited
from add_git.bundle.refs import canon_value
from add_git.bundle.values import as_list, as_text, literal, shown

SIGNATURE = "signature"
SIGNED_AS = "signed_as"
"""The node's slug when it was signed."""
NONCE = "nonce"
"""Tells two acts apart that say the same on one day, and a copy from either."""
SAW = "saw"
"""The digest of the cited receipt. With it a signature can be checked where receipts are kept out of git."""

_SIGNED_TEXT_VERSION = 1


def digest(text: str) -> str:
    return f"sha256:{sha256(encode(text)).hexdigest()[:16]}"


@per_node
def digests(task: Node) -> tuple[str, str]:
    """What a freeze stamps as `direction` and as `binding`."""
    terms = contract.terms(task)
    direction = _direction_digest(terms, terms["gives"])
    binding = digest(terms[contract.BOUND_IDS])
    return direction, binding


def matches(task: Node, seal: Stamp) -> bool:
    """Whether the contract is the one that was sealed, as far as the stamp has digests to tell."""
    direction, binding = digests(task)
    if seal.text("binding") not in ("", binding):
        return False
    sealed = seal.text("direction")
    if sealed in ("", direction):
        return True
    return sealed in _engine_directions(task)


def proves(task: Node, seal: Stamp) -> bool:
    """Whether the stamp's digests alone show that nothing in the contract has changed."""
    direction, binding = digests(task)
    return seal.text("direction") == direction and seal.text("binding") == binding


def _direction_digest(terms: dict[str, str], gives: str) -> str:
    return digest("\n".join([terms["RULES"], terms["CHECKS"], gives]))


def _engine_directions(task: Node) -> Iterator[str]:
    """The `direction` digests that the ADD engine may have stamped. A seal made that way is still honest."""
    for items in _engine_readings_of_gives(task):
        gives = canon_value("\n".join(items))
        yield _direction_digest(contract.terms(task), gives)


def _engine_readings_of_gives(task: Node) -> Iterator[list[str]]:
    """The engine reads only part of YAML, so it may digest other items than `gives` has."""
    field = task.field("gives")
    if field is None:
        return
    value = literal(field.value)
    items = [shown(item) for item in as_list(value)]
    yield items

    if isinstance(value, str):
        # It takes a single text for a list of characters, either as YAML reads it or as it is written.
        written = task.lines[field.span.start].partition(":")[2].strip()
        yield list(value)
        yield list(written)

    is_multiline = field.span.end - field.span.start > 1
    if is_multiline and not field.items:
        # It finds nothing in a value of several lines that is no block list.
        yield []

    for index, span in enumerate(field.items):
        first_line = task.lines[span.start]
        if first_line.startswith("-"):
            # It finds nothing in a list that is not indented.
            yield []
        if span.end - span.start > 1:
            # It stops after the first line of an item that has several.
            cut_item = first_line.strip()[1:].strip()
            yield [*items[:index], cut_item]


# The text that a signature covers. It holds no commit, no receipt number and nothing of the file's layout.


def signed_text(root: str, node: Node, stamp: Stamp) -> bytes:
    """`root` is the bundle's folder. Any change to this text voids the signatures that people have made."""
    earlier = node.stamps[: stamp.position]
    meaning = {
        "version": _SIGNED_TEXT_VERSION,
        "bundle": root,
        "type": node.type,
        "stamp": {key: value for key, value in stamp.values.items() if key not in (SIGNATURE, "receipt")},
        "cites_receipt": cited(node, stamp) is not None,
        "seal": _seal_of(node, stamp),
        # So that an approval cannot be moved past the stamp that took it back.
        "taken_back": sum(map(_takes_back, earlier)),
    }
    return _canonical(meaning)


def receipt_digest(receipt: Receipt) -> str:
    seen = {
        "command": receipt.node.text("computation"),
        "folder": receipt.folder,
        "exit": receipt.exit,
        "tests": receipt.outcomes,
        "files": receipt.digest,
        "needs": as_text(receipt.values.get(pins.NEEDS)),
    }
    return f"sha256:{sha256(_canonical(seen)).hexdigest()}"


def _seal_of(node: Node, stamp: Stamp) -> dict[str, str]:
    """The contract and the pins that a stamp speaks of. What another tool's freeze leaves out is read from the task."""
    seal = latest(node.stamps[: stamp.position + 1], *SEALS)
    if seal is None or node.type != "Task":
        return {}
    direction, binding = digests(node)
    terms = {"direction": seal.text("direction") or direction, "binding": seal.text("binding") or binding}
    for key in pins.FROZEN_KEYS:
        if pins.are_in(seal.values):
            terms[key] = seal.text(key)
        else:
            terms[key] = pins.packed(node.texts(key))
    return terms


def _takes_back(stamp: Stamp) -> bool:
    return stamp.act in ("reopen", "drop") or stamp.outcome == HARD_STOP


def _canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode("ascii")
