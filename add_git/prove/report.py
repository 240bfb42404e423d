"""The table of a proof, for the terminal and for a job summary."""

from collections.abc import Sequence

from add_git.base.text import capped
from add_git.prove.old_tests import OldTest
from add_git.prove.prove import Proof, Row
from add_git.prove.proving import PASSED
from add_git.verify import summary
from add_git.verify.markup import Section, code, escaped, page, table_head, table_row
from add_git.verify.reports import tally


def table_lines(rows: Sequence[Row]) -> list[str]:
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


def old_test_lines(old_tests: Sequence[OldTest]) -> list[str]:
    if not old_tests:
        return []
    lines = capped([f"{each.test}: {each.fate}" for each in old_tests])
    return ["tests of the base that fail on the new code", *(f"  {line}" for line in lines), ""]


def as_markdown(proof: Proof, *, verbose: bool = False) -> str:
    head = f"### Rules\n\n{table_head('Task', 'Rule', 'Check', 'Outcome', 'Sabotage that it noticed', 'On the base')}"
    table = Section(head, [_markdown_row(row) for row in proof.rows], "row")
    findings = summary.findings_section(proof.verdict, verbose=verbose)
    notes = summary.notes_section(proof.verdict, verbose)
    return page(f"## add-git prove {tally(proof.verdict)}", [findings, _old_tests(proof.old_tests), table, notes])


def _old_tests(old_tests: Sequence[OldTest]) -> Section:
    question = "The base's version of each of these fails on the new code. Is that meant?"
    head = f"### Old tests\n\n{question}\n\n{table_head('Test', 'File', 'In this change')}"
    rows = [table_row(code(each.test), code(each.path), each.fate) for each in old_tests]
    return Section(head, rows, "old test")


def _markdown_row(row: Row) -> str:
    rule = f"**{escaped(row.rule)}** {escaped(row.text)}"
    results = [row.outcome, row.noticed or "none", row.on_base]
    return table_row(escaped(row.task), rule, code(row.check), *map(escaped, results))
