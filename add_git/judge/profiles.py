"""Which checks of a bundle run for which command or hook."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from add_git.checks import (
    changed_contracts,
    cited_receipts,
    commit_seals,
    conformance,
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
    stale_compiled,
    unfinished,
    unseen_code,
)
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.work.view import BundleView

StateCheck = Callable[[BundleView], Iterable[Finding]]
ChangeCheck = Callable[[BundleView, Change], Iterable[Finding]]


class Profile(NamedTuple):
    faults: tuple[StateCheck, ...] = ()
    """Checks of one snapshot. They run on the base too, to tell which of their findings are new."""
    reports: tuple[StateCheck, ...] = ()
    """Checks of one snapshot whose findings stand, whatever the base had."""
    change: tuple[ChangeCheck, ...] = ()
    checks_compiled_files: bool = False
    in_hook: bool = False
    """Look only at what the range touches, and say nothing of what the base already had."""
    only_warn: tuple[str, ...] = ()
    only_conformance_blocks: bool = False
    policy: tuple[ChangeCheck, ...] = ()
    """Checks of a change that asks to be merged. `policy: required` counts only in a profile that has some."""

    def reporting_checks(self, *, branch_compiles: bool) -> tuple[StateCheck, ...]:
        if self.checks_compiled_files and branch_compiles:
            return (*self.reports, stale_compiled.stale)
        return self.reports


CONFORMANCE: tuple[StateCheck, ...] = (conformance.errors, conformance.infos)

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
)

VERIFY_IN_HOOK = Profile(_FAULTS, (conformance.infos, cited_receipts.stale), _CHANGES, checks_compiled_files=True)
VERIFY = VERIFY_IN_HOOK._replace(policy=_POLICY)
PUSH = Profile(_FAULTS, change=_CHANGES, checks_compiled_files=True, in_hook=True)
LAND = PUSH._replace(policy=_POLICY)
DRAFT_PUSH = PUSH._replace(only_conformance_blocks=True)
BEFORE_WRITING = Profile(_FAULTS, change=_CHANGES, in_hook=True)
# A commit hook cannot see the message that seals a task, and a provider is committed before its dependents are run.
COMMIT = BEFORE_WRITING._replace(only_warn=("seal_broken", "dependent_unverified"))
SOURCE_COMMIT = COMMIT._replace(faults=(), change=_CHANGES_TO_SOURCE)

OUT_OF_DATE = Profile(change=(unseen_code.of_new_passes, dependents.unverified), in_hook=True)
CURED_BY_A_RUN = ("gate_stale", "changed_after_gate", "gate_on_stale_needs", "dependent_unverified")
