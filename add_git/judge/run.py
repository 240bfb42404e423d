"""Running the checks of an occasion over the bundles of a snapshot."""

from collections.abc import Sequence

from add_git.checks.active import IDLE, Activity
from add_git.checks.case import Case
from add_git.checks.catalog import INFO
from add_git.checks.finding import Finding
from add_git.git import history
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Committed, Snapshot
from add_git.judge import bundles, config, occasions
from add_git.judge.occasions import Occasion
from add_git.judge.verdict import Verdict
from add_git.judge.weigh import excused, only_conformance_blocks, weigh
from add_git.judge.work import Work
from add_git.load.bundle import Bundle
from add_git.load.change import Change, Range
from add_git.progress import counted


def check(snapshot: Snapshot) -> Verdict:
    """Conformance is the format's contract, so no severity or waiver applies."""
    snapshot.prepare(config.read(snapshot).bundles)
    return Verdict.of_findings(
        found for bundle in bundles.required(snapshot) for found in _run(occasions.CHECK.state, Case(bundle))
    )


class Trial:
    """One snapshot, judged by the settings of the commit that it is meant for."""

    def __init__(
        self, snapshot: Snapshot, span: Range | None, activity: Activity = IDLE, *, on_trunk: bool = False
    ) -> None:
        self.snapshot = snapshot
        self.span = span
        self.on_trunk = on_trunk
        self.proposed = self.settings = config.read(snapshot)
        self.notes: list[str] = []
        self.changes: list[Change] = []
        self.work = Work(snapshot, span, activity)
        if span and span.target:
            target = Committed(snapshot.repo, span.target)
            standing = config.read(target)
            # Where the base has no bundle, there is nothing to protect and no settings yet.
            if self.work.based or any(map(target.is_folder, {*standing.bundles, *self.proposed.bundles})):
                self.settings = standing

    @property
    def compiles(self) -> bool:
        return self.settings.compiles(on_trunk=self.on_trunk)

    def verdict(self, occasion: Occasion) -> Verdict:
        paths = self.snapshot.changed_since(self.span.base) if self.span else set()
        if not occasion.in_hook:
            self.proposed.checked()
        if self.settings is not self.proposed and not occasion.in_hook:
            self.notes += [f"in the base, this was left out: {problem.message}" for problem in self.settings.problems]
        if not self.compiles:
            occasion = occasion._replace(state=tuple(name for name in occasion.state if name != occasions.COMPILED))
        if not occasion.in_hook:
            self.snapshot.prepare([*self.settings.bundles, *self.proposed.bundles])
        judged = self._bundles(occasion)
        findings = [found for bundle in judged for found in self._judge(bundle, occasion, paths)]
        of_work, current = self.work.judge(judged, occasion, paths)
        findings += of_work
        softened = (found._replace(lenient=True) if found.code in occasion.only_warn else found for found in findings)
        weighed = [kept for found in softened if (kept := weigh(found, self.settings, self.proposed))]
        verdict = Verdict.of_findings(weighed, dict.fromkeys([*self.notes, *self.work.notes]))
        return verdict._replace(lane=current.item.branch if current else None)

    def _bundles(self, occasion: Occasion) -> list[Bundle]:
        """A bundle that the change deletes is judged too. One that it takes off the list still is, until it lands."""
        roots = tuple(dict.fromkeys([*self.settings.bundles, *self.proposed.bundles]))
        base = self.span and self.span.base
        judged = []
        for bundle in bundles.configured(self.snapshot, self.settings._replace(bundles=roots)):
            if bundle.is_abf or (base and bundle.at(base).is_abf and not bundle.exists):
                judged.append(bundle)
            elif (base and bundle.at(base).is_abf) or (not occasion.in_hook and self._is_expected(bundle)):
                bundles.require(bundle)
        return judged

    def _is_expected(self, bundle: Bundle) -> bool:
        has_store = bool(self.work.stores or self.work.based)
        return bundle.root in self.proposed.bundles and not bundles.may_lack(bundle, self.proposed, has_store)

    def _judge(self, bundle: Bundle, occasion: Occasion, paths: set[str]) -> list[Finding]:
        if not self.span:
            return _run(occasion.state, Case(bundle))
        change = Change(bundle, self.span, self._audited(bundle) if self.span.audit else paths)
        self.changes.append(change)
        case = Case(
            bundle,
            change.touched if occasion.in_hook else None,
            change.target,
            change.base if occasion.in_hook else None,
        )
        found = _run(occasion.state if change.touched or not occasion.in_hook else (), case)
        if self.span.audit:
            found += _run(occasion.change, case, change)
        elif (change.base and change.base.is_abf) or (self.span.target and change.target.is_abf):
            found = _excuse_known(found, change, occasion) + _run(occasion.change, case, change)
        else:
            self.notes.append(
                f"the base has no {bundle.root}/, so change checks did not run and only conformance blocks"
            )
            found = only_conformance_blocks(found)
        if bundle.repo.shallow and case.lineage.cut_short:
            self.notes.append(
                f"evidence older than this shallow clone was read at its oldest commit; to see it all, {UNSHALLOW}"
            )
        return found

    def _audited(self, bundle: Bundle) -> set[str]:
        first = history.first_commit(bundle.repo, self.snapshot.tips, bundle.root)
        return {*map(bundle.full, bundle.files), *(self.snapshot.changed_since(first) if first else ())}


def _run(names: Sequence[str], *given: Case | Change) -> list[Finding]:
    return [finding for name in counted(names, len(names), "check") for finding in occasions.load(name)(*given)]


def _excuse_known(found: list[Finding], change: Change, occasion: Occasion) -> list[Finding]:
    serious = [each for each in found if each.severity != INFO and each.code != "compiled_stale"]
    if not change.base or not serious:
        return found
    tip = change.tip
    then = {
        path: old.node.path if (node := tip.node(path)) and (old := change.before(node)) else path
        for path in tip.own(each.path for each in serious)
    }
    now = {tip.full(old): tip.full(new) for new, old in then.items()}
    checks = [name for name in occasions.COMMIT.state if name in occasion.state]
    known = {
        each._replace(path=now.get(each.path, each.path)).identity
        for each in _run(checks, Case(change.base, then.values(), change.target))
    }
    return excused(found, known, occasion)
