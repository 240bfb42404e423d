"""A few facts about every node, kept between runs so that a commit hook need read only what changed.

No result depends on the cache. It names the commit that it describes, and git says what differs from that commit.
A file that is absent, damaged or from another version is worked out again.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

from add_git import __version__
from add_git.base.errors import Failure
from add_git.base.text import encode
from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.git import cache_file
from add_git.work.bundle import Bundle

# Below this many nodes a cache saves nothing, and below this many changes it is not worth writing again.
WORTH_KEEPING = 100


class Summary(NamedTuple):
    name: str
    of: Callable[[Node], Any]
    """From one node alone to a JSON value. None leaves the node out."""
    with_records: bool = False


class _Facts:
    """One summary of the nodes of one snapshot."""

    def __init__(self, by_path: dict[str, Any], links: list[str]) -> None:
        self.by_path = by_path
        self.links = links

    def update(self, bundle: Bundle, summary: Summary, changed: list[str]) -> None:
        # A link stands for its target, so it is read every time.
        paths = [*changed, *self.links]
        for path in paths:
            self.by_path.pop(path, None)
        self.by_path.update(_summarise(bundle, summary, paths))
        self.links = sorted(set(filter(bundle.is_link, paths)))


def summaries(bundle: Bundle, summary: Summary) -> dict[str, Any]:
    """The summary of every node, by path."""
    commit = bundle.snapshot.commit or bundle.repo.head
    if bundle.is_read or not commit:
        return _summarise(bundle, summary, bundle.files)
    committed = bundle.at(commit)
    facts = _of_commit(committed, commit, summary)
    if bundle is not committed:
        facts.update(bundle, summary, _changed_since(bundle, commit))
    return facts.by_path


def _of_commit(bundle: Bundle, commit: str, summary: Summary) -> _Facts:
    key = f"{__version__} {summary.name} {bundle.root} {bundle.ignore!r}"
    seed = crc32(encode(key))
    file = os.path.join(bundle.repo.cache_folder, f"{summary.name}-{seed:08x}.json")
    try:
        cached_commit, facts = _load(file, seed)
        changed = _changed_since(bundle, cached_commit)
    except (OSError, ValueError, Failure):
        facts = _Facts({}, [])
        changed = list(bundle.files)
    facts.update(bundle, summary, changed)
    if len(changed) >= WORTH_KEEPING:
        with suppress(OSError):
            _save(file, seed, commit, facts)
    return facts


def _changed_since(bundle: Bundle, commit: str) -> list[str]:
    if bundle.snapshot.commit == commit:
        return []
    return bundle.own(bundle.snapshot.changed_since(commit))


def _summarise(bundle: Bundle, summary: Summary, paths: Iterable[str]) -> dict[str, Any]:
    if not summary.with_records:
        paths = [path for path in paths if not layout.record_owner(path)]
    found = {}
    for node in bundle.nodes(paths):
        facts = summary.of(node)
        if facts is not None:
            found[node.path] = facts
    return found


def _load(file: str, seed: int) -> tuple[str, _Facts]:
    commit, by_path, links = cache_file.read(file, seed)
    return commit, _Facts(by_path, links)


def _save(file: str, seed: int, commit: str, facts: _Facts) -> None:
    cache_file.write(file, seed, [commit, facts.by_path, facts.links])
