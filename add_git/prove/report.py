"""A proof as text, as JSON and as a job summary."""

from collections.abc import Sequence

from add_git.base.text import capped, count
from add_git.prove.faults import NOTICED, UNNOTICED, UNTRIED, UNVIABLE, FaultReport, Outcome
from add_git.prove.old_tests import OldTest
from add_git.prove.prove import Proof, Row
from add_git.prove.proving import PASSED
from add_git.source.faults import Fault
from add_git.verify import summary
from add_git.verify.markup import Section, code, escaped, page, table_head, table_row
from add_git.verify.reports import tally, verdict_json, verdict_lines
from add_git.verify.severity import Verdict


def as_lines(proof: Proof, *, verbose: bool = False) -> list[str]:
    *findings, last_line = verdict_lines(proof.verdict, verbose=verbose)
    lines = [*findings, *_table_lines(proof.rows), *_old_test_lines(proof.old_tests)]
    if not proof.faults:
        return [*lines, last_line]
    return [*lines, *_marked_lines(proof.faults), last_line, fault_count(proof.faults)]


def _marked_lines(report: FaultReport) -> list[str]:
    return capped([f"{place} is marked `add-git: no fault`" for place in report.exempt])


def as_json(proof: Proof) -> str:
    rules = [row._asdict() for row in proof.rows]
    old_tests = [each._asdict() for each in proof.old_tests]
    return verdict_json(
        with_fault_count(proof), rules=rules, old_tests=old_tests, faults=fault_rows(proof), runs=proof.runs
    )


def fault_rows(proof: Proof) -> list[dict[str, object]]:
    if not proof.faults:
        return []
    return [_fault_keys(fault, outcome) for fault, outcome in proof.faults.outcomes.items()]


def with_fault_count(proof: Proof) -> Verdict:
    """For a format that has only findings and notes."""
    if not proof.faults:
        return proof.verdict
    notes = (*proof.verdict.notes, *_marked_lines(proof.faults), fault_count(proof.faults))
    return proof.verdict._replace(notes=notes)


def fault_count(report: FaultReport) -> str:
    """It never counts as noticed what was not tried."""
    parts = [_tried_count(report)]
    if report.those(UNTRIED):
        parts.append(f"{len(report.those(UNTRIED))} not tried, {report.why_untried}")
    if report.those(UNVIABLE):
        parts.append(f"{len(report.those(UNVIABLE))} did not compile or load")
    if report.left_to_others:
        parts.append(f"{report.left_to_others} left to other jobs")
    if report.lines_without_fault:
        parts.append(f"{count(report.lines_without_fault, 'changed line')} got none")
    if report.files_without_fault:
        parts.append(f"{count(report.files_without_fault, 'changed file')} got none")
    return "; ".join(parts)


def _tried_count(report: FaultReport) -> str:
    if not report.outcomes and not report.left_to_others:
        return "no fault was tried, since no changed line of code can be given one"
    noticed = report.those(NOTICED)
    counted = [*noticed, *report.those(UNNOTICED)]
    if not counted and report.those(UNVIABLE):
        return "no fault was tried to the end"
    if not counted:
        return "no fault was tried"
    lines = {(fault.path, fault.line) for fault in counted}
    share = f"{len(noticed)} of {count(len(counted), 'fault')} in {count(len(lines), 'changed line')}"
    if report.is_by_exit_code:
        return f"the command failed on {share}; it reports no tests, so a compiler's or linter's error counts too"
    return f"tests noticed {share}"


def _fault_keys(fault: Fault, outcome: Outcome) -> dict[str, object]:
    place = {"path": fault.path, "line": fault.line}
    return {**place, "before": fault.before, "after": fault.after, "outcome": outcome.name, "by": outcome.by}


def _table_lines(rows: Sequence[Row]) -> list[str]:
    lines = []
    width = max((len(row.check) for row in rows), default=0)
    earlier = None
    for row in rows:
        if not earlier or row.task != earlier.task:
            lines += ["", row.task]
        if not earlier or (row.task, row.rule) != (earlier.task, earlier.rule):
            lines.append(f"  {row.rule} {row.text}".rstrip())
        lines.append(f"    {row.check:{width}}  {_result(row)}")
        earlier = row
    if lines:
        lines.append("")
    return lines


def _result(row: Row) -> str:
    if row.outcome != PASSED:
        return row.outcome
    passed = f"passed, and noticed {row.noticed or 'no sabotage'}"
    if row.on_base:
        return f"{passed}; on the base: {row.on_base}"
    return passed


def _old_test_lines(old_tests: Sequence[OldTest]) -> list[str]:
    if not old_tests:
        return []
    lines = capped([f"{each.test}: {each.fate}" for each in old_tests])
    return ["tests of the base that fail on the new code", *(f"  {line}" for line in lines), ""]


def as_markdown(proof: Proof, *, verbose: bool = False) -> str:
    head = f"### Rules\n\n{table_head('Task', 'Rule', 'Check', 'Outcome', 'Sabotage that it noticed', 'On the base')}"
    table = Section(head, [_markdown_row(row) for row in proof.rows], "row")
    findings = summary.findings_section(proof.verdict, verbose=verbose)
    notes = summary.notes_section(proof.verdict, verbose)
    top = f"## add-git prove {tally(proof.verdict)}"
    sections = [findings, _old_tests(proof.old_tests), table]
    if proof.faults:
        top += f"\n\n**{escaped(fault_count(proof.faults))}**"
        sections += _fault_sections(proof.faults)
    return page(top, [*sections, notes])


def _fault_sections(report: FaultReport) -> list[Section]:
    rows = []
    # The unnoticed come first, so that they are the last to be cut.
    for fault in [*report.those(UNNOTICED), *report.those(UNTRIED), *report.those(NOTICED)]:
        outcome = report.outcomes[fault]
        place = code(f"{fault.path}:{fault.line}")
        rows.append(table_row(place, code(fault.before), code(fault.after), outcome.name, code(outcome.by or "")))
    table = Section(f"### Faults\n\n{table_head('Where', 'Before', 'After', 'Outcome', 'By')}", rows, "fault")
    head = "### Lines that the change marks `add-git: no fault`\n"
    return [Section(head, [f"- {code(place)}" for place in report.exempt], "marked line"), table]


def _old_tests(old_tests: Sequence[OldTest]) -> Section:
    question = "The base's version of each of these fails on the new code. Is that meant?"
    head = f"### Old tests\n\n{question}\n\n{table_head('Test', 'File', 'In this change')}"
    rows = [table_row(code(each.test), code(each.path), each.fate) for each in old_tests]
    return Section(head, rows, "old test")


def _markdown_row(row: Row) -> str:
    rule = f"**{escaped(row.rule)}** {escaped(row.text)}"
    results = [row.outcome, row.noticed or "none", row.on_base]
    return table_row(escaped(row.task), rule, code(row.check), *map(escaped, results))
