"""The text of nodes, as the entries of a briefing."""

import re
from collections.abc import Collection, Iterable

from add_git.bundle.fragments import canon
from add_git.bundle.lessons import LENSES
from add_git.bundle.node import Node
from add_git.work.bundle_store import bundle_stores
from add_git.work.store import Store

# The engine puts tags such as `<must>` round a task's rules.
_TAG_LINE = re.compile(r"\s*</?\w+>\s*")
_ITEM_STARTS = ("- ", "* ")


def whole(node: Node, section: str) -> list[str]:
    """A section as one entry, or none if it is empty."""
    text = canon(node.section(section).lines)
    if not text:
        return []
    return [text]


def items(node: Node, section: str) -> list[str]:
    """An entry for each item of a section's list, with the lines that continue it."""
    entries: list[str] = []
    for line in map(str.rstrip, node.section(section).lines):
        if not line or _TAG_LINE.fullmatch(line):
            continue
        if line.startswith(_ITEM_STARTS):
            entries.append(line[2:])
        elif entries:
            entries[-1] += f"\n{line}"
        else:
            entries.append(line)
    return entries


def binding_decisions(stores: Iterable[Store]) -> list[str]:
    """Those of the bundles' specs, which hold for all work."""
    decisions = []
    for store in bundle_stores(stores):
        for spec in store.bundle.nodes(lens.path for lens in LENSES):
            decisions += items(spec, "DECISIONS THAT BIND")
    return [decision for decision in decisions if not _is_blank(decision)]


def _is_blank(decision: str) -> bool:
    return decision.startswith("<") and decision.endswith(">")


def decisions_about(stores: Iterable[Store], paths: Collection[str]) -> list[str]:
    """Those that a store has recorded for one of these paths."""
    return [f"{name}: {text}" for store in stores for name, text in store.decisions(paths).items()]
