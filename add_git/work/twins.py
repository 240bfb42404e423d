"""`agb plan` also writes its tickets to ADLC's store. A ticket that both have under one id is one item."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from add_git.bundle.scope import Paths
from add_git.findings.finding import Finding
from add_git.threeway import Sides
from add_git.work.store import DONE, Item, Store

ADLC = "adlc"
AGB = "agb"


def identity(item: Item) -> tuple[str, str]:
    """The same for both copies of a ticket, and different for any other item."""
    if item.store == AGB:
        return ADLC, item.id
    return item.store, item.id


def joined(stores: Sequence[Store]) -> list[Store]:
    """The ticket stores, with one in place of a plan and an ADLC store that share a ticket."""
    by_name = {store.name: store for store in stores}
    if ADLC not in by_name or AGB not in by_name:
        return list(stores)
    plan = by_name.pop(AGB)
    adlc = by_name.pop(ADLC)
    if _by_id(plan).keys().isdisjoint(_by_id(adlc)):
        return list(stores)
    return [PlanAndAdlc(plan, adlc), *by_name.values()]


class PlanAndAdlc(Store):
    """For listing and ordering work. A change is judged by each store's own rules, and not by this."""

    name = AGB

    def __init__(self, plan: Store, adlc: Store) -> None:
        super().__init__(plan.snapshot)
        self._plan = plan
        self._adlc = adlc
        self.notes = adlc.notes

    @property
    def branch_prefixes(self) -> tuple[str, ...]:
        return self._plan.branch_prefix, self._adlc.branch_prefix

    def at(self, commit: str) -> Store | None:
        plan = self._plan.at(commit)
        adlc = self._adlc.at(commit)
        if plan and adlc:
            return PlanAndAdlc(plan, adlc)
        return plan or adlc

    @cached_property
    def items(self) -> list[Item]:
        in_plan = _by_id(self._plan)
        in_adlc = _by_id(self._adlc)
        items = in_plan | in_adlc
        for name in in_plan.keys() & in_adlc.keys():
            items[name] = self._one_item(in_plan[name], in_adlc[name])
        return list(items.values())

    def _one_item(self, planned: Item, copy: Item) -> Item:
        """The plan's ticket, with what only ADLC's copy says."""
        item = planned._replace(
            scope=_all_entries(planned.scope, copy.scope),
            rails=_all_entries(planned.rails, copy.rails),
            after=list(dict.fromkeys([*planned.after, *copy.after])),
        )
        if copy.state == DONE:
            item = item._replace(state=DONE)
        if copy.branch in self._branches and planned.branch not in self._branches:
            item = item._replace(branch=copy.branch)
        return item

    @cached_property
    def _branches(self) -> set[str]:
        refs = self.snapshot.repo.refs(*(f"refs/heads/{prefix}" for prefix in self.branch_prefixes))
        return {name.removeprefix("refs/heads/") for name in refs}

    def item(self, name: str) -> Item | None:
        return super().item(name) or self._item_like(self._adlc.item(name))

    def item_of_branch(self, branch: str) -> Item | None:
        return self._item_like(self._plan.item_of_branch(branch) or self._adlc.item_of_branch(branch))

    def _item_like(self, copy: Item | None) -> Item | None:
        if copy is None:
            return None
        return super().item(copy.id)

    def owns(self, path: str) -> bool:
        return self._plan.owns(path) or self._adlc.owns(path)

    def unreadable(self) -> list[Finding]:
        return [*self._adlc.unreadable(), *self._plan.unreadable()]

    def problems(self) -> Iterator[Finding]:
        yield from self._adlc.problems()
        yield from self._plan.problems()

    def settle(self, path: str, texts: Sides[str]) -> str | None:
        return self._adlc.settle(path, texts)


def _by_id(store: Store) -> dict[str, Item]:
    return {item.id: item for item in store.items}


def _all_entries(first: Sequence[Paths], second: Sequence[Paths]) -> list[Paths]:
    written = {entry.written for entry in first}
    return [*first, *(entry for entry in second if entry.written not in written)]
