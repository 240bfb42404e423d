"""Listing and comparing stored trees without starting a process for each."""

from collections.abc import Iterator

from add_git.git import hasher
from add_git.git.listing import FOLDER, Entry
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.text import decode


class WalkedTree(Tree):
    """A tree that the hasher lists."""

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        stored = Tree(self.repo, self.tree)
        listing = hasher.of(stored)
        listing.prepare(folders or [""])
        return {path: entry for folder in folders or [""] for path, entry in listing.files(folder).items()}


def differing_paths(repo: Repository, one: str, other: str) -> set[str]:
    """What `Tree.changed_since` gives for two trees or commits. Only the folders that differ are read."""
    paths = set()
    pending = [("", one, other)]
    while pending:
        prefix, one_id, other_id = pending.pop()
        folders: dict[str, list[str]] = {}
        for side, name, entry in _differing_entries(repo, one_id, other_id):
            if entry.mode == FOLDER:
                folders.setdefault(name, ["", ""])[side] = entry.id
            else:
                paths.add(prefix + name)
        pending += [(f"{prefix}{name}/", ids[0], ids[1]) for name, ids in folders.items()]
    return paths


def _differing_entries(repo: Repository, one: str, other: str) -> Iterator[tuple[int, str, Entry]]:
    """Each with the number of the tree that has it. An empty id stands for a folder that is not there."""
    rows = [_rows(repo, one), _rows(repo, other)]
    for side in (0, 1):
        for name, (mode, raw_id) in rows[side].items() - rows[1 - side].items():
            yield side, decode(name), Entry(mode.decode(), raw_id.hex())


def _rows(repo: Repository, tree: str) -> dict[bytes, tuple[bytes, bytes]]:
    if not tree:
        return {}
    return repo.objects.tree(tree)
