"""The output of `doctor`."""

from typing import Any

from add_git.install.doctor import Diagnosis
from add_git.report.json_output import document


def as_json(diagnosis: Diagnosis) -> str:
    checks = []
    for name, finding in diagnosis.checks.items():
        check: dict[str, Any] = {"name": name, "ok": finding is None}
        if finding:
            check |= {"problem": finding.message, "fix": finding.fix}
        checks.append(check)
    return document(ok=diagnosis.ok, checks=checks, changes=diagnosis.changes, hasher=diagnosis.hasher._asdict())


def as_lines(diagnosis: Diagnosis) -> list[str]:
    lines = list(diagnosis.changes)
    for name, finding in diagnosis.checks.items():
        if finding:
            lines += [f"FAULT  {name}: {finding.message}", f"  fix: {finding.fix}"]
        else:
            lines.append(f"ok     {name}")
    hasher = f"ok     hasher: {diagnosis.hasher.name}"
    if diagnosis.hasher.reason:
        hasher += f", since {diagnosis.hasher.reason}"
    return [*lines, hasher]
