"""One task in the reviewer's summary: who signed, what was run, and each rule with its checks."""

from add_git.commands.review.task_trace import TaskTrace
from add_git.report.act_text import Committers, described
from add_git.report.markup import code, escaped, table_head, table_row
from add_git.work.freshness import FRESH, STALE, UNSCOPED
from add_git.work.rule_outcomes import RuleStatus

_WHAT_THE_RUN_SAW = {
    FRESH: "on this code",
    STALE: "**on other code than this**",
    UNSCOPED: "on code that no scope records",
}


def task_block(trace: TaskTrace, committers: Committers) -> str:
    lines = [f"#### {_heading(trace)}", "", f"- status: {escaped(_status(trace))}"]
    lines += [f"- {described(act, committers)}" for act in trace.acts]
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
