"""The references between nodes, and the part of a node that each names."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from add_git.bundle import lessons
from add_git.bundle.markers import outside_fences
from add_git.bundle.node import Node, per_node
from add_git.bundle.schema import EDGE_KEYS
from add_git.bundle.values import Value, Values, as_list, shown

_ALL_KEYS = (*EDGE_KEYS, "relations")
_MAX_LINK_HOPS = 40

_HEADING = re.compile(r"(?P<hashes>#{1,6}) +(?P<title>.*)")
_LEVELS = range(1, 7)

_CITATION = re.compile(r"(?<![\w./-])(?P<file>[\w./-]++)#(?P<id>[A-Z]\d+)\b")
# An entry of `relations` starts with the id of one of the spec's own lessons.
_RELATION = re.compile(r"\b(?P<id>[A-Z]\d+)(?= \w+ \S+\.md)")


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


class Citation(NamedTuple):
    spec: str
    id: str
    line: int
    column: int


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


# The part of a node that a `#fragment` names


def fragment(node: Node, name: str) -> str | None:
    """The canonical text of a frontmatter key, else of a heading's section, else of a lesson."""
    key = name.lower()
    if key in node.values:
        return canon_value(node.values[key])

    section = _lines_under_heading(node, _slug(name))
    if section is not None:
        return canon(section)

    lesson = lessons.named(node, name)
    if lesson is not None:
        return lesson.text
    return None


def canon(lines: Iterable[str]) -> str:
    """Canonical text: without the empty lines and trailing spaces that editors add and remove."""
    stripped = map(str.rstrip, lines)
    return "\n".join(filter(None, stripped))


def canon_value(value: Value) -> str:
    """The canonical text of a frontmatter value."""
    return canon(shown(value).split("\n"))


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "-", heading.lower()).strip("-")


def _lines_under_heading(node: Node, slug: str) -> list[str] | None:
    """The lines from the first heading of this slug to the next heading that is not below it in level."""
    span = _heading_spans(node).get(slug)
    if span is None:
        return None
    return node.lines[span]


@per_node
def _heading_spans(node: Node) -> dict[str, slice]:
    headings = []
    for index, line in outside_fences(node.lines, node.body_start):
        heading = _HEADING.match(line)
        if heading:
            headings.append((index, len(heading["hashes"]), _slug(heading["title"])))

    spans = {}
    ends = dict.fromkeys(_LEVELS, len(node.lines))
    # Going backwards, the end of each section is known, and the first heading of a slug is the last one stored.
    for index, level, slug in reversed(headings):
        spans[slug] = slice(index + 1, ends[level])
        ends.update(dict.fromkeys(range(level, _LEVELS.stop), index))
    return spans


# The places where a node cites a lesson, such as `specs/domain.md#D3`


def citations(node: Node) -> Iterator[Citation]:
    """Stamps are left out: they are a record of what was said, and never change."""
    stamp_lines = _lines_of_key(node, "verified")
    relation_lines = _lines_of_key(node, "relations")
    for index, line in enumerate(node.lines):
        if "#" in line and index not in stamp_lines:
            for match in _CITATION.finditer(line):
                spec = _spec_path(node, match["file"])
                yield Citation(spec, match["id"], index + 1, match.start("id"))
        if index in relation_lines:
            for match in _RELATION.finditer(line):
                yield Citation(node.path, match["id"], index + 1, match.start("id"))


def _lines_of_key(node: Node, key: str) -> range:
    field = node.field(key)
    if field is None:
        return range(0)
    return range(field.span.start, field.span.end)


def _spec_path(node: Node, ref: str) -> str:
    """A citation may leave out `.md`, and one that starts with `specs/` is relative to the bundle."""
    if not ref.endswith(".md"):
        ref += ".md"
    if ref.startswith("specs/"):
        return ref_path("", ref)
    return ref_path(node.path, ref)
