"""The findings about faults: those that went unnoticed, that only weak tests noticed, or that were not tried."""

from collections.abc import Collection, Iterator

from add_git.base.finding import Finding
from add_git.base.text import count
from add_git.prove.faults import (
    CODE_UNTESTED,
    FAULT_UNNOTICED,
    NOTICED,
    UNNOTICED,
    UNTRIED,
    ChangedLines,
    FaultReport,
    files_of_tried_faults,
)
from add_git.source.faults import EMPTIED, Fault
from add_git.source.finder import TestFinder
from add_git.source.reader import Asserts
from add_git.suite.run import Run


def unnoticed(report: FaultReport, *, every_fault: bool) -> Iterator[Finding]:
    """Without `every_fault`, the faults within code that is wholly untested are not told one by one."""
    for path in sorted(report.unloaded):
        line = min(fault.line for fault in report.outcomes if fault.path == path)
        fix = "add a test that uses it; if the tests load a built or installed copy, have the command build it"
        yield Finding(CODE_UNTESTED, path, line, "no test loads this file", fix)
    for fault in report.those(UNNOTICED):
        is_told_already = fault.path in report.unloaded
        if fault.kind == EMPTIED and not is_told_already:
            message = f"no test noticed that {fault.function or 'this function'} was emptied"
            fix = "add a test that calls it and asserts what it does"
            yield Finding(CODE_UNTESTED, fault.path, fault.line, message, fix, fault.function)
        if every_fault or not (fault.kind == EMPTIED or is_told_already):
            yield _unnoticed_finding(fault)


def weakly_noticed(change: ChangedLines, report: FaultReport, green: Run) -> Iterator[Finding]:
    """One for each function whose faults were all noticed, but only by weak tests that the change wrote or edited."""
    if not report.those(NOTICED):
        return
    finder = TestFinder.with_inline_tests(change.tip)
    reported = green.results.reported()
    weak: set[str] = set()
    called_by_exact_tests: set[str] = set()
    for each in change.written_tests(finder):
        asserts = finder.asserts(each)
        if asserts == Asserts.WEAK:
            weak.update(reported.matching(each.id))
        elif asserts == Asserts.SOMETHING:
            called_by_exact_tests |= each.test.outside_calls

    by_function: dict[tuple[str, int], list[Fault]] = {}
    for fault in [*report.those(NOTICED), *report.those(UNNOTICED)]:
        by_function.setdefault(fault.function_place, []).append(fault)
    for faults in by_function.values():
        first = faults[0]
        tests = {report.outcomes[fault].by for fault in faults}
        if tests <= weak and not first.is_in_any(called_by_exact_tests):
            name = first.function or "this code"
            message = f"the tests that noticed the faults in {name} assert only that a value is there, or its type"
            fix = "have one compare a result with the value that it should be"
            details = tuple(sorted(weak & tests))
            finding = Finding(FAULT_UNNOTICED, first.path, first.line, message, fix, details=details)
            # A test may rightly ask only that the code does not crash, so this never blocks.
            yield finding._replace(is_always_shown=True, is_advice=True)


def untried(report: FaultReport, codes: Collection[str]) -> Iterator[Finding]:
    """For the faults that might have led to one of these codes. Each file has its own, since a waiver goes by path."""
    tried = files_of_tried_faults(report.outcomes)
    for code in codes:
        by_file: dict[str, list[Fault]] = {}
        for fault in report.those(UNTRIED):
            if code == FAULT_UNNOTICED or fault.kind == EMPTIED or fault.path not in tried:
                by_file.setdefault(fault.path, []).append(fault)
        for path, faults in by_file.items():
            message = f"{count(len(faults), 'fault')} went untried, {report.why_untried}"
            fix = "have the command pass a test, and raise --max-time or --max-runs; in CI, split the work with --shard"
            yield Finding(code, path, faults[0].line, message, fix, "untried")


def _unnoticed_finding(fault: Fault) -> Finding:
    diff = [
        *(f"- {line}" for line in fault.before.split("\n")),
        *(f"+ {line}" for line in fault.after.split("\n")),
    ]
    fix = "assert what this line does; or, if no test should, mark it with the comment `add-git: no fault`"
    message = "no test noticed this fault"
    return Finding(FAULT_UNNOTICED, fault.path, fault.line, message, fix, details=tuple(diff), is_always_shown=True)
