"""The table of findings, for the terminal and as docs/findings.md."""

from textwrap import wrap

from add_git.findings.catalog import CATALOG, CHANGE, CONFORMANCE, LANES, STATE, STORES, Kind

_FAMILIES = {
    CONFORMANCE: "ABF-1's own contract. `check` reports these alone.",
    STATE: "One snapshot decides these.",
    CHANGE: "These need a base, and judge the net change: a later commit can mend an earlier one.",
    LANES: "These hold parallel work apart, for tasks, tickets and cards alike.",
    STORES: "These are about the files of ADLC, agb and ADE.",
}


def kind_lines(kind: Kind) -> list[str]:
    parts = {"When": kind.when, "Why": kind.why, "Cure": kind.cure}
    wrapped = (
        wrap(text, 80, initial_indent=f"{label + ':':6}", subsequent_indent=" " * 6) for label, text in parts.items()
    )
    return [f"{kind.code} ({kind.severity}, {kind.family})", *(line for lines in wrapped for line in ["", *lines])]


def list_lines() -> list[str]:
    return [f"{kind.code:22}{kind.severity:7}{kind.family}" for kind in CATALOG.values()]


def page() -> str:
    lines = [
        "# Findings",
        "",
        "`add-git explain CODE` prints the same text. `add-git explain --format markdown` writes this page.",
    ]
    for family, intro in _FAMILIES.items():
        lines += [
            "",
            f"## {family.title()}",
            "",
            intro,
            "",
            "| Code | Severity | When | Why it matters | Cure |",
            "|---|---|---|---|---|",
        ]
        kinds = (kind for kind in CATALOG.values() if kind.family == family)
        lines += [f"| `{kind.code}` | {kind.severity} | {kind.when} | {kind.why} | {kind.cure} |" for kind in kinds]
    return "\n".join(lines)
