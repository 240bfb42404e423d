"""A few facts about every node, kept between runs so that a commit hook need read only what changed.

The cache is never truth. It names the commit that it describes, git says what differs from that commit, and a file
that is absent, damaged or from another version is worked out again.
"""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

from add_git import __version__, disk
from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.git.snapshot import SYMLINK
from add_git.load.bundle import Bundle
from add_git.text import encode

# Below this many nodes a cache saves nothing, and below this many changes it is not worth writing again.
WORTH_KEEPING = 100


class Summary(NamedTuple):
    name: str
    of: Callable[[Node], Any]
    """From one node alone to a JSON value. None leaves the node out."""
    with_records: bool = False


def folder(repo: Repository) -> str:
    return os.path.join(repo.common_dir, "add-git")


def summaries(bundle: Bundle, summary: Summary) -> dict[str, Any]:
    """By path."""
    commit = bundle.snapshot.commit or bundle.repo.head
    if bundle.is_read or not commit:
        return _fresh(bundle, summary, bundle.files)
    key = f"{__version__} {summary.name} {bundle.root} {bundle.ignore!r}"
    file = os.path.join(folder(bundle.repo), f"{summary.name}-{crc32(encode(key)):08x}.json")
    committed = bundle.at(commit)
    facts, links, changed = {}, [], None
    with suppress(OSError, ValueError, Failure):
        known, facts, links = _load(file, key)
        changed = committed.own(committed.snapshot.changed_since(known)) if known != commit else []
    if changed is None:
        facts, links, changed = {}, [], list(committed.files)
    links = _update(facts, links, committed, summary, changed)
    if len(changed) >= WORTH_KEEPING:
        with suppress(OSError):
            _save(file, key, [commit, facts, links])
    if bundle is not committed:
        _update(facts, links, bundle, summary, bundle.own(bundle.snapshot.changed_since(commit)))
    return facts


def _fresh(bundle: Bundle, summary: Summary, paths: Iterable[str]) -> dict[str, Any]:
    wanted = [path for path in paths if summary.with_records or not layout.record_owner(path)]
    return {node.path: facts for node in bundle.nodes(wanted) if (facts := summary.of(node)) is not None}


def _update(facts: dict[str, Any], links: list[str], bundle: Bundle, summary: Summary, changed: list[str]) -> list[str]:
    """A link stands for its target, so it is read every time. Returns the links that there are now."""
    paths = [*changed, *links]
    for path in paths:
        facts.pop(path, None)
    facts.update(_fresh(bundle, summary, paths))
    return sorted({path for path in paths if (entry := bundle.entry(path)) and entry.mode == SYMLINK})


def _load(file: str, key: str) -> Any:
    with open(file, "rb") as source:
        checksum, data = source.readline(), source.read()
    if int(checksum) != crc32(data, crc32(encode(key))):
        raise ValueError("damaged")
    return json.loads(data)


def _save(file: str, key: str, content: Any) -> None:
    text = json.dumps(content, separators=(",", ":"))
    disk.write(file, f"{crc32(text.encode(), crc32(encode(key)))}\n{text}")
