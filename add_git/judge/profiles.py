"""Which checks of a bundle run for which command or hook."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from add_git.checks import (
    changed_contracts,
    cited_receipts,
    commit_seals,
    conformance,
    conventions,
    dependents,
    done_tasks,
    drift,
    edited_receipts,
    floors,
    merge_leftovers,
    moved_citations,
    new_gates,
    removed_checks,
    removed_criteria,
    removed_stamps,
    sensitive,
    unfinished,
    unseen_code,
)
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work.view import BundleView

StateCheck = Callable[[BundleView], Iterable[Finding]]
ChangeCheck = Callable[[BundleView, Change], Iterable[Finding]]


class Reads(Enum):
    """Which nodes the checks of one snapshot look at."""

    EVERY_NODE = auto()
    TOUCHED = auto()
    """Those that the range touches, and their dependents. This is the quickest, and may miss a rare error."""


class Profile(NamedTuple):
    faults: tuple[StateCheck, ...] = ()
    """Checks of one snapshot. They run on the base too, to tell which of their findings are new."""
    reports: tuple[StateCheck, ...] = ()
    """Checks of one snapshot whose findings stand, whatever the base had."""
    change: tuple[ChangeCheck, ...] = ()
    checks_compiled_files: bool = False
    checks_signatures: bool = False
    """Where the base lists signers."""
    reads: Reads = Reads.EVERY_NODE
    checks_set_up: bool = True
    """Whether settings that cannot be read, or a bundle that is not there, are a failure."""
    omits_old_faults: bool = False
    """Say nothing of a fault that the base already had."""
    omits_old_advice: bool = False
    """Leave out every warning and info that the base had too."""
    only_warn: tuple[str, ...] = ()
    only_conformance_blocks: bool = False
    compares_with_source: bool = False
    """Whether a store's files are held against all the source."""
    policy: tuple[ChangeCheck, ...] = ()
    """Checks of a change that asks to be merged. `policy: required` counts only in a profile that has some."""


CONFORMANCE: tuple[StateCheck, ...] = (conformance.errors, conformance.infos, conventions.infos)

_FAULTS: tuple[StateCheck, ...] = (
    conformance.errors,
    merge_leftovers.conflict_markers,
    merge_leftovers.duplicate_lessons,
    done_tasks.done_without_gate,
    cited_receipts.missing_or_mismatched,
    done_tasks.unproven_passes,
    drift.from_seal,
    dependents.stale,
)
_CHANGES_TO_SOURCE: tuple[ChangeCheck, ...] = (
    floors.below_floor,
    sensitive.undeclared,
    commit_seals.in_progress,
)
_CHANGES: tuple[ChangeCheck, ...] = (
    removed_stamps.removed,
    edited_receipts.edited,
    removed_criteria.removed,
    drift.since_freeze,
    new_gates.closing_gates,
    unseen_code.of_new_passes,
    new_gates.verdicts_without_reason,
    dependents.unverified,
    moved_citations.in_change,
    commit_seals.closed,
    *_CHANGES_TO_SOURCE,
)

_POLICY: tuple[ChangeCheck, ...] = (
    unfinished.active_task,
    sensitive.ungated,
    changed_contracts.against_base,
    removed_checks.of_done_tasks,
    floors.drops_below_floor,
    floors.risks_below_floor,
    new_gates.never_red,
)

_REPORTS: tuple[StateCheck, ...] = (conformance.infos, conventions.infos, cited_receipts.stale)

VERIFY_IN_HOOK = Profile(_FAULTS, _REPORTS, _CHANGES, checks_compiled_files=True, checks_signatures=True)
VERIFY = VERIFY_IN_HOOK._replace(policy=_POLICY, compares_with_source=True)
VERIFY_NEW = VERIFY._replace(omits_old_advice=True, compares_with_source=False)

_QUICK = Profile(reads=Reads.TOUCHED, checks_set_up=False, omits_old_faults=True)
PUSH = _QUICK._replace(faults=_FAULTS, change=_CHANGES, checks_compiled_files=True, checks_signatures=True)
LAND = PUSH._replace(policy=_POLICY)
DRAFT_PUSH = PUSH._replace(only_conformance_blocks=True)
BEFORE_WRITING = _QUICK._replace(faults=_FAULTS, change=_CHANGES, checks_signatures=True)
# A commit hook cannot see the message that seals a task, and a provider is committed before its dependents are run.
COMMIT = BEFORE_WRITING._replace(only_warn=("seal_broken", "dependent_unverified"))
SOURCE_COMMIT = COMMIT._replace(faults=(), change=_CHANGES_TO_SOURCE, checks_signatures=False)

OUT_OF_DATE = _QUICK._replace(change=(unseen_code.of_new_passes, dependents.unverified))
CURED_BY_A_RUN = ("gate_stale", "changed_after_gate", "gate_on_stale_needs", "dependent_unverified")
