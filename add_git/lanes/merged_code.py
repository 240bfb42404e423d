"""What a merged tree's source shows: conflict markers, broken imports, and changes that no run has seen."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from add_git.base import shell
from add_git.base.finding import Finding
from add_git.base.text import capped, count, decode, plain
from add_git.bundle.commit_sealed import named_checks
from add_git.bundle.markers import first_conflict
from add_git.git import landing
from add_git.git.snapshot import Snapshot, Tree
from add_git.lanes.branches import Branch
from add_git.lanes.request import Request, decide, require_ok
from add_git.lanes.trunk_move import TrunkMove
from add_git.source import file_kinds, import_graph, languages
from add_git.source.broken_imports import BrokenImport, CodeVersion, Need, broken_imports
from add_git.source.file_kinds import is_source_file
from add_git.source.finder import TestFinder
from add_git.source.modules import folders_above
from add_git.source.reach import Reach
from add_git.verify.severity import Verdict, apply_severities
from add_git.work import config
from add_git.work.freshness import ReceiptState

Merge = Callable[[], CodeVersion]
"""It is called only if an import is at risk."""


class Side:
    """One side of a merge: what a lane or the trunk has changed since the two parted."""

    def __init__(self, name: str, base: CodeVersion, tip: CodeVersion) -> None:
        self.name = name
        self.base = base
        self.tip = tip
        self.takes_from = cache(self._takes_from)

    @property
    def commit(self) -> str:
        return self.tip.snapshot.tree

    @cached_property
    def paths(self) -> set[str]:
        return self.tip.snapshot.changed_since(self.base.snapshot.tree)

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold a changed path, apart from the root."""
        return {folder for path in self.paths for folder in folders_above(path) if folder}

    @cached_property
    def removed_folders(self) -> set[str]:
        return {folder for folder in self.folders if not self.tip.snapshot.is_folder(folder)}

    @cached_property
    def sources(self) -> list[str]:
        """The changed files that have a reader."""
        return sorted(filter(languages.is_in_graph, self.paths))

    @cached_property
    def new_needs(self) -> dict[str, list[Need]]:
        """What the side starts to import, by the file that it comes from."""
        by_file: dict[str, list[Need]] = {}
        for path in self.sources:
            for need in sorted(self.tip.needs(path).keys() - self.base.needs(path).keys()):
                for file in self.tip.files_for(need):
                    by_file.setdefault(file, []).append(need)
        return by_file

    def _takes_from(self, path: str) -> bool:
        """Whether the side deletes the file, or may take a name from it."""
        before = self.base.snapshot.entry(path)
        after = self.tip.snapshot.entry(path)
        if before is None or before == after:
            return False
        if after is None:
            return True
        old = self.base.names(path)
        new = self.tip.names(path)
        if old.may_have_more:
            return not new.may_have_more
        return any(map(new.lacks, old.defined | old.conditional))


class MergedCode:
    """What `land` requires of the source, once a lane is merged."""

    def __init__(self, move: TrunkMove, lane: Branch, onto: str, commit: str) -> None:
        """`commit` merges the lane into the commit `onto`."""
        repo = move.repo
        self._move = move
        self._repo = repo
        self._commit = commit
        self._merged = CodeVersion(repo, commit)
        base = CodeVersion(repo, repo.merge_base(onto, lane.tip) or "")
        self._lane = Side(lane.name, base, CodeVersion(repo, lane.tip))
        self._trunk = Side(move.tip_name, base, CodeVersion(repo, onto))
        self._settings = config.read(self._trunk.tip.snapshot)

    def require_no_markers(self) -> None:
        """`verify` looks for them only in the bundle, and no test may read the file."""
        findings = []
        for path in landing.paths_with_changed_markers(self._repo, self._trunk.commit, self._commit):
            line = _first_conflict(self._merged.snapshot, path)
            if line and not _first_conflict(self._trunk.tip.snapshot, path):
                fix = f"keep what is right of each side, and remove the markers; or waive this in {config.FILE}"
                findings.append(Finding("conflict_markers", path, line, "a merge was left unresolved", fix))
        self._require_no_error(findings, "it brings conflict markers", self._move.request.again)

    def require_imports(self, request: Request) -> None:
        findings = list(imports_broken_with_trunk(self._lane, self._trunk, lambda: self._merged))
        self._require_no_error(findings, "the merge breaks an import", request.with_command)

    def _require_no_error(self, findings: list[Finding], why: str, again: str) -> None:
        if findings:
            findings = apply_severities(findings, self._settings, config.read(self._merged.snapshot))
            require_ok(Verdict.of_findings(findings), self._move.listener, why, again)

    def require_no_need_to_test(self, state: ReceiptState, request: Request) -> None:
        """For a landing with no command: neither side may have changed what the other's tests reach."""
        trunk = self._trunk.name
        by_trunk = self._changes(self._trunk_at_run(state), self._trunk.commit)
        if not by_trunk:
            return
        by_lane = self._changes(self._trunk.commit, self._commit)
        trunk_code = {path for path in by_trunk if not file_kinds.is_prose(path)}
        merged = Tree(self._repo, self._commit)
        finder = TestFinder(merged)
        names = [name for check in named_checks(state.task) for name in check.names]

        tests = filter(file_kinds.is_named_as_any_test, merged.files(""))
        lacks_reader = any(map(_has_no_reader, [*by_trunk, *by_lane, *tests]))
        if trunk_code and (lacks_reader or not all(map(finder.files, names))):
            why = f"since its run {trunk} has changed code, and add-git cannot tell what the tests reach"
            raise decide(why, request.with_command, *capped(sorted(trunk_code)))

        graph = import_graph.build(merged)
        reach = Reach(graph.with_deleted(by_trunk | by_lane))
        lane_tests = {file for name in names for file in finder.files(name)}
        lane_tests.update(reach.tests_reaching(by_lane))
        reached = _reached(reach, by_trunk, lane_tests)
        if reached:
            why = f"since its run {trunk} has changed {count(len(reached), 'file')} that its tests reach"
            raise decide(why, request.with_command, *capped(reached))

        trunk_tests = set(filter(self._trunk.tip.snapshot.entry, graph.test_files))
        reached = _reached(reach, by_lane, trunk_tests)
        if trunk_code and reached:
            why = f"{trunk} has moved since its run, and has tests that reach {count(len(reached), 'file')} of the lane"
            raise decide(why, request.with_command, *capped(reached))
        self._move.listener.stage(f"no test was run: neither it nor {trunk} has changed what the other's tests reach")

    def _changes(self, before: str, after: str) -> set[str]:
        return {path for path in Tree(self._repo, after).changed_since(before) if not self._settings.is_record(path)}

    def _trunk_at_run(self, state: ReceiptState) -> str:
        """The lane may have merged the trunk since its run, and that tested nothing."""
        merge_base = self._trunk.base.snapshot.tree
        if not state.receipt or not state.receipt.base:
            return merge_base
        return self._repo.objects.ref_target(f"{state.receipt.base}^{{commit}}") or merge_base


def _first_conflict(snapshot: Snapshot, path: str) -> int | None:
    return first_conflict(plain(decode(snapshot.read(path) or b"")).split("\n"))


def _has_no_reader(path: str) -> bool:
    return is_source_file(path) and not languages.is_in_graph(path)


def _reached(reach: Reach, paths: set[str], tests: set[str]) -> list[str]:
    """Settings bear on every test, and a file that cannot be read may import anything."""
    if not tests:
        return []
    reaches_unreadable = not tests.isdisjoint(reach.tests_reaching(reach.select(paths).unreadable))
    reached = []
    for path in sorted(paths):
        may_reach = file_kinds.is_settings(path) or (reaches_unreadable and not file_kinds.is_prose(path))
        if may_reach or not tests.isdisjoint(reach.tests_reaching([path])):
            reached.append(path)
    return reached


# `import_broken`: an import that resolves on its own side, and not once two sides are merged.


def imports_broken_between(one: Side, other: Side, trunk_name: str, merge: Merge) -> Iterator[Finding]:
    for own, taker in ((one, other), (other, one)):
        first_steps = f"land one first, then merge {trunk_name} into the other"
        yield from _import_findings(own, taker, _new_needs_at_risk(own, taker), merge, first_steps)


def imports_broken_with_trunk(lane: Side, trunk: Side, merge: Merge) -> Iterator[Finding]:
    """Every import of the trunk counts, so merging the trunk into the lane hides nothing."""
    merge = cache(merge)
    first_steps = f"in {lane.name}"
    if trunk.base.snapshot.tree != trunk.commit:
        first_steps += f", {shell.join(['git', 'merge', trunk.name])}"
    yield from _import_findings(lane, trunk, _new_needs_at_risk(lane, trunk), merge, first_steps)
    yield from _import_findings(trunk, lane, _all_needs_at_risk(trunk, lane), merge, first_steps)


def _import_findings(own: Side, taker: Side, needs: set[Need], merge: Merge, first_steps: str) -> Iterator[Finding]:
    if not needs:
        return
    found = {}
    for broken in broken_imports(own.tip, merge(), sorted(needs)):
        finding = _import_finding(broken, own.name, taker.name, first_steps)
        found[finding.identity] = finding
    yield from found.values()


def _import_finding(broken: BrokenImport, own: str, taker: str, first_steps: str) -> Finding:
    need = broken.need
    if broken.is_file_gone:
        message = f"{own} imports {broken.provider}, which {taker} moves or deletes"
        keep = f"keep {broken.provider}"
    else:
        message = f"{own} imports `{need.name}`, which {taker} takes out of {broken.provider}"
        keep = f"keep `{need.name}` in {broken.provider}"
    fix = f"{first_steps}, then change this import or {keep}, then commit"
    return Finding("import_broken", need.importer, broken.line, message, fix, subject=message)


def _new_needs_at_risk(own: Side, taker: Side) -> set[Need]:
    return {need for file, needs in own.new_needs.items() if taker.takes_from(file) for need in needs}


def _all_needs_at_risk(own: Side, taker: Side) -> set[Need]:
    reduced = set(filter(taker.takes_from, taker.paths))
    # A deleted receipt or page is no reason to read all the source.
    if all(map(file_kinds.is_prose, reduced)):
        return set()
    importers = {importer for file in reduced for importer in own.tip.importers.get(file, [])}
    needs = (need for importer in importers for need in own.tip.needs(importer))
    return {need for need in needs if not reduced.isdisjoint(own.tip.files_for(need))}
