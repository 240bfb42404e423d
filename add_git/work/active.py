"""Which work item is active. Sources that disagree are a finding, never a guess."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.text import suggestion
from add_git.work.detect import BRANCH_PREFIXES
from add_git.work.store import Claim, Item, Store


class Activity(NamedTuple):
    """What the caller knows of the work that is being judged."""

    branch: str | None = None
    task: str | None = None
    """From `--task`."""
    here: bool = True
    """Whether it is this worktree's work, so that the environment and the worktree's own files speak for it."""
    plan: str | None = None

    @property
    def claims(self) -> list[Claim]:
        given = {"--task": self.task, "ADD_TASK": os.environ.get("ADD_TASK", "").strip() if self.here else ""}
        return [Claim(source, name) for source, name in given.items() if name]

    @property
    def names_a_task(self) -> bool:
        return bool(self.claims) or (self.branch or "").startswith(BRANCH_PREFIXES)


IDLE = Activity(here=False)


class Active(NamedTuple):
    store: Store
    item: Item


def look_up(stores: Sequence[Store], name: str) -> Active | None:
    found = [Active(store, item) for store in stores if (item := store.item(name))]
    if len(found) > 1 and len({type(each.store) for each in found[:2]}) == 1:
        raise Failure(f"`{name}` names more than one task", "give its path", *(each.item.path for each in found))
    return found[0] if found else None


def need(stores: Sequence[Store], name: str, source: str = "") -> Active:
    if found := look_up(stores, name):
        return found
    for absence in filter(None, (store.absence(name) for store in stores)):
        raise absence.as_failure()
    named_by = f", which {source} names" if source else ""
    nearest = suggestion(name, (item.id for store in stores for item in store.items))
    raise Failure(f"there is no task `{name}`{named_by}{nearest}", "add-git status lists them")


def of_branch(stores: Sequence[Store], branch: str) -> list[Active]:
    named = (
        (store, branch.removeprefix(store.branch_prefix)) for store in stores if branch.startswith(store.branch_prefix)
    )
    return [Active(store, item) for store, name in named if (item := store.item(name))]


def active(
    current: Sequence[Store], earlier: Sequence[Store], activity: Activity, notes: list[str]
) -> tuple[Active | None, list[Finding]]:
    """`earlier` are the stores before the change, so that deleting an item does not free its branch."""
    said = {claim.source: need(current, claim.name, claim.source) for claim in activity.claims}
    problems = []
    for store in current if activity.here else ():
        for claim in store.claims():
            if isinstance(claim, Finding):
                problems.append(claim)
            elif item := store.item(claim.name):
                said[claim.source] = Active(store, item)
    branch = activity.branch or ""
    named = of_branch(current, branch) or of_branch(earlier, branch)
    # Two bundles may each have a task of that name. Another source then tells which is meant.
    meant = [each for each in named if each.item.path in {other.item.path for other in said.values()}] or named
    said |= dict(zip((f"the branch {branch}", "it also"), meant, strict=False))
    for store in (store for store in current if not named and branch.startswith(store.branch_prefix)):
        if absence := store.absence(branch.removeprefix(store.branch_prefix)):
            raise absence.as_failure()
        notes.append(f"the branch {branch} names no task, so it has no scope or rails")
    if len({(each.item.store, each.item.id) for each in said.values()}) > 1:
        first = next(iter(said.values())).item
        message = ", but ".join(f"{source} names {each.item.id}" for source, each in said.items())
        fix = "unset the source that is wrong, or switch to the task's branch"
        return None, [*problems, Finding("active_conflict", first.path, first.line, message, fix, message)]
    return next(iter(said.values()), None), problems
