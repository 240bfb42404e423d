"""Finding the stores of a snapshot. A store's code is imported only if its files are there."""

import os
from importlib import import_module
from itertools import chain

from add_git.git.snapshot import Snapshot
from add_git.load.config import STORE_SIGNS
from add_git.work.store import Store

ADE_RECORDS = ("refs/heads/ade-records", "refs/remotes/origin/ade-records")
BRANCH_PREFIXES = ("task/", "agb/", "ade/")
SIGNS = list(chain(*STORE_SIGNS.values()))


def stores(snapshot: Snapshot, plan: str | None = None) -> list[Store]:
    """`plan` is an agb plan that was named on the command line."""
    repo = snapshot.repo
    snapshot.prepare_to_probe(SIGNS)
    hinted = {
        name
        for name, signs in STORE_SIGNS.items()
        for sign in signs
        if os.path.exists(repo.path(sign)) or snapshot.exists(sign)
    }
    if any(repo.objects.find(ref, "records.jsonl") for ref in ADE_RECORDS):
        hinted.add("ade")
    found = [
        import_module(f"add_git.work.{name}.{name}_store").find(snapshot)
        for name in STORE_SIGNS
        if name in hinted and not (plan and name == "agb")
    ]
    if plan:
        found.append(import_module("add_git.work.agb.agb_store").named(snapshot, plan))
    return [store for store in found if store]
