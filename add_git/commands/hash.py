"""`hash`: git's blob id for each file in a task's scope."""

from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.receipts import digest_rows
from add_git.git.snapshot import Snapshot
from add_git.load import discovery
from add_git.work import resolver
from add_git.work.scope_digest import scope_digest


class HashedScope(NamedTuple):
    task: Node
    rows: list[dict[str, str]]
    """Each file's `path` and `blob`, as a receipt has them."""


def hash_scope(snapshot: Snapshot, name: str) -> HashedScope:
    bundle, task = resolver.find_node(discovery.required(snapshot), name)
    return HashedScope(task, digest_rows(scope_digest(bundle, task)))
