"""Which checks run when. A check is named, not imported, so that a hook pays only for those that it runs."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NamedTuple

from add_git.findings.finding import Finding


class Profile(NamedTuple):
    state: tuple[str, ...]
    change: tuple[str, ...] = ()
    in_hook: bool = False
    """Look only at what the range touches, and say nothing of what the base already had."""
    only_warn: tuple[str, ...] = ()


_FAULTS = (
    "conformance.errors",
    "structure.conflict_markers",
    "structure.cycles",
    "structure.duplicate_lessons",
    "done_tasks.done_without_gate",
    "done_tasks.receipts",
    "done_tasks.proofs",
    "drift.from_seal",
    "dependents.stale",
)
_OF_SOURCE = ("floors.undeclared_sensitive", "commit_seals.in_progress")
_CHANGES = (
    "record.stamps",
    "record.receipts",
    "record.exit_criteria",
    "drift.since_freeze",
    "gates.claims",
    "gates.saw_the_code",
    "floors.below_floor",
    "dependents.unverified",
    "moved_citations.moved",
    "commit_seals.closed",
    *_OF_SOURCE,
)
COMPILED = "stale_compiled.stale"

CHECK = Profile(("conformance.errors", "conformance.infos"))
VERIFY = Profile((*_FAULTS, "conformance.infos", "freshness.stale", COMPILED), _CHANGES)
PUSH = Profile((*_FAULTS, COMPILED), _CHANGES, in_hook=True)
# A commit hook cannot see the message that seals a task, and a provider is committed before its dependents are run.
COMMIT = Profile(_FAULTS, _CHANGES, in_hook=True, only_warn=("seal_broken", "dependent_unverified"))
NOTARY = COMMIT._replace(only_warn=())
SOURCE_COMMIT = COMMIT._replace(state=(), change=(*_OF_SOURCE, "floors.below_floor"))


def load(name: str) -> Callable[..., Iterable[Finding]]:
    module, function = name.split(".")
    module = {"freshness": "work.freshness"}.get(module, f"checks.{module}")
    check: Callable[..., Iterable[Finding]] = getattr(import_module(f"add_git.{module}"), function)
    return check
