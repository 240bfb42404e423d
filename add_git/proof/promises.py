"""What a task promises: its rules, the checks that cover them, and where those lie in the source."""

from functools import cached_property
from typing import NamedTuple

from add_git.bundle import contract
from add_git.bundle.named_checks import NamedCheck
from add_git.code import file_kinds
from add_git.code.facts import Asserts
from add_git.code.finder import FoundTest, TestFinder
from add_git.findings.finding import Finding
from add_git.work import remedies
from add_git.work.rule_outcomes import covered_texts
from add_git.work.task import Task
from add_git.work.view import BundleView


class Check:
    """A listed check, as the tip's source has it."""

    def __init__(self, named: NamedCheck, finder: TestFinder) -> None:
        self.label, self.names, self.covers, self.line = named
        self._finder = finder

    @cached_property
    def tests(self) -> list[FoundTest]:
        return [test for name in self.names for test in self._finder.tests(name)]

    @cached_property
    def files(self) -> list[str]:
        return sorted({path for name in self.names for path in self._finder.files(name)})

    @cached_property
    def asserts_nothing(self) -> bool:
        """Only where a reader finds the test can that be plain."""
        return bool(self.tests) and all(self._finder.asserts(each) < Asserts.SOMETHING for each in self.tests)

    @property
    def names_whole_files(self) -> bool:
        return bool(self.names) and all(map(file_kinds.is_source_file, self.names))

    def renamed(self, tests: list[FoundTest]) -> "Check":
        return Check(NamedCheck(self.label, [test.id for test in tests], self.covers, self.line), self._finder)


class Promise(NamedTuple):
    task: Task
    checks: list[Check]

    @classmethod
    def of(cls, task: Task, finder: TestFinder) -> "Promise":
        return cls(task, [Check(named, finder) for named in task.checks])

    @property
    def view(self) -> BundleView:
        return self.task.view

    @property
    def path(self) -> str:
        return self.view.bundle.full(self.task.node.path)

    @property
    def may_rest_on_exit_code(self) -> bool:
        return contract.is_quick(self.task.node)

    @property
    def is_closed_by_the_change(self) -> bool:
        return self.view.change is not None and self.view.change.closes(self.task.node)

    def rules(self) -> dict[str, str]:
        """The text of each thing that a check covers, by its id."""
        texts = covered_texts(self.task.node)
        return {rule: texts.get(rule, "") for check in self.checks for rule in check.covers}

    def quoted_rules(self, check: Check) -> list[str]:
        rules = self.rules()
        return [f"{rule} {rules[rule]}".strip() for rule in check.covers]

    def was_reported(self, check: Check) -> bool:
        """Whether the receipt behind the task's gate names the check's test."""
        receipt = self.task.closing_receipt
        return bool(receipt and any(receipt.reported.matching(name) for name in check.names))

    def cure(self, mend: str) -> str:
        """A done task's verdict was on other files than the mended ones, so it needs a new one."""
        if self.task.node.status != "done":
            return mend
        return remedies.steps(mend, self.task.renew_cure())

    def finding(self, code: str, check: Check, message: str, fix: str, *details: str) -> Finding:
        return self.view.finding(code, self.task.node.path, check.line, message, fix, *details, subject=check.label)
