"""What the hooks judge: the next edit, commit and push, and what a merge has made stale."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from add_git.base.finding import ERROR, WARN, Finding
from add_git.bundle.refs import citations
from add_git.git import uncommitted
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import Staged, WorkingTree
from add_git.stores.project import Project
from add_git.verify import check_format, check_freshness, check_gates, check_record, profiles, ranges
from add_git.verify.profiles import Profile
from add_git.verify.severity import Verdict, apply_severities
from add_git.verify.verification import Earlier, Verification, without_earlier
from add_git.work import config, discovery, needs
from add_git.work.active import Activity
from add_git.work.bundle import Bundle
from add_git.work.change import Version
from add_git.work.needs import StaleNeed, as_seen, needs_of
from add_git.work.trunk import Trunk
from add_git.work.view import BundleView

_OF_A_PATH_ALONE = ("out_of_scope", "rail_touched", "undeclared_sensitive")


class RefUpdate(NamedTuple):
    ref: str
    old: str
    """All zeros, or empty, if the ref is new."""
    new: str
    """All zeros if the ref is deleted."""

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")


# The next commit


class NextCommit:
    """Judges the commit that is being made: what the range has with it, and lacked without it."""

    def __init__(self, snapshot: Snapshot) -> None:
        repo = snapshot.repo
        self._snapshot = snapshot
        self._project = Project.of(snapshot)
        self._trunk = self._project.trunk
        self._changed = snapshot.changed_since(repo.head)
        commit_range = ranges.for_commit(snapshot, self._trunk)
        on_trunk = repo.branch == self._trunk.name
        self._verification = Verification(self._project, commit_range, Activity(repo.branch), on_trunk=on_trunk)

    def verdict(self) -> Verdict:
        if config.FILE in self._changed:
            self._verification.proposed.checked()
        if self._needs_every_check():
            return self._new_findings(profiles.COMMIT)
        return self.verdict_of_source()

    def verdict_of_source(self) -> Verdict:
        """With only the checks that a change outside the bundle can fail."""
        return self._new_findings(profiles.SOURCE_COMMIT)

    def _new_findings(self, profile: Profile) -> Verdict:
        verdict = self._verification.verdict(profile)
        head = self._snapshot.repo.head
        if not head:
            return verdict
        return without_earlier(verdict, lambda: self._verdict_of(head, verdict.lane, profile))

    def _needs_every_check(self) -> bool:
        verification = self._verification
        if self._snapshot.repo.merging or config.FILE in self._changed:
            return True
        # Where this finding blocks, a change to the source alone can bring it.
        if dict(verification.settings.severity).get("changed_after_gate") == ERROR:
            return True
        bundle_folders = tuple(f"{root}/" for root in verification.bundle_roots)
        if any(path.startswith(bundle_folders) for path in self._changed):
            return True
        return any(store.bears_on(path) for store in verification.ticket_stores for path in self._changed)

    def _verdict_of(self, commit: str, lane: str | None, profile: Profile) -> Verdict:
        snapshot = Committed(self._snapshot.repo, commit)
        commit_range = ranges.for_commit(snapshot, self._trunk)
        return Verification(self._project.at(snapshot), commit_range, Activity(lane, here=False)).verdict(profile)

    def bundles_to_recompile(self) -> list[Bundle]:
        if not self._verification.compiles:
            return []
        bundles = discovery.configured(self._snapshot, self._verification.proposed)
        return [bundle for bundle in bundles if bundle.own(self._changed) and bundle.is_abf]


# The next edit


def refusals(repo: Repository, paths: Collection[str]) -> list[Finding]:
    """What the commit hook would say of an edit to these paths, whatever is written there."""
    # An edit that settles a conflict may leave the file as the trunk has it.
    if repo.merging or repo.copying:
        return []
    staged = _StagedWithEdit(repo)
    refused = _refused_in(staged, paths)
    # The commit hook reads the index. Yet a cure, such as a new freeze, must count before it is staged.
    if refused and _may_be_cured_on_disk(staged, refused):
        return _refused_in(_WorkingTreeWithEdit(repo), paths)
    return refused


class _StagedWithEdit(Staged):
    def changed_since(self, commit: str | None) -> set[str]:
        return super().changed_since(commit).union(self.unwritten)


def _refused_in(snapshot: Snapshot, paths: Collection[str]) -> list[Finding]:
    snapshot.unwritten = paths
    errors = NextCommit(snapshot).verdict_of_source().of(ERROR)
    errors = [error for error in errors if error.code in _OF_A_PATH_ALONE and error.path in paths]
    repo = snapshot.repo
    return [error for error in errors if snapshot.entry(error.path) or not uncommitted.is_ignored(repo, error.path)]


def _may_be_cured_on_disk(staged: Snapshot, refused: list[Finding]) -> bool:
    repo = staged.repo
    paths = [config.FILE, *config.read(staged).record_paths]
    # Looking for new files is slow. Only new settings, or a new task that declares a sensitive path, can be a cure.
    has_new_settings = not staged.entry(config.FILE) and os.path.exists(repo.path(config.FILE))
    if has_new_settings or any(finding.code == "undeclared_sensitive" for finding in refused):
        return uncommitted.has_uncommitted_changes(repo, *paths)
    return uncommitted.has_changed_tracked_files(repo, *paths)


class _WorkingTreeWithEdit(WorkingTree):
    def changed_since(self, commit: str | None) -> set[str]:
        return super().changed_since(commit).union(self.unwritten)


# One ref of a push


def judge_update(repo: Repository, main: Trunk, update: RefUpdate) -> Verdict:
    # A deletion, and a tag of something that is no commit, bring no bundle.
    commit = update.new.strip("0") and repo.commit(update.new)
    if not commit:
        return Verdict([])
    old = ""
    if update.old.strip("0"):
        old = update.old
    if not any(_has_work_items(repo, revision) for revision in (commit, old, main.tip)):
        return Verdict([])
    return _judge(Committed(repo, commit), main, update.branch, old)


def _has_work_items(repo: Repository, revision: str | None) -> bool:
    commit = revision and repo.commit(revision)
    if not commit:
        return False
    project = Project(repo).at_commit(commit)
    has_bundle = any(project.snapshot.is_folder(root) for root in project.settings.bundles)
    return has_bundle or bool(project.ticket_stores)


def _judge(pushed: Committed, main: Trunk, branch: str, old: str) -> Verdict:
    repo = pushed.repo
    on_trunk = branch == main.name
    # The environment speaks of this worktree's work, and the trunk holds everyone's.
    is_this_worktrees = not repo.is_bare and pushed.commit == repo.head and not on_trunk
    commit_range = ranges.for_push(pushed, main, branch, old)
    activity = Activity(branch, here=is_this_worktrees)
    verification = Verification(Project.of(pushed), commit_range, activity, on_trunk=on_trunk)
    if config.FILE in pushed.changed_since(commit_range.base):
        verification.proposed.checked()
    if verification.settings.is_draft(branch) and not on_trunk:
        return verification.verdict(profiles.DRAFT_PUSH)
    return verification.verdict(profiles.PUSH)


# What a merge or a rebase has just made stale


def by_merge(bundle: Bundle, before: str, changed: set[str]) -> Verdict:
    focus = bundle.own(changed)
    findings = list(check_freshness.stale_needs(BundleView(bundle, focus=focus)))
    if findings:
        earlier = Earlier(check_freshness.stale_needs(BundleView(bundle.at(before), focus=focus)))
        findings = earlier.only_new(findings)
    return Verdict.of_findings(apply_severities(findings, config.read(bundle.snapshot)))


def by_rebase(rebased: Committed, old_tip: str, compiled_here: Sequence[Bundle]) -> Verdict:
    """It looks only at what the branch itself worked on. The trunk's tasks are not its doing."""
    repo = rebased.repo
    own_paths = Committed(repo, old_tip).changed_since(repo.merge_base(rebased.tree, old_tip))
    findings: list[Finding] = []
    for bundle in discovery.present(rebased):
        focus = bundle.own(own_paths)
        now = BundleView(bundle, focus=focus)
        then = BundleView(bundle.at(old_tip), focus=focus)
        findings += Earlier(check_gates.stale_receipts(then)).only_new(check_gates.stale_receipts(now))
        findings += _receipts_left_behind(then, bundle)
        findings += _moved_citations(then, now)
        findings += _changed_needs(then, now)
    for bundle in compiled_here:
        if bundle.own(own_paths):
            findings += check_format.stale_compiled_files(BundleView(bundle))
    return Verdict.of_findings(apply_severities(findings, config.read(rebased), default=WARN))


def _receipts_left_behind(then: BundleView, rebased: Bundle) -> list[Finding]:
    """A stamp that went into a renamed task still cites its receipt under the old name."""
    if all(rebased.has(task.path) for task in then.tasks):
        return []
    new_tasks = [task.path for task in rebased.tasks if not then.bundle.has(task.path)]
    return list(check_gates.missing_or_mismatched_receipts(BundleView(rebased, focus=new_tasks)))


def _moved_citations(then: BundleView, now: BundleView) -> Iterator[Finding]:
    for node in now.nodes:
        old = then.bundle.node(node.path)
        if old is None:
            continue
        for citation in citations(node):
            if node.lines[citation.line - 1] in old.lines:
                yield from check_record.citation_moved_since(now, then.bundle, node, citation)


def _changed_needs(then: BundleView, now: BundleView) -> Iterator[Finding]:
    """Only the old commits still show what the evidence saw."""
    for old in then.tasks:
        task = now.bundle.node(old.path)
        evidence = needs.latest_evidence(old)
        if not task or not evidence or task.status == "dropped":
            continue
        version = Version(now.bundle, task)
        for need in needs_of(version):
            seen = as_seen(then.lineage.origin(old, evidence), version, need)
            before_rebase = as_seen(Version(then.bundle, old), version, need)
            if need.differs_from(seen) and need.differs_from(before_rebase):
                yield needs.stale_finding(now, StaleNeed(task, need, seen))
