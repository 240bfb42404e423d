"""Tasks whose evidence is older than a change to what they need."""

from collections.abc import Iterator

from add_git.checks import remedies
from add_git.checks.case import Case
from add_git.checks.finding import Finding
from add_git.checks.needs import Need, StaleNeed, evidence, stale_needs


def stale_dependents(case: Case) -> Iterator[StaleNeed]:
    for task in case.bundle.tasks:
        if "needs" in task.values and task.status not in ("dropped", "archived") and (stamp := evidence(task)):

            def in_focus(need: Need) -> bool:
                return case.looks_at(need.edge.source) or case.looks_at(need.provider)

            yield from stale_needs(case, task, stamp, in_focus)


def texts(stale: StaleNeed) -> list[str]:
    sides = {"was": stale.old, "now": stale.need.text}
    return [f"{label}  {line}" for label, text in sides.items() for line in (text or "(nothing)").split("\n")]


def cure(stale: StaleNeed) -> str:
    if stale.need.dropped or stale.need.text is None:
        return f"take `{stale.need.edge.ref}` out of needs, then {remedies.freeze(stale.task)}"
    return remedies.run(stale.task)


def describe(case: Case, stale: StaleNeed) -> Finding:
    task, need = stale.task, stale.need
    seen = "freeze" if stale.evidence.act.endswith("freeze") else "run"
    message = f"{task.slug} needs {need.provider}#{need.fragment}, which {stale.change} since its {seen}"
    line = task.line("needs", need.edge.item)
    subject = f"{need.provider}#{need.fragment} {need.text}"
    return case.finding("dependent_stale", task.path, line, message, cure(stale), *texts(stale), subject=subject)


def stale(case: Case) -> Iterator[Finding]:
    return (describe(case, found) for found in stale_dependents(case))
