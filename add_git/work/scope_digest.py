"""The digest of a scope, and how it differs from a receipt's."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import is_bytecode
from add_git.git.snapshot import SYMLINK, Snapshot
from add_git.load.bundle import Bundle
from add_git.text import decode


class Freshness(NamedTuple):
    """Full paths that differ from what the run saw."""

    changed: list[str]
    added: list[str]
    vanished: list[str]
    unhashed: bool = False
    """The task has a scope, but the run recorded no digest of it."""

    @property
    def is_fresh(self) -> bool:
        return not any(self)

    def lines(self) -> list[str]:
        if self.unhashed:
            return ["the run recorded no digest of the scope"]
        groups = {"changed": self.changed, "added": self.added, "vanished": self.vanished}
        return [f"{label:8} {path}" for label, paths in groups.items() for path in paths]


def scope_digest(bundle: Bundle, task: Node) -> dict[str, str]:
    """Blob ids by path, relative to the bundle's parent as in a receipt."""
    files = _scope_files(bundle, task)
    return {posixpath.relpath(f"/{path}", f"/{bundle.parent}"): blob for path, blob in files.items()}


def freshness(bundle: Bundle, runs: Sequence[tuple[Node, Receipt]]) -> list[Freshness]:
    """Each receipt against its task's scope in this bundle's snapshot."""
    snapshot = bundle.snapshot
    snapshot.prepare(entry.folder for task, _ in runs for entry in bundle.scope(task.texts("scope")))
    results = [_compare(bundle, task, receipt) for task, receipt in runs]
    # The engine also hashes ignored files, which no commit will ever hold.
    vanished = {path for result in results for path in result.vanished}
    snapshot.prepare(vanished)
    untracked = [path for path in vanished if not snapshot.entry(path)]
    ignored = snapshot.ignored(untracked) if untracked else set()
    if not ignored:
        return results
    return [result._replace(vanished=[path for path in result.vanished if path not in ignored]) for result in results]


def compare_versions(then: Bundle, now: Bundle, task: Node) -> Freshness:
    """A task's scope in one version against the same scope in another."""
    return _difference(_scope_files(then, task), _scope_files(now, task))


def _difference(seen: dict[str, str], now: dict[str, str]) -> Freshness:
    changed = (path for path in now.keys() & seen.keys() if now[path] != seen[path])
    return Freshness(sorted(changed), sorted(now.keys() - seen.keys()), sorted(seen.keys() - now.keys()))


def _scope_files(bundle: Bundle, task: Node) -> dict[str, str]:
    entries, found = bundle.scope(task.texts("scope")), dict[str, str]()
    bundle.snapshot.prepare(entry.folder for entry in entries)
    for entry in entries:
        files = bundle.snapshot.files(entry.folder)
        found |= {path: file.id for path, file in files.items() if entry.is_whole_folder or entry.holds(path)}
    # One search shows that there is nothing to leave out, as there seldom is.
    names = "\0".join(found)
    if bundle.root in names or "__pycache__" in names or ".pyc" in names or ".pyo" in names:
        return {path: blob for path, blob in found.items() if _counts(bundle, task, path)}
    return found


def _counts(bundle: Bundle, task: Node, path: str) -> bool:
    """Leaves out bytecode, and the files that recording the evidence itself rewrites."""
    own = path.removeprefix(f"{bundle.root}/")
    if own != path and (own in (task.path, *layout.COMPILED) or layout.record_owner(own)):
        return False
    return not is_bytecode(path)


def _compare(bundle: Bundle, task: Node, receipt: Receipt) -> Freshness:
    digest = receipt.digest
    if digest is None:
        return Freshness([], [], [], unhashed=bool(task.texts("scope")))
    now = _scope_files(bundle, task)
    if not bundle.parent and digest == now:
        return Freshness([], [], [])
    seen = {posixpath.normpath(posixpath.join(bundle.parent, path)): blob for path, blob in digest.items()}
    found = _difference(seen, now)
    return found._replace(
        changed=[path for path in found.changed if _link_target(bundle.snapshot, path) != seen[path]],
        vanished=[path for path in found.vanished if _counts(bundle, task, path)],
    )


def _link_target(snapshot: Snapshot, path: str) -> str | None:
    """The engine hashes what a symbolic link points to, where git hashes the link."""
    entry = snapshot.entry(path)
    if not entry or entry.mode != SYMLINK:
        return None
    target = posixpath.join(posixpath.dirname(path), decode(snapshot.read(path) or b""))
    return snapshot.blob(posixpath.normpath(target))
