"""Running the checks of an occasion over the bundles of a snapshot."""

from collections.abc import Sequence

from add_git.findings.finding import INFO, Finding
from add_git.git import history
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Committed, Snapshot
from add_git.judge import profiles
from add_git.judge.profiles import Profile
from add_git.judge.severity import apply_severity, excused, only_conformance_blocks
from add_git.judge.store_checks import Work
from add_git.judge.verdict import Verdict
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.load.change import Change, Range
from add_git.progress import counted
from add_git.work.active import IDLE, Activity
from add_git.work.view import BundleView


def check(snapshot: Snapshot) -> Verdict:
    """Conformance is the format's contract, so no severity or waiver applies."""
    snapshot.prepare(config.read(snapshot).bundles)
    return Verdict.of_findings(
        found for bundle in discovery.required(snapshot) for found in _run(profiles.CHECK.state, BundleView(bundle))
    )


class Verification:
    """One snapshot, judged by the settings of the commit that it is meant for."""

    def __init__(
        self, snapshot: Snapshot, commit_range: Range | None, activity: Activity = IDLE, *, on_trunk: bool = False
    ) -> None:
        self.snapshot = snapshot
        self.commit_range = commit_range
        self.on_trunk = on_trunk
        self.proposed = self.settings = config.read(snapshot)
        self.notes: list[str] = []
        self.changes: list[Change] = []
        self.work = Work(snapshot, commit_range, activity)
        if commit_range and commit_range.target:
            target = Committed(snapshot.repo, commit_range.target)
            standing = config.read(target)
            # Where the base has no bundle, there is nothing to protect and no settings yet.
            if self.work.based or any(map(target.is_folder, {*standing.bundles, *self.proposed.bundles})):
                self.settings = standing

    @property
    def compiles(self) -> bool:
        return self.settings.compiles(on_trunk=self.on_trunk)

    def verdict(self, profile: Profile) -> Verdict:
        paths = self.snapshot.changed_since(self.commit_range.base) if self.commit_range else set()
        if not profile.in_hook:
            self.proposed.checked()
        if self.settings is not self.proposed and not profile.in_hook:
            self.notes += [f"in the base, this was left out: {problem.message}" for problem in self.settings.problems]
        if not self.compiles:
            profile = profile._replace(state=tuple(name for name in profile.state if name != profiles.COMPILED))
        if not profile.in_hook:
            self.snapshot.prepare([*self.settings.bundles, *self.proposed.bundles])
        judged = self._bundles(profile)
        findings = [found for bundle in judged for found in self._judge(bundle, profile, paths)]
        of_work, current = self.work.judge(judged, profile, paths)
        findings += of_work
        softened = (found._replace(lenient=True) if found.code in profile.only_warn else found for found in findings)
        weighed = [kept for found in softened if (kept := apply_severity(found, self.settings, self.proposed))]
        verdict = Verdict.of_findings(weighed, dict.fromkeys([*self.notes, *self.work.notes]))
        return verdict._replace(lane=current.item.branch if current else None)

    def _bundles(self, profile: Profile) -> list[Bundle]:
        """A bundle that the change deletes is judged too. One that it takes off the list still is, until it lands."""
        roots = tuple(dict.fromkeys([*self.settings.bundles, *self.proposed.bundles]))
        base = self.commit_range and self.commit_range.base
        judged = []
        for bundle in discovery.configured(self.snapshot, self.settings._replace(bundles=roots)):
            if bundle.is_abf or (base and bundle.at(base).is_abf and not bundle.exists):
                judged.append(bundle)
            elif (base and bundle.at(base).is_abf) or (not profile.in_hook and self._is_expected(bundle)):
                discovery.require(bundle)
        return judged

    def _is_expected(self, bundle: Bundle) -> bool:
        has_store = bool(self.work.stores or self.work.based)
        return bundle.root in self.proposed.bundles and not discovery.may_lack(bundle, self.proposed, has_store)

    def _judge(self, bundle: Bundle, profile: Profile, paths: set[str]) -> list[Finding]:
        if not self.commit_range:
            return _run(profile.state, BundleView(bundle))
        change = Change(bundle, self.commit_range, self._audited(bundle) if self.commit_range.audit else paths)
        self.changes.append(change)
        view = BundleView(
            bundle,
            change.touched if profile.in_hook else None,
            change.target,
            change.base if profile.in_hook else None,
        )
        found = _run(profile.state if change.touched or not profile.in_hook else (), view)
        if self.commit_range.audit:
            found += _run(profile.change, view, change)
        elif (change.base and change.base.is_abf) or (self.commit_range.target and change.target.is_abf):
            found = _excuse_known(found, change, profile) + _run(profile.change, view, change)
        else:
            self.notes.append(
                f"the base has no {bundle.root}/, so change checks did not run and only conformance blocks"
            )
            found = only_conformance_blocks(found)
        if bundle.repo.shallow and view.lineage.cut_short:
            self.notes.append(
                f"evidence older than this shallow clone was read at its oldest commit; to see it all, {UNSHALLOW}"
            )
        return found

    def _audited(self, bundle: Bundle) -> set[str]:
        first = history.first_commit(bundle.repo, self.snapshot.tips, bundle.root)
        return {*map(bundle.full, bundle.files), *(self.snapshot.changed_since(first) if first else ())}


def _run(names: Sequence[str], *given: BundleView | Change) -> list[Finding]:
    return [finding for name in counted(names, len(names), "check") for finding in profiles.load(name)(*given)]


def _excuse_known(found: list[Finding], change: Change, profile: Profile) -> list[Finding]:
    serious = [each for each in found if each.severity != INFO and each.code != "compiled_stale"]
    if not change.base or not serious:
        return found
    tip = change.tip
    then = {
        path: old.node.path if (node := tip.node(path)) and (old := change.before(node)) else path
        for path in tip.own(each.path for each in serious)
    }
    now = {tip.full(old): tip.full(new) for new, old in then.items()}
    checks = [name for name in profiles.COMMIT.state if name in profile.state]
    known = {
        each._replace(path=now.get(each.path, each.path)).identity
        for each in _run(checks, BundleView(change.base, then.values(), change.target))
    }
    return excused(found, known, profile)
