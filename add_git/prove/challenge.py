"""Sabotaging a task's own code until a check of each rule has noticed."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property

from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import count, decode
from add_git.bundle.scope import held
from add_git.git.checkout_files import is_link_or_submodule
from add_git.git.snapshot import Snapshot, Tree, is_in_head
from add_git.prove import replay, sabotages
from add_git.prove.faults import unloadable
from add_git.prove.proving import (
    ABSENT,
    FAILED,
    HUNG,
    NOT_REACHED,
    PASSED,
    Check,
    Files,
    Promise,
    Proving,
    RunOutcomes,
    Selection,
)
from add_git.prove.sabotages import ChangedCode, Sabotage
from add_git.source.faults import WRONG_VALUES, Fault
from add_git.source.file_kinds import is_prose, is_source_file
from add_git.source.languages import may_have_inline_tests
from add_git.source.modules import contents, is_plain_file
from add_git.source.reader import Asserts
from add_git.work import config
from add_git.work.freshness import shared_files


class Challenge:
    """Until the verdict is known, each sabotage has a run of its own, since one could hide another.

    So `max_runs` bounds only the later runs, which look for a sabotage for each rule.
    """

    def __init__(self, proving: Proving, promise: Promise, code: ChangedCode, max_runs: int) -> None:
        self.proving = proving
        self.promise = promise
        self.code = code
        self.runs_left = max_runs
        self.outcomes = {check: replay.outcome_at_tip(proving, promise, check) for check in promise.checks}
        self.checks = [check for check, outcome in self.outcomes.items() if outcome == PASSED]
        self.noticed: dict[Check, str] = {}
        """What each check noticed first."""
        self._emptied: list[Fault] = []
        """Those emptyings that every check ran through."""
        self._has_missed_a_check = False

    def findings(self) -> Iterator[Finding]:
        yield from self._asserting_nothing()
        if not self.checks:
            return
        if self._has_sabotages or (self.code.in_lines and self._are_weak):
            if self.flaky:
                yield from self.flaky
                return
            self._sabotage()
        if self.is_hollow:
            yield self._hollow()
            return
        if self._are_weak:
            yield from self._try_wrong_values()
        if self._has_missed_a_check and not self.noticed:
            yield self.not_reached("under a sabotage")
        yield from self._unchallenged_rules()

    @property
    def _has_sabotages(self) -> bool:
        return bool(self.code.emptied or self.code.earlier_versions)

    # Running the checks on other code.

    def outcomes_with(self, doing: str, files: Files, *, must_know: bool = False) -> dict[Check, str]:
        """What each check does when the scratch copy has these files."""
        doing = f"{self.promise.task.slug}: {doing}"
        run = self.proving.runs.with_files(doing, files, self._selection, self._control)
        if not run.run.exceeded:
            return {check: self._outcome_on_other_code(run, check) for check in self.checks}
        outcomes = dict.fromkeys(self.checks, NOT_REACHED)
        # Each hang costs seconds, and once a check has noticed something the verdict is known.
        if self.noticed and not must_know:
            return outcomes
        for check in filter(self._can_run_alone, self.checks):
            outcomes[check] = self._outcome_alone(check, files)
            if outcomes[check] == HUNG:
                break
        return outcomes

    def _can_run_alone(self, check: Check) -> bool:
        return bool(self._selection.only or check.tests) or self._control.has_only(check)

    def _outcome_alone(self, check: Check, files: Files) -> str:
        """A slow machine, a rebuild or another test's hang shows nothing of this check."""
        runs = self.proving.runs
        alone = self.proving.alone([check])
        has_run_alone = alone == self._selection
        if not has_run_alone:
            run = runs.with_files(f"running {check.label} alone", files, alone, self._control)
            if not run.run.exceeded:
                return self._outcome_on_other_code(run, check)
        unbroken = runs.confirming_hang(f"running {check.label} alone on unbroken code", alone, self._control)
        if unbroken and self._outcome(unbroken, check) == PASSED and unbroken.has_only(check):
            return HUNG
        return NOT_REACHED

    def _outcome_on_other_code(self, run: RunOutcomes, check: Check) -> str:
        outcome = self._outcome(run, check)
        has_failed_test = run.has_failed_test_of(self._control)
        # pytest reports a file that it cannot load as a failed test with the file's name, which a check may have too.
        if outcome == FAILED and run.run.results.did_not_load and not has_failed_test:
            return ABSENT
        if outcome == ABSENT and has_failed_test:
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
            why = f"the checks of {slug} pass here, but not in the scratch copy {runs.copies.root}"
            raise Failure(why, runs.copies.advice, *(check.label for check in checks), *control.run.notes)
        return [replay.flaky_finding(self.promise, check, PASSED, self._outcome(control, check)) for check in checks]

    # Sabotage.

    def _sabotage(self) -> None:
        # A function that a check calls by name is the likeliest to be noticed, so it goes first.
        waiting = deque(self.code.one_by_one(self._called_for_unchallenged_rules()))
        while waiting and not self.noticed and not self._is_settled:
            sabotage = waiting.popleft()
            if self._try(sabotage):
                self._emptied += sabotage.faults
        if self.noticed:
            self._challenge_other_rules(waiting)
        elif self._asserting and self._emptied:
            self._try_until_noticed(self._outside_emptied_functions())

    def _challenge_other_rules(self, untried: Iterable[Sabotage]) -> None:
        """In groups, since a rule that only guards old behaviour would use up every run."""
        waiting = deque(self.code.combined(untried, self._called_for_unchallenged_rules()))
        while waiting and self.runs_left > 0 and not self._is_settled:
            sabotage = waiting.popleft()
            if not self._try(sabotage):
                waiting += self.code.halves(sabotage)

    def _outside_emptied_functions(self) -> Iterator[Sabotage]:
        """For code that runs at import: it lies in no function, or the tests do not load once that is emptied."""
        emptied = {fault.function_place for fault in self._emptied}
        for fault in self.code.in_lines:
            if fault.function_place not in emptied:
                yield self.code.sabotage_with([fault])

    def _try_until_noticed(self, waiting: Iterable[Sabotage]) -> None:
        for sabotage in waiting:
            self._try(sabotage)
            if self.noticed:
                return

    def _called_for_unchallenged_rules(self) -> set[str]:
        challenged = self._challenged_rules
        tests = [each.test for check in self.checks if not challenged.issuperset(check.covers) for each in check.tests]
        return {name for test in tests for name in test.outside_calls}

    def _try(self, sabotage: Sabotage) -> bool:
        """Returns whether every check got to run."""
        outcomes = self._outcomes_under(sabotage)
        return bool(outcomes) and outcomes <= {PASSED, FAILED, HUNG}

    def _outcomes_under(self, sabotage: Sabotage, *, must_know: bool = False) -> set[str]:
        """It notes which checks noticed. There are no outcomes for a sabotage that does not parse."""
        if not sabotages.parses(sabotage):
            return set()
        self.runs_left -= 1
        outcomes = self.outcomes_with(sabotage.description, sabotage.files, must_know=must_know)
        self._has_missed_a_check |= NOT_REACHED in outcomes.values()
        if not self._asserting:
            return {PASSED}
        for check in self._asserting:
            if outcomes[check] == HUNG:
                self.noticed.setdefault(check, f"{sabotage.description}: the run hung")
            elif outcomes[check] == FAILED:
                self.noticed.setdefault(check, sabotage.description)
        return set(outcomes.values())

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

    @cached_property
    def is_hollow(self) -> bool:
        """It is asked after the sabotages."""
        if not self._have_noticed_nothing:
            return False
        is_refactoring = self.promise.task.node.word("kind") == "refactor"
        return not (is_refactoring and self._other_tests_notice())

    @property
    def _has_run_every_check(self) -> bool:
        return bool(self.checks) and set(self.outcomes.values()) <= {PASSED, replay.NO_TEST}

    @property
    def _have_noticed_nothing(self) -> bool:
        """Only where each check has had its chance."""
        if not self._has_run_every_check:
            return False
        if not self._asserting:
            return self.code.has_source
        if self.noticed or not self._emptied:
            return False
        may_test_unread_code = bool(self.code.without_reader) and not all(check.tests for check in self.checks)
        return not may_test_unread_code

    def _other_tests_notice(self) -> bool:
        proving = self.proving
        slug = self.promise.task.slug
        whole_suite = Selection(proving.every_test)
        control = proving.runs.control(whole_suite)
        others = control.passed - {test for check in self.checks for test in control.ids(check)}
        if not others:
            return False
        for sabotage in filter(sabotages.parses, [*self.code.one_by_one(()), *self._outside_emptied_functions()]):
            doing = f"{slug}: {sabotage.description}, under the whole suite"
            run = proving.runs.with_files(doing, sabotage.files, whole_suite, control)
            by = min(run.failed & others, default="")
            if run.run.exceeded and proving.runs.confirming_hang("running unbroken code again", whole_suite, control):
                by = "a test that hung"
            if by:
                proving.notes.append(f"no check of the refactoring {slug} noticed {sabotage.description}, but {by} did")
                return True
        return False

    @property
    def _are_weak(self) -> bool:
        return self._has_run_every_check and max(check.asserts for check in self.checks) == Asserts.WEAK

    def _try_wrong_values(self) -> Iterator[Finding]:
        unnoticed = []
        for fault in self.code.in_lines:
            if fault.kind in WRONG_VALUES:
                sabotage = self.code.sabotage_with([fault])
                outcomes = self._outcomes_under(sabotage, must_know=True)
                if outcomes & {FAILED, HUNG}:
                    return
                if outcomes == {PASSED}:
                    unnoticed.append(sabotage.description)
        if unnoticed:
            first, *others = unnoticed
            slug = self.promise.task.slug
            message = f"the checks of {slug} assert only that a value is there, or its type, and pass with {first}"
            fix = self.promise.cure("have a check compare a result with the value that it should be")
            details = [f"and with {other}" for other in others]
            yield self.promise.finding("checks_weak", self.checks[0], message, fix, *details)

    def _hollow(self) -> Finding:
        slug = self.promise.task.slug
        message = f"no check of {slug} noticed that its code was broken"
        if not self._emptied:
            message = f"no check of {slug} asserts anything about its code"
        fix = self.promise.cure("have a check call the changed code and assert its result")
        if self._asserting and self._never_load_the_code():
            message += ": they never load that code"
            fix += "; or, if they load a built or installed copy, have the test command build or install it"
        details = [f"emptied {fault.function} in {fault.path}" for fault in self._emptied]
        return self.promise.finding("checks_hollow", self.checks[0], message, fix, *details)

    def not_reached(self, when: str) -> Finding:
        message = f"{when} the run stopped at another test, before the checks of {self.promise.task.slug}"
        fix = "have the command run every test, as with --maxfail=0; or give the checks a file of their own"
        return self.promise.finding("checks_not_reached", self.checks[0], message, fix)

    def _never_load_the_code(self) -> bool:
        files = unloadable(self.code.files, [fault.path for fault in self._emptied])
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
        if not self._has_sabotages:
            why = "the task changed no code that could be sabotaged"
        first_checks = {rule: check for check in reversed(self.checks) for rule in check.covers}
        for rule, check in first_checks.items():
            if rule not in self._challenged_rules:
                message = f"{rule} of {self.promise.task.slug} was not seen to fail: {why}"
                fix = "none, if the rule guards behaviour that this task did not change"
                yield self.promise.finding("rule_unchallenged", check, message, fix)._replace(subject=rule)


def changed_code(proving: Proving, promise: Promise) -> ChangedCode:
    """What the task has changed of its own code since its work started."""
    start = _start_of_work(proving, promise)
    changed = changed_since(proving.own, start.tree)
    paths = sorted(path for path in own_code(proving, promise, changed, start) if not is_link_or_submodule(start, path))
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


def own_code(proving: Proving, promise: Promise, changed: set[str], since: Snapshot) -> list[str]:
    """Tests, fixtures, prose and shared files are never sabotaged."""
    view = promise.view
    changed = held(view.bundle.scope(promise.task.node.texts("scope")), changed)
    check_files = {test.path for check in promise.checks for test in check.tests}
    with_inline_tests = set(filter(may_have_inline_tests, changed))
    changed -= {config.FILE, *(check_files - with_inline_tests)}
    changed -= {path for path in with_inline_tests if _has_same_code(since, proving.tip, path)}
    changed -= proving.test_side(changed)
    shared = shared_files(view)
    code = []
    for path in changed:
        is_record = bool(view.bundle.own([path]))
        if not (is_record or is_prose(path) or shared.holds(path)) and proving.tip.entry(path):
            code.append(path)
    return code


def _has_same_code(one: Snapshot, other: Snapshot, path: str) -> bool:
    return sabotages.code_of(one, path).split() == sabotages.code_of(other, path).split()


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
