"""Whether a receipt still matches the files of its task's scope."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git.base.text import decode
from add_git.bundle import layout
from add_git.bundle.globs import Glob, is_covered
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import Paths, ScopeEntry, held, holds, is_bytecode
from add_git.git import hasher
from add_git.git.snapshot import SYMLINK, Snapshot
from add_git.source.file_kinds import is_changelog, is_lock_file
from add_git.work import config
from add_git.work.bundle import Bundle
from add_git.work.config import Config
from add_git.work.floor import sensitive_paths
from add_git.work.view import BundleView

FRESH = "fresh"
STALE = "stale"
UNSCOPED = "unscoped"
NO_RECEIPT = "no-receipt"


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

    @property
    def paths(self) -> list[str]:
        return [*self.changed, *self.added, *self.vanished]

    def without(self, paths: Iterable[str]) -> "Freshness":
        left_out = set(paths)
        return self._replace(
            changed=[path for path in self.changed if path not in left_out],
            added=[path for path in self.added if path not in left_out],
            vanished=[path for path in self.vanished if path not in left_out],
        )

    def lines(self) -> list[str]:
        if self.unhashed:
            return ["the run recorded no digest of the scope"]
        lines = []
        for label, paths in [("changed", self.changed), ("added", self.added), ("vanished", self.vanished)]:
            lines += [f"{label:8} {path}" for path in paths]
        return lines


class ReceiptState(NamedTuple):
    """A task's latest receipt, and how the scope differs from what that run saw."""

    view: BundleView
    task: Node
    receipt: Receipt | None
    difference: Freshness

    @property
    def bundle(self) -> Bundle:
        return self.view.bundle

    @property
    def state(self) -> str:
        if not self.receipt:
            return NO_RECEIPT
        if not self.difference.is_fresh:
            return STALE
        if not self.task.texts("scope"):
            return UNSCOPED
        return FRESH


def receipt_states(view: BundleView, tasks: Sequence[Node]) -> list[ReceiptState]:
    """The state of each task, with all scopes hashed in one go."""
    bundle = view.bundle
    receipts = [bundle.latest_receipt(task) for task in tasks]
    runs = [(task, receipt) for task, receipt in zip(tasks, receipts, strict=True) if receipt]
    differences = iter(_unseen_by_each(view, runs))
    states = []
    for task, receipt in zip(tasks, receipts, strict=True):
        difference = Freshness([], [], [])
        if receipt:
            difference = next(differences)
        states.append(ReceiptState(view, task, receipt, difference))
    return states


def receipt_state(view: BundleView, task: Node) -> ReceiptState:
    return receipt_states(view, [task])[0]


def unseen_by(receipt: Receipt, view: BundleView, task: Node) -> Freshness:
    """What the task's scope has in this version of the bundle that a run did not see."""
    return _unseen_by_each(view, [(task, receipt)])[0]


def _unseen_by_each(view: BundleView, runs: Sequence[tuple[Node, Receipt]]) -> list[Freshness]:
    tasks = [task for task, _ in runs]
    return without_shared(view, zip(tasks, freshness(view.bundle, runs), strict=True))


# The digest of a scope, and how it differs from a receipt's


def scope_digest(bundle: Bundle, task: Node) -> dict[str, str]:
    """Blob ids by path, relative to the bundle's parent as in a receipt."""
    files = _scope_files(bundle, task)
    return {posixpath.relpath(f"/{path}", f"/{bundle.parent}"): blob for path, blob in files.items()}


def freshness(bundle: Bundle, runs: Sequence[tuple[Node, Receipt]]) -> list[Freshness]:
    """Each receipt against its task's scope in this bundle's snapshot."""
    folders = []
    for task, receipt in runs:
        if receipt.digest is not None:
            folders += [entry.folder for entry in bundle.scope(task.texts("scope"))]
    hasher.of(bundle.snapshot).prepare(folders)
    results = [_compare(bundle, task, receipt) for task, receipt in runs]
    return _without_ignored_files(bundle.snapshot, results)


def compare_versions(then: Bundle, now: Bundle, task: Node) -> Freshness:
    """A task's scope in one version against the same scope in another."""
    return _difference(_scope_files(then, task), _scope_files(now, task))


def seen_by(bundle: Bundle, receipt: Receipt) -> dict[str, str]:
    """The blob ids that a run saw, by full path."""
    digest = receipt.digest or {}
    return {full_path(bundle, path): blob for path, blob in digest.items()}


def full_path(bundle: Bundle, path: str) -> str:
    """A path of a receipt, from the repository's root."""
    return posixpath.normpath(posixpath.join(bundle.parent, path))


def _compare(bundle: Bundle, task: Node, receipt: Receipt) -> Freshness:
    digest = receipt.digest
    if digest is None:
        return Freshness([], [], [], unhashed=bool(task.texts("scope")))
    now = _scope_files(bundle, task)
    if not bundle.parent and digest == now:
        return Freshness([], [], [])
    seen = seen_by(bundle, receipt)
    found = _difference(seen, now)
    return found._replace(
        changed=[path for path in found.changed if _blob_behind_link(bundle.snapshot, path) != seen[path]],
        vanished=[path for path in found.vanished if _belongs_in_digest(bundle, task, path)],
    )


def _blob_behind_link(snapshot: Snapshot, path: str) -> str | None:
    """The engine hashes what a symbolic link points to, where git hashes the link."""
    ids = hasher.of(snapshot)
    entry = ids.entry(path)
    if entry is None or entry.mode != SYMLINK:
        return None
    link_text = decode(snapshot.read(path) or b"")
    target = posixpath.join(posixpath.dirname(path), link_text)
    return ids.blob(posixpath.normpath(target))


def _without_ignored_files(snapshot: Snapshot, results: list[Freshness]) -> list[Freshness]:
    """The engine also hashes ignored files. No commit will ever hold those, so they have not vanished."""
    vanished: set[str] = set()
    for result in results:
        vanished.update(result.vanished)
    ids = hasher.of(snapshot)
    ids.prepare(vanished)
    untracked = [path for path in vanished if ids.entry(path) is None]
    if not untracked:
        return results
    ignored = snapshot.ignored(untracked)
    return [result._replace(vanished=sorted(set(result.vanished) - ignored)) for result in results]


def _difference(seen: dict[str, str], now: dict[str, str]) -> Freshness:
    changed = [path for path in now.keys() & seen.keys() if now[path] != seen[path]]
    added = now.keys() - seen.keys()
    vanished = seen.keys() - now.keys()
    return Freshness(sorted(changed), sorted(added), sorted(vanished))


def _scope_files(bundle: Bundle, task: Node) -> dict[str, str]:
    """Blob ids by full path."""
    entries = bundle.scope(task.texts("scope"))
    ids = hasher.of(bundle.snapshot)
    ids.prepare(entry.folder for entry in entries)
    found = {}
    for folder in dict.fromkeys(entry.folder for entry in entries):
        for path, file in ids.files(folder).items():
            found[path] = file.id
    if not all(entry.is_whole_folder for entry in entries):
        in_scope = held(entries, found)
        found = {path: blob for path, blob in found.items() if path in in_scope}
    # There is seldom anything to leave out, and searching all the names at once shows that quickly.
    names = "\0".join(found)
    if not any(sign in names for sign in (bundle.root, "__pycache__", ".pyc", ".pyo")):
        return found
    return {path: blob for path, blob in found.items() if _belongs_in_digest(bundle, task, path)}


def _belongs_in_digest(bundle: Bundle, task: Node, path: str) -> bool:
    """Bytecode does not, nor do the files that recording the evidence itself rewrites."""
    if is_bytecode(path):
        return False
    if not path.startswith(f"{bundle.root}/"):
        return True
    own_path = path.removeprefix(f"{bundle.root}/")
    if own_path == task.path or own_path in layout.COMPILED:
        return False
    return not layout.record_owner(own_path)


# The files that every task may change, such as a changelog: `shared` in the settings


class SharedFiles:
    """A sensitive path is never shared."""

    def __init__(self, settings: Config, sensitive: Sequence[Paths] = ()) -> None:
        self.entries = [ScopeEntry(entry) for entry in settings.shared]
        self.sensitive = sensitive

    def holds(self, path: str) -> bool:
        return holds(self.entries, path) and not holds(self.sensitive, path)

    def holds_all_of(self, glob: Glob) -> bool:
        if not self.entries or not is_covered(glob, _globs(self.entries)):
            return False
        return not any(glob.witness(sensitive) for sensitive in _globs(self.sensitive))


def shared_files(view: BundleView) -> SharedFiles:
    """The target's setting holds, so that no change can share a file for itself."""
    settings = config.read(view.target.snapshot)
    if not settings.shared:
        return SharedFiles(settings)
    return SharedFiles(settings, [*sensitive_paths(view.bundle), *sensitive_paths(view.target)])


def without_shared(view: BundleView, differences: Iterable[tuple[Node, Freshness]]) -> list[Freshness]:
    """Each task's difference, less the shared files. One that is under the task's rails still counts."""
    pairs = list(differences)
    if all(difference.is_fresh for _, difference in pairs):
        return [difference for _, difference in pairs]
    shared = shared_files(view)
    results = []
    for task, difference in pairs:
        rails = view.bundle.scope(task.texts("rails"))
        left_out = [path for path in difference.paths if shared.holds(path) and not holds(rails, path)]
        results.append(difference.without(left_out))
    return results


def with_sharing_advice(fix: str, path: str) -> str:
    """A changelog or a lock file is in most changes, so sharing it is the lasting cure."""
    if not is_changelog(path) and not is_lock_file(path):
        return fix
    return f"{fix}; or land `shared: [{path}]` in {config.FILE}, if every task may change it"


def _globs(entries: Iterable[Paths]) -> list[Glob]:
    """A plain entry may name a file or a folder."""
    return [glob for entry in entries for glob in entry.globs(lambda path: None)]
