"""A commit, the index or the working tree, behind one interface: paths, blob ids and bytes."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.text import encode

SYMLINK, SUBMODULE, _FOLDER = "120000", "160000", "40000"

# Git tries every pathspec on every path, so past a few it is quicker to list their parents.
MAX_PATHSPECS = 100
_MAX_DEPTH = 500


class Entry(NamedTuple):
    mode: str
    id: str


def can_exist(path: str) -> bool:
    """Paths come from files too, and git dies on one that leads out of the repository."""
    return not path.startswith(("/", "./", "../")) and path not in (".", "..") and "\0" not in path


class Snapshot(ABC):
    """Paths are relative to the repository's root. A folder is listed when it is first asked for."""

    commit: str | None = None
    """None for what is not committed yet."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._entries: dict[str, Entry] = {}
        self._sorted: list[str] = []
        self._listed: set[str] = set()

    @abstractmethod
    def _list(self, folders: list[str]) -> dict[str, Entry]:
        """Every file at or below these paths, or in the whole snapshot if there are none."""

    @abstractmethod
    def changed_since(self, commit: str | None) -> set[str]:
        """The paths whose content or mode differs from a commit's, both ends of a rename included."""

    @property
    def tips(self) -> list[str]:
        """The newest commits of this snapshot's history."""
        if self.commit:
            return [self.commit]
        return [self.repo.head, *self.repo.merging] if self.repo.head else []

    def prepare(self, folders: Iterable[str]) -> None:
        """List many folders in one go."""
        wanted = {folder for folder in folders if can_exist(folder) and not self.is_listed(folder)}
        if wanted:
            while "" not in wanted and len(wanted) > MAX_PATHSPECS:
                depth = max(folder.count("/") for folder in wanted)
                wanted = {folder.rpartition("/")[0] if folder.count("/") == depth else folder for folder in wanted}
            wanted = {""} if "" in wanted else wanted
            self._entries.update(self._list(sorted(wanted - {""})))
            self._sorted = sorted(self._entries)
            self._listed |= wanted

    def prepare_to_probe(self, paths: Iterable[str]) -> None:
        """Get ready to be asked whether these exist."""
        self.prepare(paths)

    def is_listed(self, path: str) -> bool:
        while path and path not in self._listed:
            path = path.rpartition("/")[0]
        return path in self._listed

    def files(self, folder: str) -> dict[str, Entry]:
        """The file of this name, or every file below it."""
        self.prepare([folder])
        if not folder:
            return dict(self._entries)
        if folder in self._entries:
            return {folder: self._entries[folder]}
        return {path: self._entries[path] for path in self._sorted[slice(*self._below(folder))]}

    def _below(self, folder: str) -> tuple[int, int]:
        # "0" is the character after "/".
        return bisect_left(self._sorted, f"{folder}/"), bisect_left(self._sorted, f"{folder}0")

    def entry(self, path: str) -> Entry | None:
        if path not in self._entries:
            self.prepare([path])
        return self._entries.get(path)

    def blob(self, path: str) -> str | None:
        entry = self.entry(path)
        return entry.id if entry else None

    def exists(self, path: str) -> bool:
        return self.is_folder(path) or self.entry(path) is not None

    def is_folder(self, path: str) -> bool:
        self.prepare([path])
        return bool(range(*self._below(path)) if path else self._entries)

    def read_ignored(self, path: str) -> bytes | None:
        """A file that is there although git ignores it. Only a working tree has any."""
        return None

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        return self.repo.objects.each([self.blob(path) or path for path in paths], paths)

    def read(self, path: str) -> bytes | None:
        return next(self.read_all([path])) if (entry := self.entry(path)) and entry.mode != SUBMODULE else None

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of the paths that this snapshot's ignore rules match."""
        from add_git.git import ignore

        rules = ignore.rule_files(paths)
        self.prepare(rules)
        return ignore.matched(self.repo, paths, {path: text for path in rules if (text := self.read(path))})


class Tree(Snapshot):
    def __init__(self, repo: Repository, tree: str) -> None:
        super().__init__(repo)
        self.tree = tree
        self._found: dict[str, Entry | None] = {"": Entry(_FOLDER, tree)}

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        entries = {}
        for record in self.repo.git.records("ls-tree", "-r", "-z", "--full-tree", self.tree, "--", *folders):
            about, _, path = record.partition("\t")
            mode, _, found = about.split(" ")
            entries[path] = Entry(mode, found)
        return entries

    def prepare_to_probe(self, paths: Iterable[str]) -> None:
        """A tree answers without a listing."""

    def entry(self, path: str) -> Entry | None:
        if path in self._entries or self.is_listed(path):
            return self._entries.get(path)
        found = self._find(path)
        return found if found and found.mode != _FOLDER else None

    def is_folder(self, path: str) -> bool:
        found = self._find(path)
        return found is not None and found.mode == _FOLDER

    def _find(self, path: str) -> Entry | None:
        if path not in self._found:
            folder, _, name = path.rpartition("/")
            above = self._find(folder) if path.count("/") < _MAX_DEPTH else None
            row = self.repo.objects.tree(above.id).get(encode(name)) if above and above.mode == _FOLDER else None
            self._found[path] = Entry(row[0].decode(), row[1].hex()) if row and path[0] != "/" else None
        return self._found[path]

    def changed_since(self, commit: str | None) -> set[str]:
        if commit == self.tree:
            return set()
        diff = ("diff-tree", "-r", "-z", "--no-renames", "--name-only", "--ignore-submodules=none")
        return set(self.repo.git.records(*diff, commit or self.repo.empty_tree, self.tree))


class Committed(Tree):
    def __init__(self, repo: Repository, commit: str) -> None:
        super().__init__(repo, commit)
        self.commit = commit
