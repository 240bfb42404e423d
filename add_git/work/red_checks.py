"""What each check of a task did on the base's code. `prove` leaves that in the clone, for the summary and the page."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress

from add_git import disk
from add_git.bundle import seals
from add_git.bundle.node import Node
from add_git.text import encode
from add_git.work.view import BundleView


def remember(view: BundleView, task: Node, outcomes: Mapping[str, str]) -> None:
    # A sandbox may have made `.git` read-only.
    with suppress(OSError):
        disk.write(_file(view, task), json.dumps({"contract": seals.digests(task), "checks": outcomes}))


def recalled(view: BundleView, task: Node) -> dict[str, str]:
    """By each check's label. It is empty unless this clone has proven this very contract."""
    with suppress(ValueError, LookupError, TypeError):
        stored = json.loads(disk.read(_file(view, task)) or "")
        if tuple(stored["contract"]) == seals.digests(task):
            return dict(stored["checks"])
    return {}


def _file(view: BundleView, task: Node) -> str:
    name = hashlib.sha256(encode(view.bundle.full(task.path))).hexdigest()
    return os.path.join(view.bundle.repo.cache_folder, "red-checks", name)
