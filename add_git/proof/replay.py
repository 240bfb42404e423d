"""Holding the judged tasks' checks against the run on the tip, and telling who is to blame for other failures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.proof.promises import Check, Promise
from add_git.proof.proving import Proving
from add_git.proof.run_outcomes import ABSENT, FAILED, PASSED
from add_git.text import count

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
            fix = "have it write JUnit XML, as with pytest --junitxml=report.xml; or name its report with --junit PATH"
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
    flaky = passing_a_second_time(proving, promise, [check for check in outcomes if outcomes[check] == FAILED])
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
    if outcome == ABSENT:
        return "write that test, or correct its name; if another job runs it, give this job's folders with --only"
    return "have it run here; if another job runs it, give this job's folders with --only"


def passing_a_second_time(proving: Proving, promise: Promise, failed: Sequence[Check]) -> list[Check]:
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
    return _blamed(_NO_FILE, f"the command exited with {exit_code}", [], is_red_on_base=is_red_on_base)


def _blamed(path: str, what: str, tests: list[str], *, is_red_on_base: bool) -> Finding:
    if is_red_on_base:
        fix = "mend it on the trunk; first see that no dependency or service is missing here"
        return Finding("red_on_base", path, 1, f"{what}, and on the base too", fix, details=tuple(tests))
    return Finding("tests_failed", path, 1, what, "mend the code or the test", details=tuple(tests))
