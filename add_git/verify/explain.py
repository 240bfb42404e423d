"""The catalog of findings, for the terminal and as docs/findings.md."""

from textwrap import wrap

from add_git.base.catalog import CATALOG, CHANGE, CONFORMANCE, LANES, POLICY, PROOF, STATE, STORES, Kind

_FAMILIES = {
    CONFORMANCE: "These are the rules of the ABF-1 format itself. `check` reports only these.",
    STATE: "These are found in one version of the repository, and need no base.",
    CHANGE: "These need a base, and judge the net change: a later commit can correct an earlier one.",
    POLICY: "`verify` and `land` report these. They block nothing unless the settings ask for that.",
    PROOF: "`prove` runs the tests to find these.",
    LANES: "These keep parallel work apart. They apply to tickets and cards as they do to tasks.",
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
        "",
        'A severity "if required" applies under [`policy: required`](configuration.md#policy). You can also',
        "[change a severity, or waive a finding](configuration.md#severities-and-waivers).",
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
