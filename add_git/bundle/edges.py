"""The references between nodes, and where they lead."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from add_git.bundle.schema import EDGE_KEYS
from add_git.frontmatter.values import Values, as_list

_ALL_KEYS = (*EDGE_KEYS, "relations")
_MAX_LINK_HOPS = 40


class Edge(NamedTuple):
    source: str
    key: str
    item: int
    ref: str

    @property
    def fragment(self) -> str:
        return self.ref.partition("#")[2]

    @property
    def path(self) -> str:
        """Where the ref leads as ABF-1 reads it. This starts with `..` if it leaves the bundle."""
        if ".md" not in self.ref:
            return f"milestones/{self.ref}.md"
        return ref_path(self.source, self.ref)

    def target(self, exists: Callable[[str], bool]) -> str:
        """The node that is meant. ADD 4.x writes refs relative to the bundle, not to their file."""
        path = self.path
        if self.ref.startswith("/"):
            return path
        from_root = ref_path("", self.ref)
        if from_root != path and not exists(path) and exists(from_root):
            return from_root
        return path


def ref_path(source: str, ref: str) -> str:
    """The path, relative to the bundle, that a ref in the file `source` names."""
    path = ref.partition("#")[0].strip()
    if not path.startswith("/"):
        folder = posixpath.dirname(source)
        return posixpath.normpath(posixpath.join(folder, path))
    # Most refs are in normal form already, and it is quicker to see that than to normalise them.
    is_normal = "/." not in path and "//" not in path and not path.endswith("/")
    if is_normal:
        return path[1:]
    return posixpath.normpath(path.lstrip("/"))


def edges(source: str, values: Values, keys: tuple[str, ...] = _ALL_KEYS) -> Iterator[Edge]:
    for key in keys:
        if key not in values:
            continue
        for item, ref in enumerate(as_list(values[key])):
            if not isinstance(ref, str):
                continue
            if key == "relations":
                ref = _relation_ref(ref)
            if ".md" in ref or _is_milestone_slug(key, ref):
                yield Edge(source, key, item, ref)


def _relation_ref(relation: str) -> str:
    """A relation is written as a lesson id, a verb and a ref."""
    words = relation.split()
    if len(words) < 3:
        return ""
    return words[2]


def _is_milestone_slug(key: str, ref: str) -> bool:
    return key == "milestone" and ref != "" and "/" not in ref


def leaves(path: str) -> bool:
    """Whether a normalised path lies outside the folder that it is relative to."""
    return path == ".." or path.startswith(("../", "/"))


def through_links(path: str, link_at: Callable[[str], str | None]) -> str:
    """Where a path ends once the symbolic links along it are followed."""
    for _ in range(_MAX_LINK_HOPS):
        if not path or leaves(path):
            break
        followed = _follow_first_link(path, link_at)
        if followed is None:
            break
        path = followed
    return path


def _follow_first_link(path: str, link_at: Callable[[str], str | None]) -> str | None:
    """The path with its first link replaced by that link's target, or None if it has no link."""
    prefix = ""
    for name in path.split("/"):
        prefix = posixpath.join(prefix, name)
        target = link_at(prefix)
        if target is not None:
            destination = posixpath.join(posixpath.dirname(prefix), target)
            rest = path[len(prefix) :]
            return posixpath.normpath(destination + rest)
    return None
