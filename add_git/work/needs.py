"""What a task needs, and how that differs from what the task once saw."""

from collections.abc import Iterator
from itertools import chain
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


class Need(NamedTuple):
    """One `needs:` entry as it stands in one version of the bundle."""

    edge: Edge
    provider: str
    text: str | None
    """None if the provider, or the fragment, is not there."""
    dropped: bool

    @property
    def fragment(self) -> str:
        return self.edge.fragment or "gives"

    @property
    def name(self) -> str:
        return f"{self.provider}#{self.fragment}"

    @property
    def digest(self) -> str:
        if self.text is None:
            return seals.digest("\0")
        return seals.digest(f"\0dropped{self.text}" if self.dropped else self.text)

    def differs_from(self, seen: "Need") -> bool:
        return self.text != seen.text or self.dropped > seen.dropped


def need_edges(task: Node) -> Iterator[Edge]:
    return edges(task.path, task.values, ("needs",))


def read_need(bundle: Bundle, edge: Edge) -> Need:
    path = edge.target(bundle.has)
    provider = bundle.node(path)
    text = fragment(provider, edge.fragment or "gives") if provider else None
    return Need(edge, path, text, provider is not None and provider.status == "dropped")


def needs_of(version: Version) -> list[Need]:
    return [read_need(version.bundle, edge) for edge in need_edges(version.node)]


def pinned_now(bundle: Bundle, task: Node) -> str:
    return pins.packed_needs({need.name: need.digest for need in needs_of(Version(bundle, task))})


def pinned(bundle: Bundle, task: Node, evidence: Stamp) -> dict[str, str]:
    """The digest of each need, if add-git wrote this freeze, or the receipt of this run."""
    receipt = bundle.receipt(task, evidence)
    return pins.unpacked_needs(as_text((receipt or evidence).values.get(pins.NEEDS)))


def as_pinned(bundle: Bundle, need: Need, digest: str) -> Need:
    """The need as it was when it had this digest. Only its old words are looked up in history."""
    if need.digest == digest:
        return need
    path, tips = bundle.full(need.provider), bundle.snapshot.tips
    commits = history.log(bundle.repo, tips, path) if tips and bundle.is_node(need.provider) else ()
    earlier = (read_need(bundle.at(commit.id), need.edge._replace(ref=f"/{need.name}")) for commit in commits)
    unknown = need._replace(text=f"(a text that no commit holds, {digest})", dropped=False)
    return next((old for old in chain([need._replace(text=None)], earlier) if old.digest == digest), unknown)


def as_seen(then: Version, now: Version, need: Need) -> Need:
    """The same need in an earlier version."""
    if then.bundle.has(need.provider):
        return read_need(then.bundle, need.edge._replace(ref=f"/{need.name}"))
    former = _former_names(then, now, need)
    return next((old for old in former if old.text == need.text), former[0] if former else need._replace(text=None))


def _former_names(then: Version, now: Version, need: Need) -> list[Need]:
    """A renamed provider shows as one that is gone, and one that is new, under the same fragment."""
    if then.bundle.has(need.provider):
        return []
    return [old for old in needs_of(then) if old.fragment == need.fragment and not now.bundle.has(old.provider)]


def lost_needs(then: Version, now: Version) -> list[str]:
    current = needs_of(now)
    kept = {each.name for need in current for each in (need, *_former_names(then, now, need))}
    refs = {need.edge.ref for need in current}
    return [old.name for old in needs_of(then) if old.name not in kept and old.edge.ref not in refs]
