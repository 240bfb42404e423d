"""Judging the commit that is being made: what the range has with it, and lacked without it."""

from add_git.findings.finding import ERROR
from add_git.git.snapshot import Committed, Snapshot
from add_git.judge import profiles, ranges
from add_git.judge.profiles import Profile
from add_git.judge.project import Project
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification, without_earlier
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.work.active import Activity


class NextCommit:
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
