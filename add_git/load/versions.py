"""Recognising a node, a stamp and a receipt in another version of the bundle."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.receipts import cited, receipt_of
from add_git.bundle.stamps import Stamp
from add_git.frontmatter.values import Values, as_map, literal
from add_git.load.bundle import Bundle


class Version(NamedTuple):
    """A node in the bundle that holds it."""

    bundle: Bundle
    node: Node


def record_content(node: Node) -> tuple[Values, list[str]]:
    """What a receipt says, apart from the name of its task and the way that the file was saved."""
    values = {**node.values, "task": "", "receipt": receipt_of(node).values}
    return as_map(literal(values)), [line.rstrip() for line in node.lines[node.body_start :] if line.strip()]


def reads_alike(one: Stamp, other: Stamp) -> bool:
    return one.values.keys() == other.values.keys() and {**one.values, "receipt": ""} == {**other.values, "receipt": ""}


def _cites_alike(old: Version, before: Stamp, new: Version, after: Stamp) -> bool:
    """Whether a stamp's receipt only moved, with its task or to a free number."""
    was, now = old.bundle.receipt(old.node, before), new.bundle.receipt(new.node, after)
    if was and now:
        return record_content(was.node) == record_content(now.node)
    return was is None or (cited(old.node, before) or "").endswith(f"/{after.text('receipt').rpartition('/')[2]}")


def align(old: Version, new: Version) -> dict[int, int]:
    """The position in the new version of each old stamp that is still there, in its order."""
    if old.node is new.node:
        return {stamp.position: stamp.position for stamp in new.node.stamps}
    kept: dict[int, int] = {}
    start = 0
    for before in old.node.stamps:
        rest = new.node.stamps[start:]
        after = next((stamp for stamp in rest if stamp.values == before.values), None) or next(
            (stamp for stamp in rest if reads_alike(before, stamp) and _cites_alike(old, before, new, stamp)), None
        )
        if after:
            kept[before.position] = after.position
            start = after.position + 1
    return kept


def continues(old: Version, new: Version) -> bool:
    """Whether the old node's stamps all reappear in the new one, which is what makes a rename."""
    return old.node.type == new.node.type and 0 < len(old.node.stamps) == len(align(old, new))


def renamed_to(old: Version, bundle: Bundle, added: Iterable[Node]) -> Node | None:
    successors = [node for node in added if continues(old, Version(bundle, node))]
    if len(successors) > 1:
        # Tasks that were stamped alike on one day differ in all else.
        successors = [node for node in successors if node.text("title") == old.node.text("title")]
    return successors[0] if len(successors) == 1 else None
