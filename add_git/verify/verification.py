"""Judging one snapshot: run each store's checks, tell what is new, and apply the base's severities."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property

from add_git.base.catalog import CATALOG, CONFORMANCE
from add_git.base.finding import ERROR, INFO, Finding
from add_git.base.progress import counted
from add_git.bundle import layout
from add_git.git import history
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Committed
from add_git.stores.project import Project
from add_git.verify import check_format
from add_git.verify.check_scope import LaneBounds
from add_git.verify.profiles import Profile, Reads, StateCheck
from add_git.verify.severity import Verdict, apply_severities, settings_of_adoption
from add_git.work import config, discovery
from add_git.work.active import NO_ACTIVITY, Activity
from add_git.work.bundle import Bundle
from add_git.work.bundle_store import BundleStore
from add_git.work.change import Change, Range
from add_git.work.config import Config
from add_git.work.store import Store
from add_git.work.unreadable import without_consequences
from add_git.work.view import BundleView


class Verification:
    """One snapshot, judged by the settings of the commit that it is meant for."""

    def __init__(
        self,
        project: Project,
        commit_range: Range | None,
        activity: Activity = NO_ACTIVITY,
        *,
        on_trunk: bool = False,
    ) -> None:
        self.snapshot = project.snapshot
        self.commit_range = commit_range
        self.activity = activity
        self.on_trunk = on_trunk
        self.proposed = project.settings
        """The change's own settings."""
        self.ticket_stores = project.ticket_stores
        self.base_ticket_stores: list[Store] = []
        """Those of the base, which the change may have deleted."""
        if commit_range and commit_range.base:
            self.base_ticket_stores = project.ticket_stores_of_base(commit_range.base)
        self.settings = self._settings_of_target()
        self.changes: list[Change] = []
        """What the range did to each bundle, once there is a verdict."""
        self.lane: LaneBounds | None = None
        """The bounds that the change was held to, once there is a verdict."""

    def _settings_of_target(self) -> config.Config:
        if not self.commit_range or not self.commit_range.target:
            return self.proposed
        target = Committed(self.snapshot.repo, self.commit_range.target)
        settings = config.read(target)
        roots = {*settings.bundles, *self.proposed.bundles}
        if self.base_ticket_stores or any(target.is_folder(root) for root in roots):
            return settings
        return settings_of_adoption(settings, self.proposed)

    @property
    def compiles(self) -> bool:
        return self.settings.compiles(on_trunk=self.on_trunk)

    @property
    def bundle_roots(self) -> tuple[str, ...]:
        """A bundle that the change takes off the list is still judged, until that change lands."""
        return tuple(dict.fromkeys([*self.settings.bundles, *self.proposed.bundles]))

    @property
    def has_store(self) -> bool:
        """One that the change has deleted or damaged counts, so that it is not quietly passed over."""
        versions = [self.snapshot]
        if self.commit_range and self.commit_range.base:
            versions.append(Committed(self.snapshot.repo, self.commit_range.base))
        has_bundle = any(version.exists(root) for version in versions for root in self.bundle_roots)
        return has_bundle or bool(self.ticket_stores)

    @property
    def expects_a_store(self) -> bool:
        """Whether the change, its base or its target has one, or has settings that ask for one."""
        is_asked_for = self.settings.is_required or self.bundle_roots != Config().bundles
        return is_asked_for or self.has_store or bool(self.base_ticket_stores or self._stores_of_target)

    def verdict(self, profile: Profile) -> Verdict:
        changed: set[str] = set()
        if self.commit_range:
            changed = self.snapshot.changed_since(self.commit_range.base)
        notes = []
        if profile.checks_set_up:
            self.proposed.checked()
            notes += [f"in the base, this was left out: {problem.message}" for problem in self.settings.problems]
        if profile.reads != Reads.TOUCHED:
            self.snapshot.prepare(self.bundle_roots)

        of_bundles = self._bundle_checks(profile, changed)
        every_store = [*of_bundles, *self._ticket_checks(profile, changed)]
        lane = self._lane_bounds([checks.store for checks in of_bundles], changed, profile)
        self.lane = lane
        findings = []
        for checks in every_store:
            findings += _findings_of_store(checks, profile)
        findings = _with_lane_findings(findings, lane.of_active_item())
        if profile.policy and not any(checks.is_newly_adopted for checks in of_bundles):
            findings += [*lane.of_closed_tasks(), *lane.of_ungated_tasks()]
        for checks in every_store:
            notes += checks.notes()
        notes += [*lane.notes, *self._note_on_policy(profile)]

        findings = [_softened(finding, profile) for finding in findings]
        asks_to_merge = bool(profile.policy) and self.is_proposed_change
        findings = apply_severities(findings, self.settings, self.proposed, asks_to_merge=asks_to_merge)
        findings = _without_repeats(without_consequences(findings))
        if profile.omits_old_advice:
            findings = _without_old_advice(findings, every_store)
        return Verdict.of_findings(findings, notes)._replace(lane=lane.branch)

    @property
    def is_proposed_change(self) -> bool:
        return self.commit_range is not None and not self.commit_range.of_trunk

    def _note_on_policy(self, profile: Profile) -> list[str]:
        if self.settings.is_required and profile.policy and not self.is_proposed_change:
            return ["`policy: required` was not applied, since this is no change that asks to be merged"]
        return []

    def _lane_bounds(self, bundle_stores: list[Store], changed: set[str], profile: Profile) -> LaneBounds:
        if not bundle_stores and profile.checks_set_up and self._is_older_than_every_store:
            return self._bounds_of_older_branch(changed)
        stores = [*bundle_stores, *self.ticket_stores]
        lane = LaneBounds(self.snapshot, self.commit_range, stores, changed, self.settings)
        has_tickets = bool(self.ticket_stores or self.base_ticket_stores)
        names_a_task = bool(bundle_stores) and self.activity.names_a_task
        if has_tickets or names_a_task:
            lane.find_active(self.activity, self.base_ticket_stores)
        return lane

    def _bounds_of_older_branch(self, changed: set[str]) -> LaneBounds:
        """It has no store to check, but is held to the target's item that it names."""
        lane = LaneBounds(self.snapshot, self.commit_range, self._stores_of_target, changed, self.settings)
        note = "this branch is older than the target's tasks or tickets; merge the target to have every check run"
        lane.notes.append(note)
        lane.find_active(self.activity, [])
        return lane

    def _ticket_checks(self, profile: Profile, changed: set[str]) -> list[StoreChecks]:
        in_base = {store.name: store for store in self.base_ticket_stores}
        checks: list[StoreChecks] = []
        for store in self.ticket_stores:
            checks.append(TicketChecks(store, in_base.pop(store.name, None), changed, profile, is_gone=False))
        for base in in_base.values():
            checks.append(TicketChecks(base.emptied(self.snapshot), base, changed, profile, is_gone=True))
        return checks

    def _bundle_checks(self, profile: Profile, changed: set[str]) -> list[StoreChecks]:
        checks: list[StoreChecks] = []
        for bundle in discovery.configured(self.snapshot, self.settings._replace(bundles=self.bundle_roots)):
            if self._is_judged(bundle, profile):
                change = self._change_to(bundle, changed)
                checks.append(BundleChecks(bundle, change, profile, self.settings, branch_compiles=self.compiles))
        return checks

    def _is_judged(self, bundle: Bundle, profile: Profile) -> bool:
        """A bundle that the change deletes is judged too. One that should be there and cannot be read is a failure."""
        if bundle.is_abf:
            return True
        base = self.commit_range and self.commit_range.base
        existed = bool(base and bundle.at(base).is_abf)
        if existed and not bundle.exists:
            return True
        if existed or (profile.checks_set_up and self._is_expected(bundle)):
            discovery.require(bundle)
        return False

    def _is_expected(self, bundle: Bundle) -> bool:
        if self._is_older_than_every_store:
            return False
        has_tickets = bool(self.ticket_stores or self.base_ticket_stores)
        return bundle.root in self.proposed.bundles and not discovery.may_lack(bundle, self.proposed, has_tickets)

    @cached_property
    def _is_older_than_every_store(self) -> bool:
        """Whether the branch has no store only because it was cut before the target had one."""
        if self.ticket_stores or self.base_ticket_stores or self.snapshot.exists(config.FILE):
            return False
        if any(self.snapshot.exists(root) for root in self.bundle_roots):
            return False
        return bool(self._stores_of_target)

    @cached_property
    def _stores_of_target(self) -> list[Store]:
        if not self.commit_range or not self.commit_range.target:
            return []
        return Project.of(Committed(self.snapshot.repo, self.commit_range.target)).unjoined_stores

    def _change_to(self, bundle: Bundle, changed: set[str]) -> Change | None:
        if not self.commit_range:
            return None
        if self.commit_range.audit:
            changed = _changed_since_first_commit(bundle)
        change = Change(bundle, self.commit_range, changed)
        self.changes.append(change)
        return change


def _findings_of_store(checks: StoreChecks, profile: Profile) -> list[Finding]:
    faults = checks.faults()
    if checks.is_newly_adopted:
        return [_warn_unless_conformance(finding) for finding in [*faults, *checks.reports()]]
    return [*_excuse_old_faults(faults, checks, profile), *checks.reports(), *checks.of_change()]


def _warn_unless_conformance(finding: Finding) -> Finding:
    if CATALOG[finding.code].family == CONFORMANCE:
        return finding
    return finding._replace(lenient=True)


def _excuse_old_faults(faults: list[Finding], checks: StoreChecks, profile: Profile) -> list[Finding]:
    """A fault that the base already had is at most a warning. A hook does not mention it at all."""
    paths = {fault.path for fault in faults if CATALOG[fault.code].severity != INFO}
    if not paths:
        return faults
    base = Earlier(checks.faults_of_base(paths))
    if profile.omits_old_faults:
        return base.only_new(faults)
    excused = []
    for fault in faults:
        if base.had(fault):
            fault = _as_in_the_base(fault)
        excused.append(fault)
    return excused


def _as_in_the_base(fault: Finding) -> Finding:
    if CATALOG[fault.code].severity == ERROR:
        return fault._replace(lenient=True, message=f"{fault.message} (as in the base)")
    return fault._replace(lenient=True)


def _with_lane_findings(findings: list[Finding], of_lane: list[Finding]) -> list[Finding]:
    """A store and its active item may report the same thing, such as a rail that is touched."""
    lane_identities = {finding.identity for finding in of_lane}
    store_identities = {finding.identity for finding in findings if finding.code != "rail_touched"}
    of_stores = [each for each in findings if each.code != "rail_touched" or each.identity not in lane_identities]
    return [*of_stores, *(finding for finding in of_lane if finding.identity not in store_identities)]


def _softened(finding: Finding, profile: Profile) -> Finding:
    if profile.only_conformance_blocks:
        return _warn_unless_conformance(finding)
    if finding.code in profile.only_warn:
        return finding._replace(lenient=True)
    return finding


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """On a task's own branch, its bounds already block what `unowned_change` would."""
    of_bounds = [each for each in findings if each.code in ("out_of_scope", "rail_touched")]
    blocked = {each.path for each in of_bounds if each.severity == ERROR}
    return [each for each in findings if each.code != "unowned_change" or each.path not in blocked]


def _without_old_advice(findings: list[Finding], every_store: list[StoreChecks]) -> list[Finding]:
    """An error always stays, so that the same changes fail as when everything is reported."""
    paths = {finding.path for finding in findings if finding.severity != ERROR}
    if not paths:
        return findings
    base = Earlier(found for checks in every_store for found in checks.findings_of_base(paths))
    return [finding for finding in findings if finding.severity == ERROR or not base.had(finding)]


def _changed_since_first_commit(bundle: Bundle) -> set[str]:
    """The paths that an audit looks at: the whole bundle, and all that has changed since it was first there."""
    paths = {bundle.full(path) for path in bundle.files}
    first = history.first_commit(bundle.repo, bundle.snapshot.tips, bundle.root)
    if first:
        paths |= bundle.snapshot.changed_since(first)
    return paths


# Which findings are new


class Earlier:
    """The findings of an earlier version: the base, HEAD, or the tree before a merge or a verb."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._severities = {finding.identity: finding.severity for finding in findings}

    def had(self, finding: Finding) -> bool:
        """A finding that has since become an error counts as new."""
        return self._severities.get(finding.identity) in (ERROR, finding.severity)

    def only_new(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if not self.had(finding)]


def without_earlier(verdict: Verdict, earlier: Callable[[], Verdict]) -> Verdict:
    """What a commit or a verb brings. The earlier version is judged only if there is something to report."""
    if not verdict.shown():
        return verdict
    return verdict._replace(findings=Earlier(earlier().findings).only_new(verdict.findings))


# The checks of each store


class StoreChecks(ABC):
    """The checks of one store: of the tip, of the base, and of the change between."""

    store: Store
    is_newly_adopted = False
    """Whether the change brings the store itself, so that there is nothing to judge it against."""

    @abstractmethod
    def faults(self) -> list[Finding]:
        """What is wrong at the tip, and may have been wrong in the base."""

    @abstractmethod
    def faults_of_base(self, paths: set[str]) -> list[Finding]:
        """The base's faults in these files, at least, under the paths that the files have now."""

    @abstractmethod
    def of_change(self) -> list[Finding]: ...

    def reports(self) -> list[Finding]:
        """What is said of the tip, whatever the base had."""
        return []

    def findings_of_base(self, paths: set[str]) -> list[Finding]:
        """Like `faults_of_base`, with the base's reports too."""
        return self.faults_of_base(paths)

    def notes(self) -> list[str]:
        return self.store.notes


class TicketChecks(StoreChecks):
    def __init__(self, store: Store, base: Store | None, paths: set[str], profile: Profile, *, is_gone: bool) -> None:
        self.store = store
        self._base = base
        self._paths = paths
        self._profile = profile
        self._is_gone = is_gone

    def faults(self) -> list[Finding]:
        if self._is_gone or not self._profile.faults:
            return []
        if self._profile.reads == Reads.TOUCHED and not any(self.store.bears_on(path) for path in self._paths):
            return []
        return list({finding.identity: finding for finding in faults_of_store(self.store)}.values())

    def faults_of_base(self, paths: set[str]) -> list[Finding]:
        if self._base is None:
            return []
        return faults_of_store(self._base)

    def reports(self) -> list[Finding]:
        if self._is_gone or not self._profile.compares_with_source:
            return []
        return list(self.store.source_problems())

    def of_change(self) -> list[Finding]:
        if self._base is None:
            return []
        return list(self.store.change_problems(self._base, self._paths))


class BundleChecks(StoreChecks):
    def __init__(
        self, bundle: Bundle, change: Change | None, profile: Profile, settings: Config, *, branch_compiles: bool
    ) -> None:
        self._view = _view_of(bundle, change, profile.reads)
        self._is_untouched = profile.reads == Reads.TOUCHED and self._view.focus == set()
        self._change = change
        self._profile = profile
        self._signers = settings.signers
        self._reporting_checks = profile.reports
        if profile.checks_compiled_files and branch_compiles:
            self._reporting_checks += (check_format.stale_compiled_files,)
        self.store = BundleStore(self._view)
        self.is_newly_adopted = change is not None and _brings_bundle(change)

    def faults(self) -> list[Finding]:
        if self._is_untouched:
            return []
        return self._faults_in(self._view)

    def _faults_in(self, view: BundleView) -> list[Finding]:
        if not self._profile.faults:
            return []
        return [*run_checks(self._profile.faults, view), *faults_of_store(BundleStore(view))]

    def faults_of_base(self, paths: set[str]) -> list[Finding]:
        return self._of_base(paths, self._faults_in)

    def findings_of_base(self, paths: set[str]) -> list[Finding]:
        reports = self._profile.reports
        # To compile the base is to read all its nodes, so that is done only when a compiled file is asked about.
        if any(path in layout.COMPILED for path in self._view.bundle.own(paths)):
            reports = self._reporting_checks
        return self._of_base(paths, lambda view: [*self._faults_in(view), *run_checks(reports, view)])

    def _of_base(self, paths: set[str], judge: Callable[[BundleView], list[Finding]]) -> list[Finding]:
        change = self._change
        if change is None or change.base is None:
            return []
        tip = change.tip
        path_now = {_path_in_base(change, path): path for path in tip.own(paths)}
        base_view = BundleView(change.base, focus=path_now, target=change.target, is_focus_complete=True)
        renames = {tip.full(old): tip.full(new) for old, new in path_now.items()}
        return [found._replace(path=renames.get(found.path, found.path)) for found in judge(base_view)]

    def reports(self) -> list[Finding]:
        if self._is_untouched:
            return []
        return run_checks(self._reporting_checks, self._view)

    def of_change(self) -> list[Finding]:
        if self._change is None or self.is_newly_adopted:
            return []
        checks = self._profile.change
        if not self._change.commit_range.audit:
            checks += self._profile.policy
        findings: list[Finding] = []
        for check in counted(checks, len(checks), "check"):
            findings += check(self._view, self._change)
        return findings + self._unsigned_stamps(self._change)

    def _unsigned_stamps(self, change: Change) -> list[Finding]:
        is_audit = change.commit_range.audit
        base_lists_signers = bool(self._signers) and change.commit_range.has_judging_base
        if not self._profile.checks_signatures or not (is_audit or base_lists_signers):
            return []
        # Signatures need tempfile and pathlib, which a hook should not load for a team that lists no signers.
        from add_git.verify import check_signatures

        if is_audit:
            return list(check_signatures.unsigned_stamps_in_history(self._view, change))
        # Only `verify` and `land` have a policy, and the time to read the trunk's history.
        reads_history = bool(self._profile.policy)
        return list(check_signatures.unsigned_stamps(self._view, change, self._signers, reads_history=reads_history))

    def notes(self) -> list[str]:
        bundle = self._view.bundle
        notes = []
        if self.is_newly_adopted:
            notes.append(f"the base has no {bundle.root}/, so change checks did not run and only conformance blocks")
        commit_range = self._change and self._change.commit_range
        if self._signers and commit_range and not commit_range.audit and not commit_range.has_judging_base:
            notes.append("signatures were not checked, since no base says who could sign")
        if bundle.repo.shallow and self._view.lineage.cut_short:
            cut_short = "evidence older than this shallow clone was read at its oldest commit"
            notes.append(f"{cut_short}; to see it all, {UNSHALLOW}")
        return notes


def faults_of_store(store: Store) -> list[Finding]:
    """What can be wrong with a store of any kind."""
    return [*store.problems(), *check_format.dependency_cycles(store)]


def run_checks(checks: tuple[StateCheck, ...], view: BundleView) -> list[Finding]:
    findings: list[Finding] = []
    shown: Iterable[StateCheck] = counted(checks, len(checks), "check")
    for check in shown:
        findings += check(view)
    return findings


def _view_of(bundle: Bundle, change: Change | None, reads: Reads) -> BundleView:
    if change and reads == Reads.TOUCHED:
        return BundleView(bundle, change, focus=change.touched)
    return BundleView(bundle, change)


def _brings_bundle(change: Change) -> bool:
    if change.commit_range.audit:
        return False
    in_base = change.base is not None and change.base.is_abf
    in_target = change.commit_range.target is not None and change.target.is_abf
    return not in_base and not in_target


def _path_in_base(change: Change, path: str) -> str:
    node = change.tip.node(path)
    if node is None:
        return path
    before = change.before(node)
    if before is None:
        return path
    return before.node.path
