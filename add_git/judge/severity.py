"""From what a check found to how much it counts: severities, leniency and waivers."""

from collections.abc import Collection

from add_git.findings.catalog import CATALOG, CONFORMANCE
from add_git.findings.finding import ERROR, INFO, OFF, WARN, Finding
from add_git.judge.profiles import Profile
from add_git.load.config import Config

# The change that needs one of these waived must not be the one that waives it.
_WAIVED_ONLY_BY_THE_BASE = ("undeclared_sensitive", "rail_touched", "gate_below_floor")


def apply_severity(finding: Finding, settings: Config, proposed: Config) -> Finding | None:
    """`settings` are the base's, and `proposed` the change's own."""
    severity = dict(settings.severity).get(finding.code, finding.severity)
    if severity == OFF:
        return None
    finding = finding._replace(severity=WARN if finding.lenient and severity == ERROR else severity)
    if waiver := settings.waiver(finding.code, finding.path):
        return finding._replace(severity=INFO, message=f"{finding.message} (waived: {waiver.reason})")
    if finding.severity == ERROR and (waiver := proposed.waiver(finding.code, finding.path)):
        if finding.code in _WAIVED_ONLY_BY_THE_BASE:
            return finding._replace(details=(*finding.details, "its waiver counts only once the base has it"))
        return finding._replace(severity=WARN, message=f"{finding.message} (waived by this change: {waiver.reason})")
    return finding


def excused(found: list[Finding], known: Collection[tuple[str, str, str]], profile: Profile) -> list[Finding]:
    """An error that the base already had is a warning. A hook does not mention it at all."""
    if profile.in_hook:
        return [each for each in found if each.identity not in known]
    return [
        each._replace(
            lenient=True, message=f"{each.message} (as in the base)" if each.severity == ERROR else each.message
        )
        if each.identity in known
        else each
        for each in found
    ]


def only_conformance_blocks(found: list[Finding]) -> list[Finding]:
    """On a draft branch, and where the base has no bundle."""
    return [
        each
        if CATALOG[each.code].family == CONFORMANCE
        else each._replace(lenient=True, severity=WARN if each.severity == ERROR else each.severity)
        for each in found
    ]
