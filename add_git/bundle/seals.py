"""The digests that a freeze stamp holds of a contract."""

from collections.abc import Iterator
from hashlib import sha256

from add_git.bundle import contract
from add_git.bundle.fragments import canon_value
from add_git.bundle.node import Node, per_node
from add_git.bundle.stamps import Stamp
from add_git.frontmatter.values import as_list, literal, shown
from add_git.text import encode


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
