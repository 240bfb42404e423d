"""What a task needs of other nodes, in one version of the bundle or another."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import pins, seals
from add_git.bundle.edges import Edge, edges
from add_git.bundle.fragments import fragment
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.frontmatter.values import as_text
from add_git.git import history
from add_git.load.bundle import Bundle
from add_git.load.versions import Version

_DEFAULT_FRAGMENT = "gives"


class Need(NamedTuple):
    """One `needs:` entry as it stands in one version of the bundle."""

    edge: Edge
    provider: str
    text: str | None
    """None if the provider, or the fragment, is not there."""
    dropped: bool

    @property
    def fragment(self) -> str:
        return self.edge.fragment or _DEFAULT_FRAGMENT

    @property
    def name(self) -> str:
        return f"{self.provider}#{self.fragment}"

    @property
    def digest(self) -> str:
        # No fragment starts with NUL, so the digest tells these two states from any text.
        if self.text is None:
            return seals.digest("\0")
        if self.dropped:
            return seals.digest(f"\0dropped{self.text}")
        return seals.digest(self.text)

    def differs_from(self, seen: "Need") -> bool:
        newly_dropped = self.dropped and not seen.dropped
        return self.text != seen.text or newly_dropped


def need_edges(task: Node) -> Iterator[Edge]:
    return edges(task.path, task.values, ("needs",))


def read_need(bundle: Bundle, edge: Edge) -> Need:
    path = edge.target(bundle.has)
    provider = bundle.node(path)
    if provider is None:
        return Need(edge, path, text=None, dropped=False)
    text = fragment(provider, edge.fragment or _DEFAULT_FRAGMENT)
    return Need(edge, path, text, dropped=provider.status == "dropped")


def needs_of(version: Version) -> list[Need]:
    return [read_need(version.bundle, edge) for edge in need_edges(version.node)]


def pinned_now(bundle: Bundle, task: Node) -> str:
    """The digest of each need, as a freeze or a receipt stores it."""
    return pins.packed_needs({need.name: need.digest for need in needs_of(Version(bundle, task))})


def pinned(bundle: Bundle, task: Node, evidence: Stamp) -> dict[str, str]:
    """The digest of each need, if add-git wrote this freeze, or the receipt of this run."""
    holder = bundle.receipt(task, evidence) or evidence
    return pins.unpacked_needs(as_text(holder.values.get(pins.NEEDS)))


def as_pinned(bundle: Bundle, need: Need, digest: str) -> Need:
    """The need as it was when it had this digest. History is read only to find its old words."""
    for candidate in _versions_of(bundle, need):
        if candidate.digest == digest:
            return candidate
    return need._replace(text=f"(a text that no commit holds, {digest})", dropped=False)


def _versions_of(bundle: Bundle, need: Need) -> Iterator[Need]:
    yield need
    yield need._replace(text=None)
    tips = bundle.snapshot.tips
    if tips and bundle.is_node(need.provider):
        for commit in history.log(bundle.repo, tips, bundle.full(need.provider)):
            yield _read_again(bundle.at(commit.id), need)


def _read_again(bundle: Bundle, need: Need) -> Need:
    return read_need(bundle, need.edge._replace(ref=f"/{need.name}"))


def as_seen(then: Version, now: Version, need: Need) -> Need:
    """The same need in an earlier version."""
    if then.bundle.has(need.provider):
        return _read_again(then.bundle, need)
    former = _under_former_names(then, now, need)
    for old in former:
        if old.text == need.text:
            return old
    if former:
        return former[0]
    return need._replace(text=None)


def _under_former_names(then: Version, now: Version, need: Need) -> list[Need]:
    """A renamed provider shows as one that is gone, and one that is new, under the same fragment."""
    if then.bundle.has(need.provider):
        return []
    return [old for old in needs_of(then) if old.fragment == need.fragment and not now.bundle.has(old.provider)]


def lost_needs(then: Version, now: Version) -> list[str]:
    """The names of the needs that the earlier version has and the later one lacks."""
    kept_names = set()
    kept_refs = set()
    for need in needs_of(now):
        kept_names.add(need.name)
        kept_names.update(old.name for old in _under_former_names(then, now, need))
        kept_refs.add(need.edge.ref)
    return [old.name for old in needs_of(then) if old.name not in kept_names and old.edge.ref not in kept_refs]
