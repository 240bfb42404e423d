"""The reviewer's summary: what a person must decide, then the findings, then each task's evidence."""

from add_git.commands.review.gather import Review
from add_git.findings.finding import ERROR, INFO, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.report import decisions
from add_git.report.findings_text import tally
from add_git.report.markup import Section, code, escaped, page, table_head, table_row
from add_git.report.trace_markdown import task_block
from add_git.text import capped, count


def render(verdict: Verdict, review: Review | None = None, *, verbose: bool = False) -> str:
    """`check` judges no change, and so has no review."""
    top = f"## add-git {tally(verdict)}"
    if not review:
        return page(top, [findings_section(verdict, verbose=verbose), notes_section(verdict, verbose)])
    to_decide = decisions.sections(review)
    top += f"\n\n{_what_to_decide(review, to_decide)}"
    if not verdict.ok:
        top += " The check fails until its findings are cured."
    tasks = Section("### Tasks\n", [task_block(trace, review.committers) for trace in review.tasks], "task")
    return page(top, [*to_decide, findings_section(verdict, verbose=verbose), tasks, notes_section(verdict, verbose)])


def _what_to_decide(review: Review, to_decide: list[Section]) -> str:
    if not review.has_base:
        return "**Nothing was compared with a base,** so this does not show all that a reviewer must decide."
    if not to_decide:
        return "**Nothing for a reviewer to decide.**"
    counts = ", ".join(count(len(section.entries), section.noun) for section in to_decide)
    return f"**For a reviewer to decide:** {counts}."


def findings_section(verdict: Verdict, *, verbose: bool = False) -> Section:
    # Errors come first, so that they are the last to be cut.
    findings = sorted(verdict.shown(verbose), key=lambda finding: (ERROR, WARN, INFO).index(finding.severity))
    head = f"### Findings\n\n{table_head('Severity', 'Code', 'Where', 'What', 'Fix')}"
    return Section(head, [_finding_row(finding) for finding in findings], "finding")


def _finding_row(finding: Finding) -> str:
    where = code(f"{finding.path}:{finding.line}")
    what = "<br>".join(escaped(line) for line in [finding.message, *capped(finding.details)])
    return table_row(finding.severity, finding.code, where, what, escaped(finding.fix))


def notes_section(verdict: Verdict, verbose: bool) -> Section:
    notes = list(verdict.notes)
    if verdict.of(INFO) and not verbose:
        notes.append("infos are listed only with -v")
    return Section("### Notes\n", [f"- {escaped(note)}" for note in notes], "note")
