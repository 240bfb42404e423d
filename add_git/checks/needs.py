"""What a task needs, and whether that has changed since the task's evidence."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from add_git.bundle.edges import Edge, edges
from add_git.bundle.fragments import fragment
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS, SEALS, Stamp, latest
from add_git.checks.case import Case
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


class StaleNeed(NamedTuple):
    task: Node
    need: Need
    old: str | None
    evidence: Stamp

    @property
    def change(self) -> str:
        if self.need.dropped:
            return "was dropped"
        return "is gone" if self.need.text is None else "has changed"


def need_edges(task: Node) -> list[Edge]:
    return list(edges(task.path, task.values, ("needs",)))


def read_need(bundle: Bundle, edge: Edge) -> Need:
    path = edge.target(bundle.has)
    provider = bundle.node(path)
    text = fragment(provider, edge.fragment or "gives") if provider else None
    return Need(edge, path, text, provider is not None and provider.status == "dropped")


def evidence(task: Node) -> Stamp | None:
    """The stamp that first cited the latest passing receipt, else the latest freeze."""
    passed = [stamp for stamp in task.stamps if stamp.outcome == PASS and stamp.text("receipt")]
    return latest(passed, "run") or latest(passed, "gate") or latest(task.stamps, *SEALS)


def stale_needs(case: Case, task: Node, stamp: Stamp, wanted: Callable[[Need], bool] = bool) -> Iterator[StaleNeed]:
    """The needs that differ from what the stamp's run or freeze saw."""
    for now in filter(wanted, (read_need(case.bundle, edge) for edge in need_edges(task))):
        then = _as_seen(case.lineage.origin(task, stamp), task, now)
        if then.text != now.text or now.dropped > then.dropped:
            yield StaleNeed(task, now, then.text, stamp)


def _as_seen(origin: Version, task: Node, now: Need) -> Need:
    if origin.bundle.has(now.provider):
        return read_need(origin.bundle, now.edge._replace(ref=f"/{now.provider}#{now.fragment}"))
    # A renamed provider is found through the entry that this one replaced.
    refs = {edge.ref for edge in need_edges(task)}
    replaced = [read_need(origin.bundle, edge) for edge in need_edges(origin.node) if edge.ref not in refs]
    rivals = [need for need in replaced if need.fragment == now.fragment]
    return next(
        (need for need in rivals if need.text == now.text),
        rivals[0] if rivals else now._replace(text=None, dropped=False),
    )
