"""`preflight`: what could collide, what would conflict, and what is ready."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations, zip_longest
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.base.text import decode
from add_git.base.threeway import Sides
from add_git.bundle import layout
from add_git.bundle.scope import holds
from add_git.git import operation
from add_git.git.operation import Joined, Stages
from add_git.git.snapshot import Committed
from add_git.lanes.branches import lanes
from add_git.lanes.landed import Landings
from add_git.lanes.merged_code import Side, imports_broken_between, imports_broken_with_trunk
from add_git.lanes.overlap import overlaps
from add_git.merge.driver import merge_file
from add_git.merge.resolve import merge_in_store
from add_git.merge.shared_prose import SharedProse
from add_git.source.broken_imports import CodeVersion
from add_git.stores.project import Project
from add_git.verify.severity import Verdict, apply_severities
from add_git.verify.verification import faults_of_store
from add_git.work import resolver
from add_git.work.config import Config
from add_git.work.store import OPEN, Ancestry, Item, Store, require_readable, shared_among, waves

_MERGED_BY_MEANING = (".md", ".json", ".jsonl")


class Preflight(NamedTuple):
    verdict: Verdict
    order: list[list[str]]
    """The open items, in groups that can be worked on side by side."""

    @property
    def ready(self) -> list[str]:
        if not self.order:
            return []
        return self.order[0]


def preflight(project: Project) -> Preflight:
    """A plan that is named is looked at alone."""
    if project.plan:
        stores = project.ticket_stores[-1:]
    else:
        stores = project.stores
    # A ticket store reports what it cannot read among its own faults.
    require_readable(store for store in stores if store.has_receipts)

    findings = []
    for store in stores:
        findings += [*faults_of_store(store), *store.source_problems()]
    settings = project.settings.checked()
    pairs = _LanePairs(project, stores)
    built = {lane.name for lane in pairs.lanes if _is_built(lane, stores)}
    findings += overlaps(stores, project.snapshot, settings, built)
    findings += _lane_conflicts(pairs, stores)
    findings += _broken_imports(pairs)
    findings += _undeclared_needs(pairs.lanes, stores, settings)
    notes = [note for store in stores for note in store.notes]

    verdict = Verdict.of_findings(apply_severities(findings, settings), notes)
    return Preflight(verdict, _order_of_work(stores))


class _LanePairs:
    """The lanes that have yet to land, and the pairs of them to compare."""

    def __init__(self, project: Project, stores: Sequence[Store]) -> None:
        repo = project.repo
        main = project.trunk
        self.repo = repo
        self.trunk_name = main.name
        self._version = cache(partial(CodeVersion, repo))
        self._merge_base = cache(repo.merge_base)
        self._trunk_since = cache(self._side_of_trunk)
        self._trunk_tip = main.local or main.remote or ""
        self._commits: dict[Side, set[str]] = {}
        self.lanes: list[Side] = []
        """Each with what it has changed since it parted from the trunk."""
        if self._trunk_tip:
            self._add_lanes(project, stores)

    def _add_lanes(self, project: Project, stores: Sequence[Store]) -> None:
        found = lanes(self.repo, stores, ()).values()
        landings = Landings(project, {lane.tip for lane in found})
        for lane in found:
            work = landings.work(lane.tip)
            if work.base and landings.own_commits(lane.tip) and not landings.landed_on(lane.name, lane.tip):
                side = Side(lane.name, self._version(work.base), self._version(lane.tip))
                side.paths = work.paths
                self.lanes.append(side)
                self._commits[side] = set(work.commits)

    def of_lanes(self) -> Iterator[tuple[Side, Side]]:
        return combinations(self.lanes, 2)

    def trunk_beside(self, lane: Side) -> Side:
        """The trunk, with what it has changed since this lane parted from it."""
        return self._trunk_since(lane.base)

    def _side_of_trunk(self, base: CodeVersion) -> Side:
        return Side(self.trunk_name, base, self._version(self._trunk_tip))

    def share_commits(self, one: Side, other: Side) -> bool:
        """As when one lane is stacked on the other."""
        return not self._commits.get(one, set()).isdisjoint(self._commits.get(other, ()))

    def merge_base(self, one: Side, other: Side) -> str | None:
        if self.share_commits(one, other):
            return self.repo.merge_base(one.commit, other.commit)
        if one.base is other.base:
            return one.base.snapshot.tree
        return self._merge_base(one.base.snapshot.tree, other.base.snapshot.tree)

    def merged(self, one: Side, other: Side) -> CodeVersion:
        """Git's merge, in memory. A file that conflicts has markers, and so does not parse."""
        return CodeVersion(self.repo, operation.merged_tree(self.repo, one.commit, other.commit).tree)


def _is_built(lane: Side, stores: Sequence[Store]) -> bool:
    """A lane that has committed only its plan shows nothing yet of how it will merge."""
    return any(not any(store.owns(path) for store in stores) for path in lane.paths)


def _lane_conflicts(pairs: _LanePairs, stores: Sequence[Store]) -> Iterator[Finding]:
    """What would need a person when two lanes, or a lane and the trunk, are merged."""
    fix = f"land one first, then merge {pairs.trunk_name} into the other"
    for one, other, may_have_moved in _pairs_that_meet(pairs):
        for path, reason in _conflicts(pairs, stores, one, other, may_have_moved):
            message = f"{one.name} and {other.name} would conflict here: {reason}"
            yield Finding("lane_conflict", path, 1, message, fix, subject=message)


def _pairs_that_meet(pairs: _LanePairs) -> Iterator[tuple[Side, Side, bool]]:
    """Each says whether the two may meet in a file that they have under different paths."""
    # Git follows a file that the trunk has renamed, and a newer lane has it under the new name.
    outdated = {lane for lane in pairs.lanes if _changes_what_is_gone(lane, pairs.trunk_beside(lane))}
    for one, other in [*pairs.of_lanes(), *((lane, pairs.trunk_beside(lane)) for lane in pairs.lanes)]:
        follows_rename = one.base is not other.base and (one in outdated or other in outdated)
        may_have_moved = follows_rename or _displaces(one, other) or _displaces(other, one)
        may_have_moved = may_have_moved or pairs.share_commits(one, other)
        if may_have_moved or not one.paths.isdisjoint(other.paths):
            yield one, other, may_have_moved


def _changes_what_is_gone(lane: Side, trunk: Side) -> bool:
    has_deleted_file = any(trunk.tip.snapshot.entry(path) is None for path in lane.paths & trunk.paths)
    return has_deleted_file or _displaces(trunk, lane)


def _displaces(one: Side, other: Side) -> bool:
    """Whether one side removes a folder that the other works in, or has a file in its place."""
    return not other.folders.isdisjoint(one.removed_folders) or not other.folders.isdisjoint(one.paths)


def _conflicts(
    pairs: _LanePairs, stores: Sequence[Store], one: Side, other: Side, may_have_moved: bool
) -> Iterator[tuple[str, str]]:
    """Each path and its reason. add-git's rules decide for the stores' files, and git's for the rest."""
    repo = pairs.repo
    base = pairs.merge_base(one, other)
    if not base:
        return
    sides = Sides(base, one.commit, other.commit).map(lambda commit: Committed(repo, commit))
    changed_by_both = one.paths & other.paths
    if may_have_moved:
        changed_by_both = sides.ours.changed_since(base) & sides.theirs.changed_since(base)
    for_git: set[str] = set()
    if may_have_moved or not all(_store_that_merges(stores, sides, path) for path in changed_by_both):
        for_git = operation.would_conflict(repo, one.commit, other.commit)
    prose = SharedProse([sides.ours, sides.theirs])
    for path in sorted(for_git | changed_by_both):
        store = _store_that_merges(stores, sides, path)
        if store:
            for reason in _reasons_of_store(store, sides, path)[:1]:
                yield path, reason
        elif path in for_git and prose.merged(path, _stages(sides, path)) is None:
            yield path, "both change it"


def _store_that_merges(stores: Sequence[Store], sides: Sides[Committed], path: str) -> Store | None:
    is_on_both_sides = sides.ours.exists(path) and sides.theirs.exists(path)
    if not is_on_both_sides or not path.endswith(_MERGED_BY_MEANING):
        return None
    for store in stores:
        if store.owns(path):
            return store
    return None


def _reasons_of_store(store: Store, sides: Sides[Committed], path: str) -> list[str]:
    # When both sides add a receipt under one number, one of them is renumbered.
    if layout.record_owner(path) and not sides.base.exists(path):
        return []
    texts = sides.map(lambda side: decode(side.read(path) or b""))
    # A bundle merges alike whichever side is upstream, and to ask git that would cost processes for each pair.
    if store.has_receipts:
        return merge_file(path, texts).reasons
    commits = Joined(sides.base.tree, sides.ours.tree, sides.theirs.tree)
    return merge_in_store(store, path, texts, commits).reasons


def _stages(sides: Sides[Committed], path: str) -> Stages:
    return sides.map(lambda side: side.entry(path))


def _broken_imports(pairs: _LanePairs) -> Iterator[Finding]:
    for one, other in pairs.of_lanes():
        yield from imports_broken_between(one, other, pairs.trunk_name, partial(pairs.merged, one, other))
    for lane in pairs.lanes:
        main = pairs.trunk_beside(lane)
        yield from imports_broken_with_trunk(lane, main, partial(pairs.merged, lane, main))


def _undeclared_needs(lanes: Sequence[Side], stores: Sequence[Store], settings: Config) -> Iterator[Finding]:
    """A lane imports a file of another open task, and neither waits for the other.

    There is one finding for each lane and each task that it needs. Only the files that a lane has changed are read.
    """
    shared = shared_among(stores, settings)
    ancestry_of = cache(lambda store: Ancestry(store.items))
    owners_of = cache(_open_owners)
    for lane in lanes:
        for store, item in resolver.items_of_branch(stores, lane.name)[:1]:
            found: dict[str, Finding] = {}
            for importer, line, file in _imported_files(lane):
                if shared.holds(file) or holds(item.scope, file):
                    continue
                for owner in owners_of(store, file):
                    if not _are_in_order(ancestry_of(store), item, owner):
                        found.setdefault(owner.id, _undeclared_need(item, owner, importer, line, file))
            yield from found.values()


def _open_owners(store: Store, file: str) -> list[Item]:
    return [item for item in store.items if item.state == OPEN and holds(item.scope, file)]


def _imported_files(lane: Side) -> Iterator[tuple[str, int, str]]:
    for importer in lane.sources:
        for found in lane.tip.imports(importer):
            for file in lane.tip.resolver.imported(importer, found):
                yield importer, found.line, file


def _are_in_order(ancestry: Ancestry, one: Item, other: Item) -> bool:
    return ancestry.precedes(one.id, other.id) or ancestry.precedes(other.id, one.id)


def _undeclared_need(item: Item, owner: Item, importer: str, line: int, file: str) -> Finding:
    message = f"{item.id} imports {file}, which is in the scope of {owner.id}, and neither waits for the other"
    fix = f"if it needs that work, make {item.id} depend on {owner.id} in {item.path}"
    return Finding("undeclared_need", importer, line, message, fix, subject=f"{item.id} {owner.id}")


def _order_of_work(stores: Sequence[Store]) -> list[list[str]]:
    order = []
    for side_by_side in zip_longest(*(waves(store.items) for store in stores), fillvalue=[]):
        order.append([name for wave in side_by_side for name in wave])
    return order
