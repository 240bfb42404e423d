"""What would block the next commit or push, as `status` shows it."""

from collections.abc import Sequence
from typing import Any

from add_git.commands.blocks import COMMIT, PUSH, Block
from add_git.errors import Failure
from add_git.findings.finding import ERROR, Finding
from add_git.report.findings_text import finding_lines
from add_git.report.json_output import finding_keys


def as_lines(blocks: Sequence[Block]) -> list[str]:
    lines = []
    for stops in (COMMIT, PUSH):
        causes = [block.cause for block in blocks if block.stops == stops]
        if causes:
            lines += ["", f"the next {stops} would be blocked"]
        for cause in causes:
            lines += _cause_lines(cause)
    return lines


def _cause_lines(cause: Finding | Failure) -> list[str]:
    if isinstance(cause, Finding):
        return finding_lines(cause)
    lines = [cause.message, *(f"    {detail}" for detail in cause.details)]
    if cause.fix:
        lines.append(f"  fix: {cause.fix}")
    return lines


def as_keys(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    return [{"stops": block.stops, **_cause_keys(block.cause)} for block in blocks]


def _cause_keys(cause: Finding | Failure) -> dict[str, Any]:
    if isinstance(cause, Finding):
        return finding_keys(cause)
    message = "\n".join([cause.message, *cause.details])
    return {"code": None, "severity": ERROR, "path": None, "line": None, "message": message, "fix": cause.fix}
