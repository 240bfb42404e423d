"""Whether a task's checks can fail: on sabotaged code, and on the base's."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import count, decode
from add_git.bundle.contract import KINDS_WITHOUT_RED
from add_git.bundle.scope import held
from add_git.git.checkout_files import is_link_or_submodule
from add_git.git.snapshot import Committed, Snapshot, Tree, is_in_head
from add_git.prove import replay, sabotages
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
    RunOutcomes,
    Selection,
)
from add_git.prove.replay import NO_TEST
from add_git.prove.sabotages import ChangedCode, ChangedFunction, Sabotage
from add_git.source.file_kinds import is_prose, is_source_file
from add_git.source.finder import TestFinder, is_test_side
from add_git.source.modules import contents, is_plain_file
from add_git.suite.process import CannotStart
from add_git.work import config, rule_outcomes
from add_git.work.freshness import shared_files

# Which files are a task's own code, and since which commit.


def changed_code(proving: Proving, promise: Promise) -> ChangedCode:
    start = _start_of_work(proving, promise)
    changed = changed_since(proving.own, start.tree)
    paths = sorted(path for path in own_code(proving, promise, changed) if not is_link_or_submodule(start, path))
    source = [path for path in changed if is_source_file(path) and is_plain_file(proving.tip, path)]
    texts = map(decode, contents(proving.tip, source))
    code = ChangedCode(start, proving.tip, paths, dict(zip(source, texts, strict=True)))
    if code.without_reader:
        files = ", ".join(code.without_reader)
        proving.notes.append(f"no reader finds the functions of {files}, so whole files were put back and no more")
    return code


def changed_since(version: Snapshot, commit: str | None) -> set[str]:
    """A new file that is not committed and is not source, such as the report of an earlier run, does not count."""
    paths = version.changed_since(commit)
    if version.commit:
        return paths
    return {path for path in paths if is_source_file(path) or is_in_head(version.repo, path) or not version.entry(path)}


def _start_of_work(proving: Proving, promise: Promise) -> Tree:
    """The base, or the parent of the first freeze's commit if that is older. The code may land before its gate."""
    repo = proving.tip.repo
    base = proving.base
    freeze = promise.task.first_freeze_commit
    if not freeze:
        return base or Tree(repo, repo.head or repo.empty_tree)
    if base and base.commit and not repo.holds(base.commit, freeze):
        return base
    if freeze in repo.shallow:
        proving.notes.append(f"this clone is shallow, so code that {promise.task.slug} landed earlier was not seen")
        return Tree(repo, freeze)
    return Tree(repo, repo.commit(f"{freeze}^") or repo.empty_tree)


def own_code(proving: Proving, promise: Promise, changed: set[str]) -> list[str]:
    """Tests, fixtures, prose and shared files are never sabotaged."""
    view = promise.view
    changed = held(view.bundle.scope(promise.task.node.texts("scope")), changed)
    changed -= {config.FILE, *(test.path for check in promise.checks for test in check.tests)}
    shared = shared_files(view)
    code = []
    for path in changed:
        is_record = bool(view.bundle.own([path]))
        if not (is_record or is_test_side(path) or is_prose(path) or shared.holds(path)) and proving.tip.entry(path):
            code.append(path)
    return code


# Sabotaging one task's code until a check of each rule has noticed.


# No language that has a reader can load a file that holds only this.
_UNLOADABLE = ")(\n"


class Challenge:
    def __init__(self, proving: Proving, promise: Promise, code: ChangedCode, max_runs: int) -> None:
        self.proving = proving
        self.promise = promise
        self.code = code
        self.runs_left = max_runs
        self.outcomes = {check: replay.outcome_at_tip(proving, promise, check) for check in promise.checks}
        self.checks = [check for check, outcome in self.outcomes.items() if outcome == PASSED]
        self.noticed: dict[Check, str] = {}
        """What each check noticed first."""
        self._emptied: list[ChangedFunction] = []
        """Those whose emptying every check ran through."""
        self._has_untried_group = False
        self._has_missed_a_check = False

    def findings(self) -> Iterator[Finding]:
        yield from self._asserting_nothing()
        if not self.checks:
            return
        if self.code.functions or self.code.earlier_versions:
            if self.flaky:
                yield from self.flaky
                return
            self._sabotage()
        if self.is_hollow:
            yield self._hollow()
            return
        if self._has_missed_a_check and not self.noticed:
            yield self.not_reached("under a sabotage")
        yield from self._unchallenged_rules()

    # Running the checks on other code.

    def outcomes_with(self, doing: str, files: Files) -> dict[Check, str]:
        """What each check does when the scratch copy has these files."""
        doing = f"{self.promise.task.slug}: {doing}"
        run = self.proving.runs.with_files(doing, files, self._selection, self._control)
        if not run.run.exceeded:
            return {check: self._outcome_on_other_code(run, check) for check in self.checks}
        outcomes = dict.fromkeys(self.checks, NOT_REACHED)
        for check in self.checks:
            outcomes[check] = self._outcome_alone(check, files)
            if outcomes[check] == HUNG:
                break
        return outcomes

    def _outcome_alone(self, check: Check, files: Files) -> str:
        """A slow machine, a rebuild or another test's hang shows nothing of this check."""
        runs = self.proving.runs
        alone = self.proving.alone([check])
        has_run_alone = alone == self._selection
        if not has_run_alone:
            run = runs.with_files(f"running {check.label} alone", files, alone, self._control)
            if not run.run.exceeded:
                return self._outcome_on_other_code(run, check)
        unbroken = runs.with_files(f"running {check.label} alone on unbroken code", {}, alone, self._control)
        if not unbroken.run.exceeded and self._outcome(unbroken, check) == PASSED and unbroken.has_only(check):
            return HUNG
        return NOT_REACHED

    def _outcome_on_other_code(self, run: RunOutcomes, check: Check) -> str:
        outcome = self._outcome(run, check)
        if run.only_failed_to_load(check, self._control):
            return ABSENT
        if outcome == ABSENT and run.has_failed_test_of(self._control):
            return NOT_REACHED
        return outcome

    def _outcome(self, run: RunOutcomes, check: Check) -> str:
        return self.proving.outcome(run, self.promise, check)

    @cached_property
    def _selection(self) -> Selection:
        """The checks alone, unless they need other tests beside them."""
        alone = self.proving.alone(self.checks)
        control = self.proving.runs.control(alone)
        replayed = self.proving.replay
        has_every_case = all(len(control.ids(check)) == len(replayed.ids(check)) for check in self.checks)
        if has_every_case and not self._not_passing(control):
            return alone
        return Selection(self.proving.every_test)

    @property
    def _control(self) -> RunOutcomes:
        """A failure shows something only if the same run passes on unbroken code."""
        return self.proving.runs.control(self._selection)

    def _not_passing(self, run: RunOutcomes) -> list[Check]:
        return [check for check in self.checks if self._outcome(run, check) != PASSED]

    @cached_property
    def flaky(self) -> list[Finding]:
        """For checks that passed in the worktree and not in the copy. If they do so again, the copy is at fault."""
        control = self._control
        checks = self._not_passing(control)
        if not checks:
            return []
        runs = self.proving.runs
        slug = self.promise.task.slug
        fails_again = self._not_passing(runs.control(self._selection, anew=True)) == checks
        doing = f"{slug}: running its checks once more"
        if fails_again and not self._not_passing(runs.again(doing, self._selection.tests)):
            why = f"the checks of {slug} pass here, but not in the scratch copy {runs.copy.root}"
            raise Failure(why, runs.copy.advice, *(check.label for check in checks), *control.run.notes)
        return [replay.flaky_finding(self.promise, check, PASSED, self._outcome(control, check)) for check in checks]

    # Sabotage.

    def _sabotage(self) -> None:
        # A function that a check calls by name is the likeliest to be noticed, so it goes first.
        called = self._called_for_unchallenged_rules()
        self.code.functions.sort(key=lambda each: each.function.name not in called)
        waiting = deque(sabotages.planned(self.code, self.runs_left))
        while waiting and self.runs_left and not self._is_settled:
            sabotage = waiting.popleft()
            was_unnoticed = not self.noticed
            counts = sabotages.parses(sabotage) and self._try(sabotage)
            if counts:
                self._emptied += sabotage.functions
            elif len(sabotage.functions) > 1:
                middle = len(sabotage.functions) // 2
                waiting += map(sabotages.emptying, (sabotage.functions[:middle], sabotage.functions[middle:]))
            # The checks are not hollow, and a rule that only guards old behaviour would use up every run.
            if self.noticed and was_unnoticed:
                waiting = deque(sabotages.combined(waiting, self._called_for_unchallenged_rules()))
        self._has_untried_group = bool(waiting)

    def _called_for_unchallenged_rules(self) -> set[str]:
        challenged = self._challenged_rules
        tests = [each.test for check in self.checks if not challenged.issuperset(check.covers) for each in check.tests]
        return {name for test in tests for name in test.outside_calls}

    def _try(self, sabotage: Sabotage) -> bool:
        """Returns whether every check got to run."""
        self.runs_left -= 1
        outcomes = self.outcomes_with(sabotage.description, sabotage.files)
        self._has_missed_a_check |= NOT_REACHED in outcomes.values()
        for check in self._asserting:
            if outcomes[check] == HUNG:
                self.noticed.setdefault(check, f"{sabotage.description}: the run hung")
            elif outcomes[check] == FAILED:
                self.noticed.setdefault(check, sabotage.description)
        return not self._asserting or all(outcome in (PASSED, FAILED, HUNG) for outcome in outcomes.values())

    @property
    def _asserting(self) -> list[Check]:
        return [check for check in self.checks if not check.asserts_nothing]

    @property
    def _is_settled(self) -> bool:
        if not self._asserting:
            return bool(self._emptied)
        covered = {rule for check in self._asserting for rule in check.covers}
        return bool(self.noticed) and covered <= self._challenged_rules

    @property
    def _challenged_rules(self) -> set[str]:
        return {rule for check in self.noticed for rule in check.covers}

    # Findings.

    @property
    def is_hollow(self) -> bool:
        """Only where each check has had its chance."""
        if not self.checks or any(outcome not in (PASSED, replay.NO_TEST) for outcome in self.outcomes.values()):
            return False
        if not self._asserting:
            return self.code.has_source
        if self.noticed or not self._emptied or self._has_untried_group:
            return False
        may_test_unread_code = bool(self.code.without_reader) and not all(check.tests for check in self.checks)
        return not may_test_unread_code

    def _hollow(self) -> Finding:
        slug = self.promise.task.slug
        message = f"no check of {slug} noticed that its code was broken"
        if not self._emptied:
            message = f"no check of {slug} asserts anything about its code"
        fix = self.promise.cure("have a check call the changed code and assert its result")
        if self._asserting and self._never_load_the_code():
            message += ": they never load that code"
            fix += "; or, if they load a built or installed copy, have the test command build or install it"
        details = [f"emptied {each.name} in {each.path}" for each in self._emptied]
        return self.promise.finding("checks_hollow", self.checks[0], message, fix, *details)

    def not_reached(self, when: str) -> Finding:
        message = f"{when} the run stopped at another test, before the checks of {self.promise.task.slug}"
        fix = "have the command run every test, as with --maxfail=0; or give the checks a file of their own"
        return self.promise.finding("checks_not_reached", self.checks[0], message, fix)

    def _never_load_the_code(self) -> bool:
        files = {each.path: each.file._replace(text=_UNLOADABLE) for each in self._emptied}
        outcomes = self.outcomes_with(f"seeing whether its checks load {count(len(files), 'file')}", files)
        return set(outcomes.values()) == {PASSED}

    def _asserting_nothing(self) -> Iterator[Finding]:
        for check in self.checks:
            if check.asserts_nothing:
                message = f"{check.label}, a check of {self.promise.task.slug}, asserts nothing but constants, if that"
                fix = "have it assert what the code returns or does"
                yield self.promise.finding("check_asserts_nothing", check, message, fix, *check.files)

    def _unchallenged_rules(self) -> Iterator[Finding]:
        why = "none of its checks noticed a sabotage"
        if not self.code.functions and not self.code.earlier_versions:
            why = "the task changed no code that could be sabotaged"
        first_checks = {rule: check for check in reversed(self.checks) for rule in check.covers}
        for rule, check in first_checks.items():
            if rule not in self._challenged_rules:
                message = f"{rule} of {self.promise.task.slug} was not seen to fail: {why}"
                fix = "none, if the rule guards behaviour that this task did not change"
                yield self.promise.finding("rule_unchallenged", check, message, fix)._replace(subject=rule)


# Red first: a check of a task must fail on the base's code, or nothing shows that the change does anything.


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
    changes_its_code = own_code(proving, promise, proving.changed)
    if freeze and not changes_its_code and repo.holds(base.tree, freeze):
        earlier = Committed(repo, freeze)

    check_files = {path for check in promise.checks for path in check.files}
    paths = proving.own.changed_since(earlier.commit) - check_files
    code = [path for path in paths if not (is_test_side(path) or promise.view.bundle.own([path]))]
    return proving.runs.files_as_in(proving.own) | proving.runs.files_of(earlier, code)


def _has_check_among_the_code(challenge: Challenge, files: Files) -> bool:
    """As in Rust. To put such a file back would take the check away."""
    among_code = TestFinder(challenge.proving.tip, [path for path in files if not is_prose(path)])
    not_in_test_files = [check for check in challenge.checks if not check.files]
    return any(among_code.files(name) for check in not_in_test_files for name in check.names)


def _ask_the_checks(challenge: Challenge, files: Files) -> Answer:
    promise = challenge.promise
    outcomes = dict.fromkeys(challenge.checks, PASSED)
    if files:
        try:
            outcomes = challenge.outcomes_with("running its checks on the base's code", files)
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
