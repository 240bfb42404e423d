"""The digests that a freeze stamp holds of a contract."""

from collections.abc import Iterator
from hashlib import sha256

from add_git.bundle import contract
from add_git.bundle.fragments import canon
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.bundle.values import as_list, literal, shown
from add_git.text import encode


def digest(text: str) -> str:
    return f"sha256:{sha256(encode(text)).hexdigest()[:16]}"


def direction(task: Node, gives: list[str] | None = None) -> str:
    parts = contract.terms(task)
    listed = parts["gives"] if gives is None else canon("\n".join(gives).split("\n"))
    return digest("\n".join([parts["RULES"], parts["CHECKS"], listed]))


def binding(task: Node) -> str:
    return digest(contract.terms(task)[contract.BOUND_IDS])


def matches(task: Node, seal: Stamp) -> bool:
    """Whether the contract is the one that was sealed, as far as the stamp has digests to tell."""
    sealed = seal.text("direction")
    same = not sealed or sealed == direction(task) or any(sealed == direction(task, each) for each in _misread(task))
    return same and seal.text("binding") in ("", binding(task))


def proves(task: Node, seal: Stamp) -> bool:
    """Whether the stamp's digests alone show that nothing in the contract has changed."""
    return (seal.text("direction"), seal.text("binding")) == (direction(task), binding(task))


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
