"""What a run of the queue says of the tests that its lanes bring."""

from collections.abc import Sequence

from add_git.bundle.outcomes import PASSED
from add_git.bundle.receipts import Receipt
from add_git.code.file_tree import name_of
from add_git.code.finder import TestFinder, may_hold_tests
from add_git.git.snapshot import Committed
from add_git.lanes.queue_batch import Merged
from add_git.runner.results import Results


def skipped_check(results: Results, batch: Sequence[Merged]) -> str:
    """The queue's worktree may lack what a check needs, and the run is then green without it."""
    reported = results.reported()
    skipped = {test for test, has_passed in results.tests.items() if not has_passed} - results.failed
    for merged in batch:
        state = merged.work.receipt_state
        receipt = state.receipt if state else None
        for name in merged.check_names:
            # Its gate has accepted that already.
            if receipt and receipt.reported.outcome(name) != PASSED:
                continue
            tests = reported.matching(name) or _modules_of(name, receipt, skipped)
            if tests and skipped.issuperset(tests):
                return f"{name}, a check of {merged.work.item.id}, was skipped in the queue's worktree"
    return ""


def _modules_of(name: str, receipt: Receipt | None, cases: set[str]) -> list[str]:
    """pytest reports a module that it skips whole as one case, with which the ids of its tests start."""
    if receipt is None:
        return []
    ids = receipt.reported.matching(name)
    return [case for case in cases if any(test.startswith((f"{case}::", f"{case}.")) for test in ids)]


def added_by(merged: Committed, trunk_tip: str, tests: frozenset[str]) -> frozenset[str]:
    """Those of the reported tests that the merged source has, and the trunk's lacks."""
    if not tests:
        return tests
    changed = list(filter(may_hold_tests, merged.changed_since(trunk_tip)))
    before = TestFinder(Committed(merged.repo, trunk_tip), changed)
    after = TestFinder(merged, changed)
    added = set()
    for test in tests:
        # A build may put the file in another folder, so only its name is compared.
        owner, _, name = test.rpartition("::")
        stems = {name_of(found.path).partition(".")[0] for found in after.tests(name)}
        if any(stem in owner for stem in stems) and not before.tests(name):
            added.add(test)
    return frozenset(added)
