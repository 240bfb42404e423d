"""Finding the ticket stores of a snapshot.

A store's code is imported only if its files are there, so that other repositories' hooks do not pay for it.
"""

import os
from importlib import import_module
from itertools import chain
from types import ModuleType

from add_git.base.errors import Failure
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.work.config import STORE_SIGNS
from add_git.work.store import Store

ADE_RECORDS_FILE = ".ade/records.jsonl"
ADE_RECORDS_REFS = ("refs/heads/ade-records", "refs/remotes/origin/ade-records")
SIGNS = list(chain(*STORE_SIGNS.values()))


def stores(snapshot: Snapshot, plan: str | None = None) -> list[Store]:
    """`plan` is an agb plan that was named on the command line. Its store is the last."""
    found = _found_by_signs(snapshot, plan)
    if not plan:
        return found
    named = _module("agb").named(snapshot, plan)
    if named is None:
        raise Failure(f"there is no plan at {plan}", "give the path of an agb plan.json")
    return [*found, named]


def stores_of_base(base: Snapshot, plan: str | None) -> list[Store]:
    """A base may lack the named plan, since the change may be what adds it."""
    found = _found_by_signs(base, plan)
    if plan:
        named = _module("agb").named_in_base(base, plan)
        if named:
            found.append(named)
    return found


def trunk_name(snapshot: Snapshot, plan: str | None) -> str:
    """The trunk that a store's own settings name, if any do."""
    found = _found_by_signs(snapshot, plan)
    if plan:
        found.append(_module("agb").named(snapshot, plan))
    for store in found:
        if store and store.trunk:
            return store.trunk
    return ""


def ade_records_on_disk(repo: Repository) -> str | None:
    """The path of the records that ADE keeps in the main worktree for the whole clone, if there are any."""
    path = os.path.join(os.path.dirname(repo.common_dir), ADE_RECORDS_FILE)
    if repo.is_bare or not os.path.isfile(path):
        return None
    return path


def _found_by_signs(snapshot: Snapshot, plan: str | None) -> list[Store]:
    snapshot.prepare_to_probe(SIGNS)
    found = []
    for name in STORE_SIGNS:
        is_replaced_by_plan = bool(plan) and name == "agb"
        if is_replaced_by_plan or not _has_sign(snapshot, name):
            continue
        store = _module(name).find(snapshot)
        if store:
            found.append(store)
    return found


def _has_sign(snapshot: Snapshot, name: str) -> bool:
    for sign in STORE_SIGNS[name]:
        if snapshot.exists(sign) or snapshot.read_ignored(sign) is not None:
            return True
    return name == "ade" and _clone_has_ade_records(snapshot.repo)


def _clone_has_ade_records(repo: Repository) -> bool:
    if ade_records_on_disk(repo):
        return True
    return any(repo.objects.find(ref, "records.jsonl") for ref in ADE_RECORDS_REFS)


def _module(name: str) -> ModuleType:
    return import_module(f"add_git.stores.{name}")
