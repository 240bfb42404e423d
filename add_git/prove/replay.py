"""Holding the checks of judged and of done tasks against the run on the tip, and blaming other failures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import count
from add_git.prove.proving import ABSENT, FAILED, PASSED, Check, Promise, Proving
from add_git.source.finder import FoundTest, TestFinder
from add_git.work import remedies

NO_TEST = "unchecked: it names no test"
ELSEWHERE = "unchecked: it lies outside --only"

# Finding a failed test's file costs a search, and a suite can fail by the thousand.
_MAX_LOCATED = 200
_NO_FILE = "."


def require_report(proving: Proving, promises: Sequence[Promise]) -> None:
    if proving.replay.has_report:
        return
    for promise in promises:
        has_tests = any(check.names and not proving.lies_elsewhere(check) for check in promise.checks)
        if has_tests and not promise.may_rest_on_exit_code:
            run = proving.replay.run
            slug = promise.task.slug
            message = f"the command exited with {run.exit} and reported no test, but {slug} lists checks"
            fix = "give the test runner itself, such as pytest; or name the command's JUnit report with --junit PATH"
            raise Failure(message, fix, *run.notes)


def outcome_at_tip(proving: Proving, promise: Promise, check: Check) -> str:
    """An outcome, or why the check was not looked for."""
    if not check.names:
        return NO_TEST
    outcome = proving.outcome(proving.replay, promise, check)
    if outcome != ABSENT:
        return outcome
    if proving.lies_elsewhere(check):
        return ELSEWHERE
    if _is_no_known_test(promise, check):
        return NO_TEST
    return ABSENT


def _is_no_known_test(promise: Promise, check: Check) -> bool:
    """A gate on an exit code or on a typed verdict never had to match its checks with tests."""
    if check.names_whole_files:
        return bool(check.files) and not check.tests
    was_matched_at_gate = bool(promise.task.node.stamps) and not promise.may_rest_on_exit_code
    if was_matched_at_gate or promise.was_reported(check) or check.tests:
        return False
    return not any("test" in name.lower() or "::" in name for name in check.names)


def refuted(proving: Proving, promise: Promise) -> Iterator[Finding]:
    """Nothing that the base does excuses a judged task's own check."""
    outcomes = {check: outcome_at_tip(proving, promise, check) for check in promise.checks}
    flaky = _passing_a_second_time(proving, promise, [check for check in outcomes if outcomes[check] == FAILED])
    for check, outcome in outcomes.items():
        if check in flaky:
            yield flaky_finding(promise, check, FAILED, PASSED)
        elif outcome not in (PASSED, NO_TEST, ELSEWHERE):
            details = promise.quoted_rules(check)
            if outcome == ABSENT:
                details += [f"nearest: {test}" for test in proving.replay.nearest(check)]
            message = f"{check.label}, a check of {promise.task.slug}, {outcome}"
            yield promise.finding("check_refuted", check, message, _cure(promise, outcome), *details)


def _cure(promise: Promise, outcome: str) -> str:
    if outcome == FAILED:
        return promise.cure("mend the code until it passes")
    if outcome == ABSENT and promise.task.node.status != "done":
        return remedies.steps("write that test; or correct its name on this line", promise.task.freeze_cure())
    if outcome == ABSENT:
        return "write that test, or correct its name; if another job runs it, give this job's folders with --only"
    return "have it run here; if another job runs it, give this job's folders with --only"


def _passing_a_second_time(proving: Proving, promise: Promise, failed: Sequence[Check]) -> list[Check]:
    if not failed:
        return []
    second = proving.runs.again(f"{promise.task.slug}: running what failed once more", proving.files_of(failed))
    return [check for check in failed if proving.outcome(second, promise, check) == PASSED]


def flaky_finding(promise: Promise, check: Check, first: str, second: str) -> Finding:
    message = f"{check.label}, a check of {promise.task.slug}, {first} and then {second} on the same code"
    fix = "make it independent of time, chance, other tests and earlier runs"
    return promise.finding("check_flaky", check, message, fix, *promise.quoted_rules(check))


def other_failures(proving: Proving, explained: set[str]) -> Iterator[Finding]:
    """`explained` are the failed tests that a finding names already."""
    replay = proving.replay
    if replay.run.exit and not replay.failed:
        yield _failed_command(proving)
    if replay.run.changed:
        message = "these files changed while the command was testing them"
        fix = "have the command leave them alone, or have git ignore them"
        yield Finding("tests_failed", replay.run.changed[0], 1, message, fix, details=tuple(replay.run.changed))
    failed = sorted(replay.failed - explained)
    if not failed:
        return
    red_on_base: frozenset[str] = frozenset()
    if proving.on_base:
        red_on_base = proving.on_base.failed
    groups = defaultdict(list)
    for number, test in enumerate(failed):
        path = _NO_FILE
        if number < _MAX_LOCATED:
            path = _file_of(proving, test)
        groups[path, test in red_on_base].append(test)
    for (path, is_red_on_base), tests in groups.items():
        yield _blamed(path, f"{count(len(tests), 'test')} failed", tests, is_red_on_base=is_red_on_base)


def _file_of(proving: Proving, test: str) -> str:
    owner, _, name = test.rpartition("::")
    files = proving.finder.files(name)
    of_owner = [path for path in files if path.rpartition("/")[2].partition(".")[0] in owner]
    return next(iter(of_owner or files), _NO_FILE)


def _failed_command(proving: Proving) -> Finding:
    """No report tells which test it was."""
    exit_code = proving.replay.run.exit
    base = proving.on_base
    is_red_on_base = base is not None and base.run.exit == exit_code and not base.failed
    finding = _blamed(_NO_FILE, f"the command exited with {exit_code}", [], is_red_on_base=is_red_on_base)
    if proving.runs.suite.can_select and not proving.replay.has_report:
        return finding._replace(fix="no test was run: mend what the command's output names, or write a first test")
    return finding


def _blamed(path: str, what: str, tests: list[str], *, is_red_on_base: bool) -> Finding:
    if is_red_on_base:
        fix = "mend it on the trunk; first see that no dependency or service is missing here"
        return Finding("red_on_base", path, 1, f"{what}, and on the base too", fix, details=tuple(tests))
    return Finding("tests_failed", path, 1, what, "mend the code or the test", details=tuple(tests))


# The checks of done tasks.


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
    flaky = _passing_a_second_time(proving, promise, failed)
    for check in suspects:
        if check in flaky:
            yield check, flaky_finding(promise, check, FAILED, PASSED)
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
    if not proving.base or not proving.changed_test_files:
        return []
    finder = proving.changed_base_files
    if not finder.paths:
        return []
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
    together = proving.with_base_files(proving.changed_test_files)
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
        gate_again = task.close_cure()
        if task.node.is_withdrawn:
            gate_again = remedies.steps(remedies.reopen(task.node), gate_again)
        fix = f"{gate_again}; or keep the old behaviour, if the rule is not meant to change"
    finding = promise.finding("check_rewritten", check, message, fix, *promise.quoted_rules(check))
    return finding._replace(lenient=not task.records_runs)
