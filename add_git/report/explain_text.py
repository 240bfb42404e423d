"""The catalog of findings, for the terminal and as docs/findings.md."""

from textwrap import wrap

from add_git.findings.catalog import CATALOG, CHANGE, CONFORMANCE, LANES, POLICY, PROOF, STATE, STORES, Kind

_FAMILIES = {
    CONFORMANCE: "ABF-1's own contract. `check` reports these alone.",
    STATE: "One snapshot decides these.",
    CHANGE: "These need a base, and judge the net change: a later commit can correct an earlier one.",
    POLICY: "`verify` and `land` report these. `policy: required` raises them for a change that asks to be merged.",
    PROOF: "`prove` runs the tests to find these.",
    LANES: "These hold parallel work apart, for tasks, tickets and cards alike.",
    STORES: "These are about the files of ADLC, agb and ADE.",
}
_TABLE_HEAD = ["| Code | Severity | When | Why it matters | Cure |", "|---|---|---|---|---|"]


def kind_lines(kind: Kind) -> list[str]:
    lines = [f"{kind.code} ({_severity(kind)}, {kind.family})"]
    for label, text in {"When: ": kind.when, "Why:  ": kind.why, "Cure: ": kind.cure}.items():
        lines += ["", *wrap(text, 80, initial_indent=label, subsequent_indent=" " * len(label))]
    return lines


def list_lines() -> list[str]:
    return [f"{kind.code:22}{kind.severity:7}{kind.family}" for kind in CATALOG.values()]


def page() -> str:
    lines = [
        "# Findings",
        "",
        "`add-git explain CODE` prints the same text. `add-git explain --format markdown` writes this page.",
    ]
    for family, introduction in _FAMILIES.items():
        lines += ["", f"## {family.title()}", "", introduction, "", *_TABLE_HEAD]
        lines += [_table_row(kind) for kind in CATALOG.values() if kind.family == family]
    return "\n".join(lines)


def _table_row(kind: Kind) -> str:
    return f"| `{kind.code}` | {_severity(kind)} | {kind.when} | {kind.why} | {kind.cure} |"


def _severity(kind: Kind) -> str:
    if kind.required:
        return f"{kind.severity}; {kind.required} if required"
    return kind.severity
