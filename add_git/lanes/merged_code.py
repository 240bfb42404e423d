"""What `land` reads in the merged tree's source: imports that the merge breaks, and changes that no run has seen."""

from add_git.bundle.named_checks import named_checks
from add_git.code import file_kinds, import_graph
from add_git.code.code_version import CodeVersion
from add_git.code.finder import TestFinder
from add_git.code.selection import Reach
from add_git.git.walked_tree import WalkedTree, differing_paths
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.lanes import lane_imports
from add_git.lanes.branches import Branch
from add_git.lanes.lane_work import LaneWork, with_command
from add_git.lanes.request import Listener, Request, decide, require_ok
from add_git.lanes.scratch import Scratch
from add_git.lanes.side import Side
from add_git.load import config
from add_git.text import count
from add_git.work.freshness import ReceiptState
from add_git.work.shared_files import shared_files

_MAX_NAMED = 20


class MergedCode:
    def __init__(self, scratch: Scratch, lane: Branch, trunk: Branch, merge_base: str) -> None:
        self._scratch = scratch
        self._repo = scratch.repo
        base = CodeVersion(self._repo, merge_base)
        self._lane = Side(lane.name, base, CodeVersion(self._repo, lane.tip))
        self._trunk = Side(trunk.name, base, CodeVersion(self._repo, trunk.tip))
        self._settings = config.read(self._trunk.tip.snapshot)

    def require_imports(self, request: Request, listener: Listener) -> None:
        merged = CodeVersion(self._repo, self._scratch.tip)
        findings = list(lane_imports.with_trunk(self._lane, self._trunk, lambda: merged))
        if not findings:
            return
        verdict = Verdict.of_findings(apply_severities(findings, self._settings, config.read(merged.snapshot)))
        require_ok(verdict, listener, "the merge breaks an import", with_command(request))

    def require_tested(self, work: LaneWork, request: Request, listener: Listener) -> None:
        """For a landing with no command. A receipt speaks only for the scope, and the checks may reach further."""
        trunk = self._trunk.name
        reached = self._reached_changes(work)
        if not reached:
            if self._scratch.tip != self._lane.commit:
                untested = f"no test was run with what {trunk} changed outside its scope"
                listener.stage(f"its receipt still holds; {untested}")
            return
        what = f"since its run {trunk} has changed {count(len(reached), 'file')} that its checks reach"
        named = reached[:_MAX_NAMED]
        if len(reached) > _MAX_NAMED:
            named.append("…")
        if self._settings.is_required:
            raise decide(what, with_command(request), *named)
        listener.stage(f"warning: no test was run, and {what}: {', '.join(named)}")

    def _reached_changes(self, work: LaneWork) -> list[str]:
        state = work.receipt_state
        if state is None:
            return []
        shared = shared_files(state.view)
        changed = differing_paths(self._repo, self._trunk_at_run(state), self._trunk.commit)
        changed = {path for path in changed if not (file_kinds.is_prose(path) or shared.holds(path))}
        changed = {path for path in changed if not work.store.owns(path)}
        if not changed:
            return []
        merged = WalkedTree(self._repo, self._scratch.tip)
        finder = TestFinder(merged)
        tests = {file for check in named_checks(state.task) for name in check.names for file in finder.files(name)}
        if not tests:
            return []
        reach = Reach(import_graph.build(merged).with_deleted(changed))
        return sorted(changed & reach.files_reached_by(tests))

    def _trunk_at_run(self, state: ReceiptState) -> str:
        """The lane may have merged the trunk since its run, and that tested nothing."""
        merge_base = self._trunk.base.snapshot.tree
        if not state.receipt or not state.receipt.base:
            return merge_base
        return self._repo.objects.ref_target(f"{state.receipt.base}^{{commit}}") or merge_base
