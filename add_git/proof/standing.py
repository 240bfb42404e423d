"""Holding every done task's checks against the run on the tip."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from add_git.code.finder import FoundTest, TestFinder, may_hold_tests
from add_git.findings.finding import Finding
from add_git.proof import replay
from add_git.proof.promises import Check, Promise
from add_git.proof.proving import Proving
from add_git.proof.run_outcomes import ABSENT, FAILED, PASSED
from add_git.work import remedies


class Edited(NamedTuple):
    """A done task's check that lies in a file that the change edits."""

    promise: Promise
    check: Check
    in_base: list[FoundTest]
    base_files: list[str]

    @property
    def has_new_body(self) -> bool:
        before = {each.test.digest for each in self.in_base}
        return bool(self.check.tests) and not before <= {each.test.digest for each in self.check.tests}


def following_renames(proving: Proving, promise: Promise) -> Promise:
    """A test that has the same body under a new name is still there."""
    return promise._replace(checks=[_renamed(proving, check) or check for check in promise.checks])


def _renamed(proving: Proving, check: Check) -> Check | None:
    if not proving.base or proving.replay.of(check) != ABSENT:
        return None
    in_base = [test for name in check.names for test in proving.changed_base_files.tests(name)]
    if not in_base or check.tests:
        return None
    changed = sorted(proving.changed)
    old_ids = {each.id for each in proving.changed_base_files.tests_in(changed)}
    digests = {each.test.digest for each in in_base}
    new = [each for each in proving.finder.tests_in(changed) if each.test.digest in digests and each.id not in old_ids]
    if not new:
        return None
    return check.renamed(new)


def broken(proving: Proving, promise: Promise) -> Iterator[tuple[Check, Finding]]:
    """The checks that the change has broken. One that is red on the base too is left to `red_on_base`."""
    # An exit code does not say whose check failed.
    if not proving.replay.has_report:
        return
    outcomes = {check: proving.replay.of(check) for check in promise.checks if check.names}
    suspects = [check for check, outcome in outcomes.items() if _needs_excuse(proving, check, outcome)]
    suspects = [check for check in suspects if not _is_excused(proving, check, outcomes[check])]
    suspects = [check for check in suspects if proving.on_own.of(check) != PASSED]
    failed = [check for check in suspects if outcomes[check] == FAILED]
    flaky = replay.passing_a_second_time(proving, promise, failed)
    for check in suspects:
        if check in flaky:
            yield check, replay.flaky_finding(promise, check, FAILED, PASSED)
        else:
            yield check, _broken_finding(promise, check, outcomes[check])


def _needs_excuse(proving: Proving, check: Check, outcome: str) -> bool:
    if outcome in (PASSED, FAILED):
        return outcome == FAILED
    if not proving.base or not proving.changed:
        return False
    # A check that the base's files lack, or that is another job's, cannot have passed there.
    return outcome != ABSENT or any(_is_in(proving.base_finder, name) for name in check.names)


def _is_in(finder: TestFinder, name: str) -> bool:
    return bool(finder.files(name))


def _is_excused(proving: Proving, check: Check, outcome: str) -> bool:
    if not proving.on_base:
        # Nothing shows that this command ever ran the check, so only an edit of its file speaks against the change.
        return outcome != FAILED and not any(_is_in(proving.changed_base_files, name) for name in check.names)
    if check.names_whole_files and outcome == ABSENT:
        check = check.renamed([test for name in check.names for test in proving.base_finder.tests(name)])
    return proving.on_base.of(check) != PASSED


def _broken_finding(promise: Promise, check: Check, outcome: str) -> Finding:
    task = promise.task
    message = f"{task.slug} is {task.node.status}, and its check {check.label} now {outcome}"
    drop = remedies.drop(task.node, task.floor)
    fix = f"make it pass again; or {drop}, if its feature is being removed"
    return promise.finding("done_broken", check, message, fix, *promise.quoted_rules(check))


def edited_checks(proving: Proving, promises: Sequence[Promise]) -> list[Edited]:
    """Of those that pass at the tip."""
    if not proving.base or not any(map(may_hold_tests, proving.changed)):
        return []
    finder = proving.changed_base_files
    edited = []
    for promise in promises:
        for check in promise.checks:
            files = sorted({path for name in check.names for path in finder.files(name)})
            if files and proving.replay.of(check) == PASSED:
                in_base = [test for name in check.names for test in finder.tests(name)]
                edited.append(Edited(promise, check, in_base, files))
    return edited


def rewritten(proving: Proving, edited: Sequence[Edited]) -> Iterator[Finding]:
    """Run the base's version of each file on the new code, unless its task was gated again."""
    edited = [each for each in edited if not each.promise.is_closed_by_the_change]
    if not edited:
        return
    together = proving.with_base_files(list(filter(may_hold_tests, proving.changed)))
    for each in edited:
        outcome = together.of(each.check)
        # One file that no longer loads may have kept the runner from the others.
        if outcome == ABSENT:
            outcome = proving.with_base_files(each.base_files).of(each.check)
        if outcome == FAILED and not _is_excused(proving, each.check, outcome):
            yield _rewritten_finding(each)


def _rewritten_finding(edited: Edited) -> Finding:
    promise, check, _, _ = edited
    task = promise.task
    status = task.node.status
    message = f"{task.slug} is {status}, and the base's version of its check {check.label} fails on the new code"
    if not task.records_runs:
        fix = "keep what the rule says; or have a reviewer agree to the new behaviour"
    else:
        gate_again = remedies.run_and_gate(task.node, task.floor)
        if task.node.is_withdrawn:
            gate_again = remedies.steps(remedies.reopen(task.node), gate_again)
        fix = f"{gate_again}; or keep the old behaviour, if the rule is not meant to change"
    finding = promise.finding("check_rewritten", check, message, fix, *promise.quoted_rules(check))
    return finding._replace(lenient=not task.records_runs)
