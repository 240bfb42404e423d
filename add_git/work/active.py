"""Which work item is active. Sources that disagree are a finding, never a guess."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.base.threeway import Sides
from add_git.bundle.scope import Paths
from add_git.work import resolver
from add_git.work.resolver import StoredItem
from add_git.work.store import DONE, Claim, Item, Store

# `agb plan` also writes its tickets to ADLC's store. A ticket that both have under one id is one item.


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


_LANE_PREFIXES = ("task/", "agb/", "ade/")


class Activity(NamedTuple):
    """What the caller knows of the work that is being judged."""

    branch: str | None = None
    task: str | None = None
    """From `--task`."""
    here: bool = True
    """Whether it is this worktree's work, so that the environment and the worktree's own files speak for it."""

    @property
    def claims(self) -> list[Claim]:
        claims = []
        if self.task:
            claims.append(Claim("--task", self.task))
        from_environment = os.environ.get("ADD_TASK", "").strip()
        if self.here and from_environment:
            claims.append(Claim("ADD_TASK", from_environment))
        return claims

    @property
    def names_a_task(self) -> bool:
        on_a_lane = self.branch is not None and self.branch.startswith(_LANE_PREFIXES)
        return on_a_lane or bool(self.claims)


NO_ACTIVITY = Activity(here=False)


class ActiveItem(NamedTuple):
    found: StoredItem | None
    findings: list[Finding]
    notes: list[str]


def active_item(current: Sequence[Store], earlier: Sequence[Store], activity: Activity) -> ActiveItem:
    """`earlier` are the stores before the change, so that deleting an item does not free its branch."""
    by_source = {claim.source: resolver.find_item(current, claim.name, claim.source) for claim in activity.claims}
    findings: list[Finding] = []
    if activity.here:
        for store in current:
            findings += _add_claims_of_store(by_source, store)

    branch = activity.branch or ""
    of_branch = resolver.items_of_branch(current, branch) or resolver.items_of_branch(earlier, branch)
    notes = []
    if of_branch:
        _add_claims_of_branch(by_source, branch, of_branch)
    else:
        notes = _notes_on_free_branch(current, branch)

    distinct = {identity(each.item) for each in by_source.values()}
    if len(distinct) > 1:
        return ActiveItem(None, [*findings, _conflict(by_source)], notes)
    return ActiveItem(_binding_copy(list(by_source.values())), findings, notes)


def _binding_copy(named: list[StoredItem]) -> StoredItem | None:
    """If the sources name both copies of a ticket, the plan's holds, as it would by its branch alone."""
    in_plan = [each for each in named if each.item.store == AGB]
    return next(iter(in_plan or named), None)


def _add_claims_of_store(by_source: dict[str, StoredItem], store: Store) -> list[Finding]:
    """Add what the store's own pointers name, and return what is wrong with them."""
    findings = []
    for claim in store.claims():
        if isinstance(claim, Finding):
            findings.append(claim)
            continue
        item = store.item(claim.name)
        if item:
            by_source[claim.source] = StoredItem(store, item)
    return findings


def _add_claims_of_branch(by_source: dict[str, StoredItem], branch: str, named: list[StoredItem]) -> None:
    # Two bundles may each have a task of that name. Another source then tells which is meant.
    claimed_paths = {each.item.path for each in by_source.values()}
    meant = [each for each in named if each.item.path in claimed_paths] or named
    by_source[f"the branch {branch}"] = meant[0]
    if len(meant) > 1:
        by_source["it also"] = meant[1]


def _notes_on_free_branch(stores: Sequence[Store], branch: str) -> list[str]:
    """A branch that is named like a lane, but after no task, is held to nothing. That is worth saying."""
    expecting = [store for store in stores if branch.startswith(store.branch_prefix)]
    for store in expecting:
        resolver.require_no_absence(store, branch.removeprefix(store.branch_prefix))
    if not expecting:
        return []
    return [f"the branch {branch} names no task, so it has no scope or rails"]


def _conflict(by_source: dict[str, StoredItem]) -> Finding:
    first = next(iter(by_source.values())).item
    message = ", but ".join(f"{source} names {each.item.id}" for source, each in by_source.items())
    fix = "unset the source that is wrong, or switch to the task's branch"
    return Finding("active_conflict", first.path, first.line, message, fix, subject=message)
