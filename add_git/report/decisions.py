"""The first part of the reviewer's summary: what no check can settle, and a person must."""

from difflib import unified_diff

from add_git.commands.review.gather import Review, WrittenTask
from add_git.commands.review.judge_edits import JudgeEdit
from add_git.commands.review.sensitive_files import Cover, SensitiveFile
from add_git.commands.review.taken_back import ChangedContract, UndoneTask
from add_git.report.act_text import Committers, described
from add_git.report.markup import Section, code, code_block, escaped, table_head, table_row


def sections(review: Review) -> list[Section]:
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


def _head(title: str, question: str, *columns: str) -> str:
    head = f"### {title}\n\n{question}\n"
    if columns:
        head += f"\n{table_head(*columns)}"
    return head


def _contracts(review: Review) -> Section:
    question = "The base had planned or frozen the lines marked `-`. Do you agree to lose or reword them?"
    head = _head("Changed contracts", question)
    return Section(head, [_contract(each, review.committers) for each in review.contracts], "changed contract")


def _contract(contract: ChangedContract, committers: Committers) -> str:
    old = "its freeze commit is no longer in the history"
    if contract.was_only_planned:
        old = "planned, and not frozen"
    elif contract.old_freeze:
        old = described(contract.old_freeze, committers)
    new = "**not frozen**"
    if contract.is_deleted:
        new = "the task is deleted"
    elif contract.new_freeze:
        new = described(contract.new_freeze, committers)
    diff = code_block("diff", contract.diff)
    return f"#### {escaped(contract.task)}\n\n{diff}\n\n- in the base: {old}\n- in this change: {new}\n"


def _undone_tasks(review: Review) -> Section:
    head = _head("Tasks that are no longer done", "The base has these as done. Should that be taken back?")
    return Section(head, [_undone_task(each, "done", review.committers) for each in review.undone], "undone task")


def _given_up_tasks(review: Review) -> Section:
    head = _head("Tasks that are given up", "The base has these as open. Is their work no longer wanted?")
    return Section(head, [_undone_task(each, "open", review.committers) for each in review.given_up], "given-up task")


def _undone_task(undone: UndoneTask, status_in_base: str, committers: Committers) -> str:
    status = "deleted"
    if undone.status is not None:
        status = escaped(undone.status or "none")
    acts = [f"  - {described(act, committers)}" for act in undone.acts]
    return "\n".join([f"- **{escaped(undone.task)}**: {status_in_base} → {status}", *acts])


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
    entries = [f"- **{escaped(risk.task)}**: {described(risk.act, review.committers)}" for risk in review.risks]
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
        return f"**No gate.** It is in the scope of {task}, which is not done: {described(cover.freeze, committers)}"
    gate = f"**{task}**: {described(cover.gate, committers)}"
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
