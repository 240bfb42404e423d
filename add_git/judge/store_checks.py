"""The checks of one store, as the pipeline asks for them: of the tip, of the base, and of the change between."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from add_git.bundle import layout
from add_git.checks import stale_compiled
from add_git.checks.cycles import dependency_cycles
from add_git.findings.finding import Finding
from add_git.git.repository import UNSHALLOW
from add_git.judge.profiles import Profile, Reads, StateCheck
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.load.config import Config
from add_git.progress import counted
from add_git.work.bundle_store import BundleStore
from add_git.work.store import Store
from add_git.work.view import BundleView


class StoreChecks(ABC):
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


def faults_of_store(store: Store) -> list[Finding]:
    """What can be wrong with a store of any kind."""
    return [*store.problems(), *dependency_cycles(store)]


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
            self._reporting_checks += (stale_compiled.stale,)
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
        # A team that lists no signers does not pay for this import.
        from add_git.checks import signatures

        if is_audit:
            return list(signatures.unsigned_in_history(self._view, change))
        # Only `verify` and `land` have a policy, and the time to read the trunk's history.
        return list(signatures.unsigned(self._view, change, self._signers, reads_history=bool(self._profile.policy)))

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


def _view_of(bundle: Bundle, change: Change | None, reads: Reads) -> BundleView:
    if change and reads == Reads.TOUCHED:
        return BundleView(bundle, change, focus=change.touched)
    return BundleView(bundle, change)


def run_checks(checks: tuple[StateCheck, ...], view: BundleView) -> list[Finding]:
    findings: list[Finding] = []
    shown: Iterable[StateCheck] = counted(checks, len(checks), "check")
    for check in shown:
        findings += check(view)
    return findings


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
