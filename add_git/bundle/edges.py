"""The references between nodes, and where they lead."""

import posixpath
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from add_git.bundle.schema import EDGE_KEYS
from add_git.frontmatter.values import Values, as_list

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
        from_root = path if self.ref[0] == "/" else ref_path("", self.ref)
        return from_root if from_root != path and not exists(path) and exists(from_root) else path


def ref_path(source: str, ref: str) -> str:
    path = ref.partition("#")[0].strip()
    if path[:1] == "/" != path[-1] and "/." not in path and "//" not in path:
        return path[1:]
    folder = "" if path.startswith("/") else posixpath.dirname(source)
    return posixpath.normpath(posixpath.join(folder, path.lstrip("/")))


def edges(source: str, values: Values, keys: tuple[str, ...] = (*EDGE_KEYS, "relations")) -> Iterator[Edge]:
    for key in filter(values.__contains__, keys):
        for item, ref in enumerate(as_list(values[key])):
            if not isinstance(ref, str):
                continue
            if key == "relations":
                ref = "".join(ref.split()[2:3])
            if ".md" in ref or (key == "milestone" and ref and "/" not in ref):
                yield Edge(source, key, item, ref)


def leaves(path: str) -> bool:
    return path == ".." or path.startswith(("../", "/"))


def through_links(path: str, link_at: Callable[[str], str | None]) -> str:
    """Where a path ends once the symbolic links along it are followed."""
    for _ in range(_MAX_LINK_HOPS):
        steps = () if leaves(path) else accumulate(path.split("/"), posixpath.join)
        link, target = next(((step, target) for step in steps if (target := link_at(step)) is not None), ("", ""))
        if not link:
            break
        path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + path[len(link) :])
    return path
