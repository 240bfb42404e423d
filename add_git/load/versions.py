"""Recognising a node, a stamp and a receipt in another version of the bundle."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from add_git.bundle.node import Node, per_node
from add_git.bundle.receipts import cited, receipt_of
from add_git.bundle.stamps import Stamp
from add_git.frontmatter.values import literal
from add_git.load.bundle import Bundle


class Version(NamedTuple):
    """A node in the bundle that holds it."""

    bundle: Bundle
    node: Node


@per_node
def record_content(node: Node) -> str:
    """What a receipt says, apart from the name of its task and the way that the file was saved."""
    values = {**node.values, "task": "", "receipt": receipt_of(node).values}
    body = [line.rstrip() for line in node.lines[node.body_start :] if line.strip()]
    return json.dumps([literal(values), body], sort_keys=True)


def stamp_key(stamp: Stamp) -> str:
    """Stamps that read alike have one key, by which a renamed node is looked up."""
    return json.dumps({**stamp.values, "receipt": ""}, sort_keys=True)


def reads_alike(one: Stamp, other: Stamp) -> bool:
    """Whether two stamps differ at most in the receipt that they cite."""
    if one.values.keys() != other.values.keys():
        return False
    return {**one.values, "receipt": ""} == {**other.values, "receipt": ""}


def _cites_alike(old: Version, before: Stamp, new: Version, after: Stamp) -> bool:
    """Whether a stamp's receipt only moved, with its task or to a free number."""
    old_receipt = old.bundle.receipt(old.node, before)
    new_receipt = new.bundle.receipt(new.node, after)
    if old_receipt is None:
        return True
    if new_receipt:
        return record_content(old_receipt.node) == record_content(new_receipt.node)
    old_path = cited(old.node, before) or ""
    new_name = after.text("receipt").rpartition("/")[2]
    return old_path.endswith(f"/{new_name}")


def _cites_same_file(old: Version, before: Stamp, new: Version) -> bool:
    path = cited(old.node, before)
    return not path or old.bundle.entry(path) == new.bundle.entry(path)


def _same_stamp(old: Version, before: Stamp, new: Version, start: int) -> Stamp | None:
    """The old stamp in the new version, at `start` or later.

    An exact copy wins, unless its receipt took another number: then the copy is the stamp of the other side's run.
    """
    stamps = new.node.stamps
    positions = range(start, len(stamps))
    copy = next((stamps[position] for position in positions if stamps[position].values == before.values), None)
    if copy and (_cites_same_file(old, before, new) or _cites_alike(old, before, new, copy)):
        return copy
    return _first_alike(old, before, new, stamps[start:]) or copy


def _renumbered_run(old: Version, before: Stamp, new: Version, taken: Iterable[int]) -> Stamp | None:
    """The stamp of a run that gave its number to another, wherever it now stands.

    Two branches can give two runs opposite numbers and places, and no merge of them can keep both orders.
    """
    if before.act != "run" or _cites_same_file(old, before, new):
        return None
    if not new.bundle.has(cited(old.node, before) or "") or not old.bundle.receipt(old.node, before):
        return None
    positions = set(taken)
    free = [stamp for stamp in new.node.stamps if stamp.position not in positions]
    return _first_alike(old, before, new, [stamp for stamp in free if stamp.values != before.values])


def _first_alike(old: Version, before: Stamp, new: Version, stamps: Iterable[Stamp]) -> Stamp | None:
    for stamp in stamps:
        if reads_alike(before, stamp) and _cites_alike(old, before, new, stamp):
            return stamp
    return None


def align(old: Version, new: Version) -> dict[int, int]:
    """The position in the new version of each old stamp that is still there, in its order."""
    if old.node is new.node:
        return {stamp.position: stamp.position for stamp in new.node.stamps}
    kept: dict[int, int] = {}
    start = 0
    for before in old.node.stamps:
        renumbered = _renumbered_run(old, before, new, kept.values())
        if renumbered:
            kept[before.position] = renumbered.position
            continue
        after = _same_stamp(old, before, new, start)
        if after:
            kept[before.position] = after.position
            start = after.position + 1
    return kept


def continues(old: Version, new: Version) -> bool:
    """Whether the old node's stamps all reappear in the new one, which is what makes a rename."""
    if old.node.type != new.node.type or not old.node.stamps:
        return False
    return len(align(old, new)) == len(old.node.stamps)


def renamed_to(old: Version, bundle: Bundle, added: Iterable[Node]) -> Node | None:
    successors = [node for node in added if continues(old, Version(bundle, node))]
    if len(successors) > 1:
        # Tasks that were stamped on one day can have the same stamps, so the title decides.
        successors = [node for node in successors if node.text("title") == old.node.text("title")]
    if len(successors) == 1:
        return successors[0]
    return None
