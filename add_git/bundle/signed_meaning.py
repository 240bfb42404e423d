"""The text that a stamp's signature covers. It holds no commit, no receipt number and nothing of the file's layout."""

import json
from hashlib import sha256

from add_git.bundle import pins, seals
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt, cited
from add_git.bundle.stamps import HARD_STOP, SEALS, Stamp, latest
from add_git.frontmatter.values import as_text

SIGNATURE = "signature"
SIGNED_AS = "signed_as"
"""The node's slug when it was signed."""
NONCE = "nonce"
"""Tells two acts apart that say the same on one day, and a copy from either."""
SAW = "saw"
"""The digest of the cited receipt. With it a signature can be checked where receipts are kept out of git."""

_VERSION = 1


def of_stamp(root: str, node: Node, stamp: Stamp) -> bytes:
    """`root` is the bundle's folder. Any change to this text voids the signatures that people have made."""
    earlier = node.stamps[: stamp.position]
    meaning = {
        "version": _VERSION,
        "bundle": root,
        "type": node.type,
        "stamp": {key: value for key, value in stamp.values.items() if key not in (SIGNATURE, "receipt")},
        "cites_receipt": cited(node, stamp) is not None,
        "seal": _seal_of(node, stamp),
        # So that an approval cannot be moved past the stamp that took it back.
        "taken_back": sum(map(_takes_back, earlier)),
    }
    return _canonical(meaning)


def of_receipt(receipt: Receipt) -> str:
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
    direction, binding = seals.digests(node)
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
