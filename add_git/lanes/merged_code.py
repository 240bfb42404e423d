"""What `land` reads in a merged tree's source: conflict markers, broken imports, and changes that no run has seen."""

from add_git.bundle.named_checks import named_checks
from add_git.code import file_kinds, import_graph, languages
from add_git.code.code_version import CodeVersion
from add_git.code.file_kinds import is_source_file
from add_git.code.finder import TestFinder
from add_git.code.selection import Reach
from add_git.findings.finding import Finding
from add_git.frontmatter.markers import first_conflict
from add_git.git import landing
from add_git.git.snapshot import Snapshot, Tree
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.lanes import lane_imports
from add_git.lanes.branches import Branch
from add_git.lanes.request import Request, decide, require_ok
from add_git.lanes.side import Side
from add_git.lanes.trunk_move import TrunkMove
from add_git.load import config
from add_git.text import capped, count, decode, plain
from add_git.work.freshness import ReceiptState


class MergedCode:
    def __init__(self, move: TrunkMove, lane: Branch, onto: str, commit: str) -> None:
        """`commit` merges the lane into the commit `onto`."""
        repo = move.repo
        self._move = move
        self._repo = repo
        self._commit = commit
        self._merged = CodeVersion(repo, commit)
        base = CodeVersion(repo, repo.merge_base(onto, lane.tip) or "")
        self._lane = Side(lane.name, base, CodeVersion(repo, lane.tip))
        self._trunk = Side(move.trunk.name, base, CodeVersion(repo, onto))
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
        findings = list(lane_imports.with_trunk(self._lane, self._trunk, lambda: self._merged))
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
    return is_source_file(path) and not languages.language_of(path)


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
