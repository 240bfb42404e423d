"""Which work item is active. Sources that disagree are a finding, never a guess."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.findings.finding import Finding
from add_git.work import resolver, twins
from add_git.work.resolver import StoredItem
from add_git.work.store import Claim, Store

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

    distinct = {twins.identity(each.item) for each in by_source.values()}
    if len(distinct) > 1:
        return ActiveItem(None, [*findings, _conflict(by_source)], notes)
    return ActiveItem(_binding_copy(list(by_source.values())), findings, notes)


def _binding_copy(named: list[StoredItem]) -> StoredItem | None:
    """If the sources name both copies of a ticket, the plan's holds, as it would by its branch alone."""
    in_plan = [each for each in named if each.item.store == twins.AGB]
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
