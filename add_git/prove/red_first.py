"""Red first: a check of a task must fail on the base's code, or nothing shows that the change does anything."""

from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.bundle.contract import KINDS_WITHOUT_RED
from add_git.git.checkout_files import checked_out
from add_git.git.snapshot import Committed
from add_git.prove.challenge import Challenge, own_code
from add_git.prove.proving import (
    ABSENT,
    FAILED,
    HUNG,
    NOT_REACHED,
    PASSED,
    SKIPPED,
    Check,
    Files,
    Promise,
    Proving,
    Selection,
    with_tests_of,
)
from add_git.prove.replay import NO_TEST
from add_git.source.file_kinds import is_prose
from add_git.source.finder import TestFinder
from add_git.source.languages import may_have_inline_tests
from add_git.suite.process import CannotStart
from add_git.work import rule_outcomes

_ON_THE_BASE = {
    FAILED: "red",
    HUNG: "red, it hung",
    ABSENT: "red, it did not load",
    SKIPPED: "red, it was skipped",
    PASSED: "passed",
    NOT_REACHED: "not reached",
}


class Answer(NamedTuple):
    outcomes: dict[Check, str]
    """In words for the table."""
    findings: list[Finding]


def ask(challenge: Challenge, *, needs_a_check: bool) -> Answer:
    """It comes after the sabotages. With `needs_a_check`, the command stands for the checks of a task without any."""
    proving, promise = challenge.proving, challenge.promise
    lists_no_test = set(challenge.outcomes.values()) <= {NO_TEST}
    if lists_no_test and not (needs_a_check and challenge.code.has_source):
        return Answer({}, [])
    if not _is_new_work(promise):
        return Answer({}, [])
    kind = promise.task.node.word("kind")
    if kind in KINDS_WITHOUT_RED:
        return _not_asked(challenge, f"its kind is {kind}")
    if not proving.base:
        return _not_asked(challenge, "there is no base")
    files = _earlier_code(proving, promise, proving.base)
    if _has_check_among_the_code(challenge, files):
        return _not_asked(challenge, "its checks lie in the file that they test")

    if lists_no_test:
        return _ask_the_command(proving, promise, files)
    if not challenge.checks or challenge.is_hollow:
        return Answer({}, [])
    if files and challenge.flaky:
        return Answer({}, challenge.flaky)
    return _ask_the_checks(challenge, files)


def _is_new_work(promise: Promise) -> bool:
    """To renew a task that the base has as done builds nothing."""
    change = promise.view.change
    task = promise.task.node
    if not change:
        return task.status != "done"
    is_reopened = any(stamp.act == "reopen" and change.is_new(task, stamp) for stamp in task.stamps)
    return is_reopened or not change.was_done(task)


def _not_asked(challenge: Challenge, why: str) -> Answer:
    challenge.proving.notes.append(f"no check of {challenge.promise.task.slug} was run on the base's code: {why}")
    return Answer(dict.fromkeys(challenge.checks, f"not asked, {why}"), [])


def _earlier_code(proving: Proving, promise: Promise, base: Committed) -> Files:
    """All that is no test, as it was before the task's work. That may have landed before the gate."""
    repo = base.repo
    earlier = base
    freeze = promise.task.first_freeze_commit
    changes_its_code = own_code(proving, promise, proving.changed, base)
    if freeze and not changes_its_code and repo.holds(base.tree, freeze):
        earlier = Committed(repo, freeze)

    check_files = {path for check in promise.checks for path in check.files if not may_have_inline_tests(path)}
    paths = proving.own.changed_since(earlier.commit) - check_files
    code = [path for path in paths - proving.test_side(paths) if not promise.view.bundle.own([path])]
    files = proving.runs.files_of(earlier, code)
    for path in filter(may_have_inline_tests, files):
        files[path] = with_tests_of(path, files[path], checked_out(proving.own, path))
    return proving.runs.files_as_in(proving.own) | files


def _has_check_among_the_code(challenge: Challenge, files: Files) -> bool:
    """Outside Rust, to put such a file back would take the check away."""
    among_code = TestFinder(challenge.proving.tip, [path for path in files if not is_prose(path)])
    not_in_test_files = [check for check in challenge.checks if not check.files]
    return any(among_code.files(name) for check in not_in_test_files for name in check.names)


def _ask_the_checks(challenge: Challenge, files: Files) -> Answer:
    promise = challenge.promise
    outcomes = dict.fromkeys(challenge.checks, PASSED)
    if files:
        try:
            outcomes = challenge.outcomes_with("running its checks on the base's code", files, must_know=True)
        except CannotStart:
            outcomes = dict.fromkeys(challenge.checks, ABSENT)
    in_words = {check: _ON_THE_BASE[outcome] for check, outcome in outcomes.items()}
    rule_outcomes.remember_on_base(
        promise.view, promise.task.node, {check.label: words for check, words in in_words.items()}
    )

    is_red = not set(outcomes.values()) <= {PASSED, NOT_REACHED}
    has_unchecked = not set(challenge.outcomes.values()) <= {PASSED, NO_TEST}
    if is_red or has_unchecked:
        return Answer(in_words, [])
    if NOT_REACHED in outcomes.values():
        return Answer(in_words, [challenge.not_reached("on the base's code")])
    message = f"every check of {promise.task.slug} passes on the base's code too"
    labels = [check.label for check in challenge.checks]
    finding = promise.finding("checks_never_red", challenge.checks[0], message, _cure(promise), *labels)
    return Answer(in_words, [finding])


def _ask_the_command(proving: Proving, promise: Promise, files: Files) -> Answer:
    task = promise.task.node
    whole_suite = Selection(proving.every_test)
    control = proving.runs.control(whole_suite)
    try:
        run = proving.runs.with_files(f"{task.slug}: running the tests on the base's code", files, whole_suite, control)
    except CannotStart:
        return Answer({}, [])
    if control.run.is_green and not run.run.is_green:
        return Answer({}, [])
    message = f"{task.slug} lists no test, and none was seen to fail on the base's code"
    return Answer({}, [promise.view.finding("checks_never_red", task.path, 1, message, _cure(promise))])


def _cure(promise: Promise) -> str:
    mend = promise.cure("have a check that fails without the change")
    exempt = f"set `kind:` in {promise.path} to refactor, test or docs (or explore, before the freeze), and commit"
    if promise.task.sealing.seals_kind:
        exempt = promise.cure(exempt)
    return f"{mend}; or, if the task is to change no behaviour, {exempt}"
