"""The digests that a freeze stamp holds of a contract."""

from collections.abc import Iterator
from hashlib import sha256

from add_git.bundle import contract
from add_git.bundle.fragments import canon
from add_git.bundle.node import Node, per_node
from add_git.bundle.stamps import Stamp
from add_git.frontmatter.values import as_list, literal, shown
from add_git.text import encode


def digest(text: str) -> str:
    return f"sha256:{sha256(encode(text)).hexdigest()[:16]}"


@per_node
def digests(task: Node) -> tuple[str, str]:
    """What a freeze stamps as `direction` and as `binding`."""
    parts = contract.terms(task)
    return _direction(parts, parts["gives"]), digest(parts[contract.BOUND_IDS])


def _direction(parts: dict[str, str], gives: str) -> str:
    return digest("\n".join([parts["RULES"], parts["CHECKS"], gives]))


def matches(task: Node, seal: Stamp) -> bool:
    """Whether the contract is the one that was sealed, as far as the stamp has digests to tell."""
    sealed, (direction, binding) = seal.text("direction"), digests(task)
    misread = (_direction(contract.terms(task), canon("\n".join(each).split("\n"))) for each in _misread(task))
    return (sealed in ("", direction) or sealed in misread) and seal.text("binding") in ("", binding)


def proves(task: Node, seal: Stamp) -> bool:
    """Whether the stamp's digests alone show that nothing in the contract has changed."""
    return (seal.text("direction"), seal.text("binding")) == digests(task)


def _misread(task: Node) -> Iterator[list[str]]:
    """What the engine makes of `gives` before it digests it. A seal made that way is still honest."""
    field = task.field("gives")
    if field is None:
        return
    value = literal(field.value)
    items = [shown(item) for item in as_list(value)]
    yield items
    if isinstance(value, str):
        yield list(value)
        yield list(task.lines[field.span.start].partition(":")[2].strip())
    if field.span.end - field.span.start > 1 and not field.items:
        yield []
    for at, span in enumerate(field.items):
        first = task.lines[span.start]
        if first.startswith("-"):
            yield []
        if span.end - span.start > 1:
            yield [*items[:at], first.strip()[1:].strip()]
