"""How much a finding counts, and the verdict that follows. Every finding that is reported passes through here."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git.base.catalog import CATALOG, PROOF
from add_git.base.finding import ERROR, INFO, OFF, WARN, Finding
from add_git.work.config import Config

# No change excuses its own evidence.
_OF_EVIDENCE = ("check_removed", *(kind.code for kind in CATALOG.values() if kind.family == PROOF))
# The change that needs one of these waived must not be the one that waives it.
_WAIVED_ONLY_BY_THE_BASE = (
    "undeclared_sensitive",
    "sensitive_ungated",
    "rail_touched",
    "unowned_change",
    "gate_below_floor",
    "drop_below_floor",
    "stamp_unsigned",
    *_OF_EVIDENCE,
)
# A path that the base lets change in spite of a narrower rule need not be waived a second time.
_ALSO_WAIVED_AS = {
    "sensitive_ungated": ("undeclared_sensitive",),
    "drop_below_floor": ("gate_below_floor",),
    "unowned_change": ("out_of_scope", "rail_touched"),
}


class Verdict(NamedTuple):
    findings: list[Finding]
    """Each with its severity applied."""
    notes: tuple[str, ...] = ()
    """What was judged, and what could not be."""
    strict: bool = False
    lane: str | None = None
    """The branch of the item that was active."""

    @classmethod
    def of_findings(cls, findings: Iterable[Finding], notes: Iterable[str] = ()) -> "Verdict":
        ordered = sorted(findings, key=lambda finding: (finding.path, finding.line))
        return cls(ordered, tuple(dict.fromkeys(notes)))

    def shown(self, verbose: bool = False) -> list[Finding]:
        return [finding for finding in self.findings if verbose or finding.severity != INFO or finding.is_always_shown]

    @property
    def has_hidden_infos(self) -> bool:
        return len(self.shown()) < len(self.findings)

    def of(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    @property
    def ok(self) -> bool:
        if self.strict and self.of(WARN):
            return False
        return not self.of(ERROR)


def apply_severities(
    findings: Iterable[Finding],
    settings: Config,
    proposed: Config | None = None,
    *,
    default: str = "",
    asks_to_merge: bool = False,
) -> list[Finding]:
    """`settings` are the base's, and `proposed` the change's own. `default` stands in for each code's own severity."""
    configured = dict(settings.severity)
    is_required = asks_to_merge and settings.is_required
    kept = []
    for finding in findings:
        severity = configured.get(finding.code) or default or _own_severity(finding.code, is_required)
        if severity == OFF:
            continue
        if severity == ERROR and finding.lenient:
            severity = WARN
        if finding.is_advice:
            severity = INFO
        kept.append(_apply_waivers(finding._replace(severity=severity), settings, proposed, is_required))
    return kept


def severity_of(code: str, settings: Config) -> str:
    """In a change that asks to be merged, unless the finding is excused."""
    return dict(settings.severity).get(code) or _own_severity(code, settings.is_required)


def settings_of_adoption(base: Config, proposed: Config) -> Config:
    """The change that brings the first bundle brings its settings too, but for those that would excuse its evidence."""
    severity = [(code, level) for code, level in proposed.severity if code not in _OF_EVIDENCE]
    severity += [(code, level) for code, level in base.severity if code in _OF_EVIDENCE]
    waivers = [waiver for waiver in proposed.waivers if waiver.code not in _OF_EVIDENCE]
    waivers += [waiver for waiver in base.waivers if waiver.code in _OF_EVIDENCE]
    return proposed._replace(severity=tuple(severity), waivers=tuple(waivers))


def _own_severity(code: str, is_required: bool) -> str:
    kind = CATALOG[code]
    if is_required and kind.required:
        return kind.required
    return kind.severity


def _apply_waivers(finding: Finding, settings: Config, proposed: Config | None, is_required: bool) -> Finding:
    for code in (finding.code, *_ALSO_WAIVED_AS.get(finding.code, ())):
        waiver = settings.waiver(code, finding.path)
        if waiver:
            return finding._replace(severity=INFO, message=f"{finding.message} (waived: {waiver.reason})")
    if proposed is None or finding.severity != ERROR:
        return finding
    waiver = proposed.waiver(finding.code, finding.path)
    if not waiver:
        return finding
    if is_required or finding.code in _WAIVED_ONLY_BY_THE_BASE:
        return finding._replace(details=(*finding.details, "its waiver counts only once the base has it"))
    return finding._replace(severity=WARN, message=f"{finding.message} (waived by this change: {waiver.reason})")
