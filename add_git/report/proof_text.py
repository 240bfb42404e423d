"""The table of a proof, for the terminal and for a job summary."""

from collections.abc import Sequence

from add_git.proof.prove import Proof
from add_git.proof.run_outcomes import PASSED
from add_git.proof.table import Row
from add_git.report import markdown
from add_git.report.findings_text import tally
from add_git.report.markup import Section, code, escaped, page, table_head, table_row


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
    return f"passed, and noticed {row.noticed or 'no sabotage'}"


def as_markdown(proof: Proof, *, verbose: bool = False) -> str:
    head = f"### Rules\n\n{table_head('Task', 'Rule', 'Check', 'Outcome', 'Sabotage that it noticed')}"
    table = Section(head, [_markdown_row(row) for row in proof.rows], "row")
    findings = markdown.findings_section(proof.verdict, verbose=verbose)
    notes = markdown.notes_section(proof.verdict, verbose)
    return page(f"## add-git prove {tally(proof.verdict)}", [findings, table, notes])


def _markdown_row(row: Row) -> str:
    rule = f"**{escaped(row.rule)}** {escaped(row.text)}"
    return table_row(escaped(row.task), rule, code(row.check), escaped(row.outcome), escaped(row.noticed or "none"))
