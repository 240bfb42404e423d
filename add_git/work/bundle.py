"""A bundle as one snapshot holds it."""

import os
import posixpath
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from glob import glob

from add_git.base.progress import counted
from add_git.base.text import decode
from add_git.bundle import layout
from add_git.bundle.node import Node, Stamp
from add_git.bundle.receipts import Receipt, cited, receipt_of
from add_git.bundle.refs import leaves, through_links
from add_git.bundle.scope import ScopeEntry, within
from add_git.bundle.values import shown
from add_git.git import repository
from add_git.git.listing import Entry
from add_git.git.snapshot import SUBMODULE, SYMLINK, Committed, Snapshot

# Past this many paths, one listing is quicker than finding each.
_FEW = 200

# YAML can spell any name with escapes, so a node that has a backslash is parsed to see.
_ESCAPE = "\\"


class Bundle:
    """Paths are relative to the bundle unless they are called full. A file is parsed when first asked for."""

    def __init__(
        self, snapshot: Snapshot, root: str, ignore: Iterable[str] = (), *, is_one_of_several: bool = False
    ) -> None:
        self.snapshot = snapshot
        self.repo = snapshot.repo
        self.root = root
        self.parent = posixpath.dirname(root)
        self.ignore = tuple(ignore)
        self.is_one_of_several = is_one_of_several
        self._files: dict[str, Entry] | None = None
        # Shared by all versions of the bundle, which have most files in common.
        self._parsed: dict[tuple[str, str], Node] = {}
        self._versions = {snapshot.commit: self}

    def at(self, commit: str) -> "Bundle":
        """The same bundle in another commit."""
        if commit not in self._versions:
            other = self.in_snapshot(Committed(self.repo, commit))
            other._parsed = self._parsed
            other._versions = self._versions
            self._versions[commit] = other
        return self._versions[commit]

    def in_snapshot(self, snapshot: Snapshot) -> "Bundle":
        """The same bundle in any snapshot."""
        return Bundle(snapshot, self.root, self.ignore, is_one_of_several=self.is_one_of_several)

    def parse(self, path: str, source: str) -> Node:
        if self.is_one_of_several:
            return Node(path, source, self.root)
        return Node(path, source)

    def full(self, path: str) -> str:
        return f"{self.root}/{path}"

    def own(self, full_paths: Iterable[str]) -> list[str]:
        """Those of the full paths that lie in the bundle."""
        prefix = f"{self.root}/"
        return sorted(path[len(prefix) :] for path in full_paths if path.startswith(prefix))

    @property
    def exists(self) -> bool:
        return self.snapshot.is_folder(self.root)

    @property
    def is_abf(self) -> bool:
        """Whether there is a bundle, and not one of ADD 2.x."""
        return self.exists and not self.has(layout.OLD_STATE)

    @property
    def files(self) -> dict[str, Entry]:
        if self._files is None:
            start = len(self.root) + 1
            listed = self.snapshot.files(self.root)
            self._files = {path[start:]: entry for path, entry in listed.items() if path != self.root}
        return self._files

    @property
    def is_read(self) -> bool:
        """Whether all its nodes have been asked for already."""
        return "main_nodes" in self.__dict__

    def entry(self, path: str) -> Entry | None:
        if self._files is not None:
            return self._files.get(path)
        if leaves(path):
            return None
        return self.snapshot.entry(self.full(path))

    def has(self, path: str) -> bool:
        return self.entry(path) is not None

    def is_link(self, path: str) -> bool:
        entry = self.entry(path)
        return entry is not None and entry.mode == SYMLINK

    def link_at(self, path: str) -> str | None:
        """The target, if the path is a symbolic link."""
        # Asking for a folder's entry could list all that is in it.
        if self._files is None and self.snapshot.is_folder(self.full(path)):
            return None
        if not self.is_link(path):
            return None
        return self.text(path)

    @cached_property
    def has_links(self) -> bool:
        return any(entry.mode == SYMLINK for entry in self.files.values())

    def followed(self, path: str) -> str:
        """Where a path ends once the symbolic links along it are followed."""
        if self._files is not None and not self.has_links:
            return path
        return through_links(path, self.link_at)

    def text(self, path: str) -> str | None:
        data = self.snapshot.read(self.full(path))
        if data is None:
            return None
        return decode(data)

    def is_node(self, path: str) -> bool:
        if not layout.is_node(path) or leaves(path):
            return False
        if not self.ignore:
            return True
        return not self._is_ignored(path) and not self._is_ignored(self.full(path))

    def _is_ignored(self, path: str) -> bool:
        """An `ignore` pattern is a glob or a folder."""
        return any(fnmatchcase(path, pattern) or within(path, pattern.rstrip("/")) for pattern in self.ignore)

    def node(self, path: str) -> Node | None:
        entry = self.entry(path)
        if entry is None:
            return None
        parsed = self._parsed.get((path, entry.id))
        if parsed:
            return parsed
        found = self.nodes([path])
        return found[0] if found else None

    def stored(self, path: str, blob: str) -> Node:
        """A version of a node that history has named by its blob."""
        if (path, blob) not in self._parsed:
            self._parsed[path, blob] = self.parse(path, decode(self.repo.objects.read([blob])[0]))
        return self._parsed[path, blob]

    def nodes(self, paths: Iterable[str] | None = None) -> list[Node]:
        """The nodes at these paths, or all, read in one go. A link stands for its target within the bundle."""
        if paths is None:
            paths = self.files
        wanted = sorted(set(filter(self.is_node, paths)))
        if len(wanted) > _FEW:
            self.snapshot.prepare([self.root])
        elif self._files is None:
            self.snapshot.prepare_to_probe(map(self.full, wanted))
        sources = self._sources(wanted)
        unread = [key for key in sources if key not in self._parsed]
        contents = self.snapshot.read_all([self.full(sources[key]) for key in unread])
        for (path, blob), data in zip(unread, counted(contents, len(unread), "reading node"), strict=True):
            self._parsed[path, blob] = self.parse(path, decode(data))
        return [self._parsed[key] for key in sources]

    def _sources(self, paths: list[str]) -> dict[tuple[str, str], str]:
        """The file that holds each node's text, by the node's path and blob. A path with no such file is left out."""
        sources = {}
        for path in paths:
            source = path
            entry = self.entry(path)
            if entry and entry.mode == SYMLINK:
                source = self.followed(path)
                entry = self.entry(source)
            if entry and entry.mode not in (SUBMODULE, SYMLINK):
                sources[path, entry.id] = source
        return sources

    @cached_property
    def main_nodes(self) -> list[Node]:
        """All but the receipts and interviews, which are most of the files."""
        return self.nodes(path for path in self.files if not layout.record_owner(path))

    @cached_property
    def tasks(self) -> list[Node]:
        return [node for node in self.main_nodes if node.type == "Task"]

    def receipt(self, task: Node, stamp: Stamp) -> Receipt | None:
        """The receipt that a stamp cites, if it is there."""
        path = cited(task, stamp)
        if not path:
            return None
        return self.receipt_at(path)

    def receipt_at(self, path: str) -> Receipt | None:
        node = self.node(path)
        if node:
            return receipt_of(node)
        if not layout.record_owner(path) or leaves(path):
            return None
        # Some teams keep their receipts out of git.
        data = self.snapshot.read_ignored(self.full(path))
        if data is None:
            return None
        return Receipt(Node(path, decode(data)))

    def ignored_records(self, worktree: str = "") -> list[str]:
        """The receipts and interviews that are not in this snapshot, but on the disk, here or in another worktree."""
        folder = os.path.join(worktree or self.repo.root, self.root)
        on_disk = [path.replace(os.sep, "/") for path in glob("tasks/*.d/*/*.md", root_dir=folder)]
        if len(on_disk) > _FEW:
            self.snapshot.prepare([self.root])
        return [path for path in on_disk if not self.has(path)]

    def latest_receipt(self, task: Node) -> Receipt | None:
        """That of the last run stamp, unless a gate cites one with a higher number than any of those.

        People who write their receipts by hand often stamp only the gate. A receipt that no stamp cites never counts.
        """
        of_runs = _citations(task, "run")
        candidates = [*of_runs, *_citations(task, "gate")]
        if not candidates:
            return None
        highest = max(candidates, key=layout.record_number)
        if highest in of_runs:
            return self.receipt_at(of_runs[-1])
        return self.receipt_at(highest)

    def scope(self, entries: Iterable[str]) -> list[ScopeEntry]:
        return [ScopeEntry(entry, self.parent, self.snapshot.exists) for entry in entries]


def _citations(task: Node, act: str) -> list[str]:
    paths = [cited(task, stamp) for stamp in task.stamps if stamp.act == act]
    return list(filter(None, paths))


def mentioning(bundle: Bundle, names: Collection[str]) -> set[str]:
    """The paths of the nodes that hold any of the names. The bundle must be a commit's.

    Git finds them, so the others are never parsed.
    """
    commit = bundle.snapshot.commit
    assert commit
    if not names:
        return set()
    candidates = repository.files_with(bundle.repo, commit, bundle.root, [*names, _ESCAPE])
    return {node.path for node in bundle.nodes(bundle.own(candidates)) if _mentions(node, names)}


def _mentions(node: Node, names: Collection[str]) -> bool:
    frontmatter = shown(node.values)
    # The bodies of index.md and log.md name every node, and mean nothing by it.
    if node.path in layout.COMPILED:
        return any(name in frontmatter for name in names)
    return any(name in frontmatter or name in node.source for name in names)
