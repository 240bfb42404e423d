"""Which checks of a bundle run for which command or hook."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.verify import (
    check_authority,
    check_contracts,
    check_format,
    check_freshness,
    check_gates,
    check_record,
    check_seals,
)
from add_git.work.change import Change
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


CONFORMANCE: tuple[StateCheck, ...] = (
    check_format.conformance_errors,
    check_format.conformance_infos,
    check_format.convention_infos,
)

_FAULTS: tuple[StateCheck, ...] = (
    check_format.conformance_errors,
    check_format.conflict_markers,
    check_format.duplicate_lessons,
    check_gates.done_without_gate,
    check_gates.missing_or_mismatched_receipts,
    check_gates.unproven_passes,
    check_seals.drift_from_seal,
    check_freshness.stale_needs,
)
_CHANGES_TO_SOURCE: tuple[ChangeCheck, ...] = (
    check_authority.stamps_below_floor,
    check_authority.undeclared_sensitive_paths,
    check_seals.broken_seals_of_open_tasks,
)
_CHANGES: tuple[ChangeCheck, ...] = (
    check_record.removed_stamps,
    check_record.edited_receipts,
    check_record.removed_criteria,
    check_seals.drift_since_freeze,
    check_gates.unearned_gates,
    check_freshness.stale_new_passes,
    check_gates.verdicts_without_reason,
    check_freshness.unverified_dependents,
    check_record.moved_citations,
    check_seals.broken_seals_of_done_tasks,
    *_CHANGES_TO_SOURCE,
)

# No hook runs these, so that unfinished work can be committed and pushed.
_POLICY: tuple[ChangeCheck, ...] = (
    check_gates.unfinished_active_task,
    check_authority.ungated_sensitive_paths,
    check_contracts.weakened_contracts,
    check_contracts.removed_checks,
    check_authority.drops_below_floor,
    check_authority.risks_below_floor,
    check_gates.passes_without_red_receipt,
)

_REPORTS: tuple[StateCheck, ...] = (
    check_format.conformance_infos,
    check_format.convention_infos,
    check_gates.stale_receipts,
)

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

OUT_OF_DATE = _QUICK._replace(change=(check_freshness.stale_new_passes, check_freshness.unverified_dependents))
CURED_BY_A_RUN = ("gate_stale", "changed_after_gate", "gate_on_stale_needs", "dependent_unverified")
