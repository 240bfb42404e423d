"""What a verb that writes has to say."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from add_git.bundle.node import Node
from add_git.load.bundle import Bundle


class Done(NamedTuple):
    lines: list[str]
    next: str = ""
    """What to do next."""
    facts: Mapping[str, Any] = {}
    """The same for a program: keys of the JSON document."""


def node_facts(bundle: Bundle, node: Node) -> dict[str, Any]:
    """The slug is under the node's type, such as `task` or `milestone`."""
    return {node.type.lower(): node.slug, "path": bundle.full(node.path), "status": node.status}


def stamp_facts(bundle: Bundle, node: Node) -> dict[str, Any]:
    """Of a node that has just been stamped."""
    return {**node_facts(bundle, node), "stamp": dict(node.stamps[-1].values)}
