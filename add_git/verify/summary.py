"""The reviewer's summary: what a person must decide, then the findings, then each task's evidence."""

from collections.abc import Mapping
from difflib import unified_diff

from add_git.base.finding import ERROR, INFO, WARN, Finding
from add_git.base.text import capped, count
from add_git.git.repository import Committer
from add_git.verify.markup import MAX_BYTES, Section, code, code_block, escaped, page, table_head, table_row
from add_git.verify.reports import tally
from add_git.verify.review import (
    Act,
    ChangedContract,
    Cover,
    JudgeEdit,
    Review,
    SensitiveFile,
    TaskTrace,
    UndoneTask,
    WrittenTask,
)
from add_git.verify.severity import Verdict
from add_git.work.freshness import FRESH, STALE, UNSCOPED
from add_git.work.rule_outcomes import RuleStatus

Committers = Mapping[str, Committer]

_PAST_TENSE = {"freeze": "frozen", "refreeze": "frozen again", "reopen": "reopened", "drop": "dropped"}
_SIGNATURE = {True: ", signed", False: ", not signed", None: ""}

_WHAT_THE_RUN_SAW = {
    FRESH: "on this code",
    STALE: "**on other code than this**",
    UNSCOPED: "on code that no scope records",
}


def render(verdict: Verdict, review: Review | None = None, *, verbose: bool = False, max_bytes: int = MAX_BYTES) -> str:
    """`check` judges no change, and so has no review."""
    top = f"## add-git {tally(verdict)}"
    if not review:
        return page(top, [findings_section(verdict, verbose=verbose), notes_section(verdict, verbose)])
    to_decide = _sections_to_decide(review)
    top += f"\n\n{_what_to_decide(review, to_decide)}"
    if not verdict.ok:
        top += " The check fails until its findings are cured."
    tasks = Section("### Tasks\n", [_task_block(trace, review.committers) for trace in review.tasks], "task")
    sections = [*to_decide, findings_section(verdict, verbose=verbose), tasks, notes_section(verdict, verbose)]
    return page(top, sections, max_bytes)


def findings_section(verdict: Verdict, *, verbose: bool = False) -> Section:
    # Errors come first, so that they are the last to be cut.
    findings = sorted(verdict.shown(verbose), key=lambda finding: (ERROR, WARN, INFO).index(finding.severity))
    head = f"### Findings\n\n{table_head('Severity', 'Code', 'Where', 'What', 'Fix')}"
    return Section(head, [_finding_row(finding) for finding in findings], "finding")


def notes_section(verdict: Verdict, verbose: bool) -> Section:
    notes = list(verdict.notes)
    if verdict.has_hidden_infos and not verbose:
        notes.append("infos are listed only with -v")
    return Section("### Notes\n", [f"- {escaped(note)}" for note in notes], "note")


def _what_to_decide(review: Review, to_decide: list[Section]) -> str:
    if not review.has_base:
        return "**Nothing was compared with a base,** so this does not show all that a reviewer must decide."
    if not to_decide:
        return "**Nothing for a reviewer to decide.**"
    counts = ", ".join(count(len(section.entries), section.noun) for section in to_decide)
    return f"**For a reviewer to decide:** {counts}."


def _finding_row(finding: Finding) -> str:
    where = code(f"{finding.path}:{finding.line}")
    what = "<br>".join(escaped(line) for line in [finding.message, *capped(finding.details)])
    return table_row(finding.severity, finding.code, where, what, escaped(finding.fix))


# What no check can settle, and a person must


def _sections_to_decide(review: Review) -> list[Section]:
    """Only those that have something in them, the most important first."""
    every = [
        _contracts(review),
        _undone_tasks(review),
        _given_up_tasks(review),
        _written_tasks(review),
        _exempt_tasks(review),
        _risks(review),
        _waivers(review),
        _judge_edits(review),
        _sensitive_files(review),
        _unowned_files(review),
        _altered_checks(review),
    ]
    return [section for section in every if section.entries]


def _contracts(review: Review) -> Section:
    question = "The base had planned or frozen the lines marked `-`. Do you agree to lose or reword them?"
    head = _head("Changed contracts", question)
    return Section(head, [_contract(each, review.committers) for each in review.contracts], "changed contract")


def _head(title: str, question: str, *columns: str) -> str:
    head = f"### {title}\n\n{question}\n"
    if columns:
        head += f"\n{table_head(*columns)}"
    return head


def _contract(contract: ChangedContract, committers: Committers) -> str:
    old = "its freeze commit is no longer in the history"
    if contract.was_only_planned:
        old = "planned, and not frozen"
    elif contract.old_freeze:
        old = _described(contract.old_freeze, committers)
    new = "**not frozen**"
    if contract.is_deleted:
        new = "the task is deleted"
    elif contract.new_freeze:
        new = _described(contract.new_freeze, committers)
    diff = code_block("diff", contract.diff)
    return f"#### {escaped(contract.task)}\n\n{diff}\n\n- in the base: {old}\n- in this change: {new}\n"


def _undone_tasks(review: Review) -> Section:
    head = _head("Tasks that are no longer done", "The base has these as done. Should that be taken back?")
    return Section(head, [_undone_task(each, "done", review.committers) for each in review.undone], "undone task")


def _undone_task(undone: UndoneTask, status_in_base: str, committers: Committers) -> str:
    status = "deleted"
    if undone.status is not None:
        status = escaped(undone.status or "none")
    acts = [f"  - {_described(act, committers)}" for act in undone.acts]
    return "\n".join([f"- **{escaped(undone.task)}**: {status_in_base} → {status}", *acts])


def _given_up_tasks(review: Review) -> Section:
    head = _head("Tasks that are given up", "The base has these as open. Is their work no longer wanted?")
    return Section(head, [_undone_task(each, "open", review.committers) for each in review.given_up], "given-up task")


def _written_tasks(review: Review) -> Section:
    head = _head("Tasks that this change wrote", "Nobody else has agreed to these rules. Do they ask for enough?")
    return Section(head, [_written_task(each) for each in review.written], "new task")


def _written_task(written: WrittenTask) -> str:
    rules = [f"  - {escaped(rule.removeprefix('- '))}" for rule in written.rules] or ["  - **It has no rules**"]
    return "\n".join([f"- **{escaped(written.task)}**", *rules])


def _exempt_tasks(review: Review) -> Section:
    question = "Tasks of these kinds need no check that fails on the base's code. Is each kind true?"
    entries = [f"- **{escaped(each.task)}**: kind {code(each.kind)}" for each in review.exempt]
    return Section(_head("Tasks exempt from red first", question), entries, "exempt task")


def _risks(review: Review) -> Section:
    head = _head("Accepted risks", "These are closed without a PASS. Do you accept each risk?")
    entries = [f"- **{escaped(risk.task)}**: {_described(risk.act, review.committers)}" for risk in review.risks]
    return Section(head, entries, "accepted risk")


def _waivers(review: Review) -> Section:
    question = "Once this is merged, these findings block nothing. Is each reason good?"
    rows = [table_row(code(each.code), code(each.path), escaped(each.reason)) for each in review.waivers]
    return Section(_head("New waivers", question, "Finding", "Path", "Reason"), rows, "new waiver")


def _judge_edits(review: Review) -> Section:
    head = _head("Changes to add-git's own configuration", "These alter what is checked. Is each meant?")
    return Section(head, [_judge_edit(edit) for edit in review.judge_edits], "configuration file")


def _judge_edit(edit: JudgeEdit) -> str:
    # The first two lines of a unified diff are the names of the files.
    lines = list(unified_diff(edit.before, edit.after, lineterm="", n=2))[2:]
    return f"{code(edit.path)}, {edit.what}:\n\n{code_block('diff', lines)}\n"


def _sensitive_files(review: Review) -> Section:
    question = "The base marks these as sensitive. Did a person approve each change?"
    # Those with no gate come first, so that they are the last to be cut.
    files = sorted(review.sensitive, key=lambda file: any(cover.gate for cover in file.covers))
    rows = [table_row(code(file.path), _covers(file, review.committers)) for file in files]
    return Section(_head("Sensitive files", question, "File", "Gate"), rows, "sensitive file")


def _covers(file: SensitiveFile, committers: Committers) -> str:
    if not file.covers:
        return "**No gate.** No task that a person froze has it in its scope"
    return "<br>".join(_cover(cover, committers) for cover in file.covers)


def _cover(cover: Cover, committers: Committers) -> str:
    task = escaped(cover.task)
    if not cover.gate:
        assert cover.freeze
        return f"**No gate.** It is in the scope of {task}, which is not done: {_described(cover.freeze, committers)}"
    gate = f"**{task}**: {_described(cover.gate, committers)}"
    if not cover.is_approved:
        return f"{gate}. **No stamp says that a person froze it**"
    return gate


def _unowned_files(review: Review) -> Section:
    question = "No task of this change may edit these, so no gate speaks for them. Do they belong here?"
    entries = [f"- {code(path)}" for path in review.unowned]
    return Section(_head("Changed files that no task owns", question), entries, "unowned file")


def _altered_checks(review: Review) -> Section:
    question = "These tasks stay done. Does each still have a test that holds it to its rules?"
    head = _head("Done tasks whose checks were edited or lost", question, "Task", "Check", "File", "The test is")
    rows = []
    for check in review.altered_checks:
        what = "**gone**" if check.is_lost else "edited"
        rows.append(table_row(escaped(check.task), code(check.test), code(check.path), what))
    return Section(head, rows, "edited or lost check")


# One task: who signed, what was run, and each rule with its checks


def _task_block(trace: TaskTrace, committers: Committers) -> str:
    lines = [f"#### {_heading(trace)}", "", f"- status: {escaped(_status(trace))}"]
    lines += [f"- {_described(act, committers)}" for act in trace.acts]
    lines.append(f"- {_evidence(trace)}")
    if trace.rules:
        columns = ["Rule", "Check", "Outcome"]
        if trace.on_base:
            columns.append("On the base")
        lines += ["", table_head(*columns)]
        lines += [row for rule in trace.rules for row in _rule_rows(rule, trace.on_base)]
    return "\n".join(lines) + "\n"


def _heading(trace: TaskTrace) -> str:
    title = trace.state.task.text("title")
    if not title or title == trace.name:
        return escaped(trace.name)
    return escaped(f"{trace.name}: {title}")


def _status(trace: TaskTrace) -> str:
    status = trace.state.task.status or "none"
    if trace.status_in_base is None:
        return f"new → {status}"
    if trace.status_in_base != status:
        return f"{trace.status_in_base} → {status}"
    return status


def _evidence(trace: TaskTrace) -> str:
    receipt = trace.state.receipt
    command = code(trace.command)
    if receipt:
        result = "passed" if receipt.is_green else "**failed**"
        saw = _WHAT_THE_RUN_SAW[trace.state.state]
        return f"{escaped(receipt.name)} {result} {saw}: {command or 'it names no command'}"
    if trace.records_runs:
        return "no run is recorded"
    claim = "commit-sealed: no run is recorded, so each outcome is only the task's own verdict"
    if command:
        return f"{claim}. Its plan runs {command}"
    return claim


def _rule_rows(rule: RuleStatus, on_base: dict[str, str]) -> list[str]:
    name = f"**{escaped(rule.id)}**"
    first = f"{name} {escaped(rule.text)}"
    if not rule.checks:
        return [table_row(first, "**no check**", "")]
    rows = []
    for check in rule.checks:
        cells = [first, code(check.test), escaped(check.outcome)]
        if on_base:
            cells.append(escaped(on_base.get(check.test.strip("`"), "")))
        rows.append(table_row(*cells))
        # The rule's text is given once, however many checks it has.
        first = name
    return rows


# A freeze or a gate: the name that it claims, beside the one that git recorded


def _described(act: Act, committers: Committers) -> str:
    """Such as "frozen by ann (human), committed by Bob in 1a2b3c4d5e"."""
    text = _PAST_TENSE.get(act.name, act.name)
    if act.authority:
        text += f" by {act.by or 'no one named'} ({act.authority}{_SIGNATURE[act.is_signed]})"
    text += f", {_commit(act, committers)}"
    if act.reason:
        text += f". Reason: {act.reason}"
    return escaped(text)


def _commit(act: Act, committers: Committers) -> str:
    if not act.commit and act.authority:
        return "not committed yet"
    if not act.commit:
        return "in no verify commit"
    committer = committers[act.commit]
    text = f"committed by {committer.name} in {act.commit[:10]}"
    if committer.author != committer.name:
        text += f" (author: {committer.author})"
    return text
