"""`undeclared_need`: a lane imports a file of another open task, and neither waits for the other."""

from collections.abc import Iterator, Sequence
from functools import cache

from add_git.bundle.scope import holds
from add_git.findings.finding import Finding
from add_git.lanes.side import Side
from add_git.load.config import Config
from add_git.work import resolver
from add_git.work.order import Ancestry
from add_git.work.store import OPEN, Item, Store, shared_among


def undeclared_needs(lanes: Sequence[Side], stores: Sequence[Store], settings: Config) -> Iterator[Finding]:
    """One finding for each lane and each task that it needs. Only the files that a lane has changed are read."""
    shared = shared_among(stores, settings)
    ancestry_of = cache(lambda store: Ancestry(store.items))
    owners_of = cache(_open_owners)
    for lane in lanes:
        for store, item in resolver.items_of_branch(stores, lane.name)[:1]:
            found: dict[str, Finding] = {}
            for importer, line, file in _imported_files(lane):
                if shared.holds(file) or holds(item.scope, file):
                    continue
                for owner in owners_of(store, file):
                    if not _are_in_order(ancestry_of(store), item, owner):
                        found.setdefault(owner.id, _finding(item, owner, importer, line, file))
            yield from found.values()


def _imported_files(lane: Side) -> Iterator[tuple[str, int, str]]:
    for importer in lane.sources:
        for found in lane.tip.imports(importer):
            for file in lane.tip.resolver.imported(importer, found):
                yield importer, found.line, file


def _open_owners(store: Store, file: str) -> list[Item]:
    return [item for item in store.items if item.state == OPEN and holds(item.scope, file)]


def _are_in_order(ancestry: Ancestry, one: Item, other: Item) -> bool:
    return ancestry.precedes(one.id, other.id) or ancestry.precedes(other.id, one.id)


def _finding(item: Item, owner: Item, importer: str, line: int, file: str) -> Finding:
    message = f"{item.id} imports {file}, which is in the scope of {owner.id}, and neither waits for the other"
    fix = f"if it needs that work, make {item.id} depend on {owner.id} in {item.path}"
    return Finding("undeclared_need", importer, line, message, fix, subject=f"{item.id} {owner.id}")
