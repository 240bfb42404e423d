"""pre-commit and pre-merge-commit."""

import os

from add_git.findings.finding import ERROR
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import Staged, WorkingTree, staged_tree
from add_git.hooks.output import print_findings
from add_git.judge import profiles, ranges, trunk
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.report import terminal
from add_git.work import detect
from add_git.work.active import Activity


class _Commit:
    """The commit that is being made."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.snapshot: Snapshot = Staged(repo)
        if repo.merging and not os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD")):
            from add_git.resolve.fix_up import fix_up_merge

            # An automatic merge is judged as post-merge will leave it.
            self.snapshot = fix_up_merge(staged_tree(repo), self.snapshot.tips)
        self.trunk = trunk.find(repo)
        self.verification = Verification(
            self.snapshot,
            ranges.for_commit(self.snapshot, self.trunk),
            Activity(repo.branch),
            on_trunk=repo.branch == self.trunk.name,
        )
        self.changed = self.snapshot.changed_since(repo.head)

    def introduces(self) -> Verdict:
        """What the range has with this commit and lacked without it."""
        settings = self.verification.settings
        roots = tuple(f"{root}/" for root in (*settings.bundles, *self.verification.proposed.bundles))
        in_full = dict(settings.severity).get("changed_after_gate") == ERROR or bool(self.repo.merging)
        in_full = in_full or any(path.startswith(roots) or path == config.FILE for path in self.changed)
        in_full = in_full or any(
            store.bears_on(path) for store in self.verification.work.stores for path in self.changed
        )
        profile = profiles.COMMIT if in_full else profiles.SOURCE_COMMIT
        if config.FILE in self.changed:
            self.verification.proposed.checked()
        verdict = self.verification.verdict(profile)
        if not self.repo.head or not verdict.shown():
            return verdict
        head = Committed(self.repo, self.repo.head)
        return verdict.without(
            Verification(head, ranges.for_commit(head, self.trunk), Activity(verdict.lane, here=False)).verdict(profile)
        )

    def to_recompile(self) -> list[Bundle]:
        touched = [
            bundle
            for bundle in discovery.configured(self.snapshot, self.verification.proposed)
            if bundle.own(self.changed)
        ]
        return [bundle for bundle in touched if bundle.is_abf and self.verification.compiles]


def pre_merge_commit(repo: Repository, args: list[str]) -> int:
    return print_findings(_Commit(repo).introduces())


def pre_commit(repo: Repository, args: list[str]) -> int:
    commit = _Commit(repo)
    if stopped := print_findings(commit.introduces()):
        return stopped
    for bundle in commit.to_recompile():
        from add_git.resolve import stage_compiled

        if synced := stage_compiled.behind(bundle):
            stage_compiled.stage(synced)
    return 0


def _committing() -> bool:
    """Git names the index to its commit hooks; `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def framework_verify(repo: Repository, args: list[str]) -> int:
    if _committing():
        return pre_merge_commit(repo, args)
    from add_git.commands.verify import verify

    snapshot = WorkingTree(repo)
    if not discovery.present(snapshot) and not detect.stores(snapshot):
        return 0
    # `pre-commit run --all-files` asks about the files, and CI runs it in shallow clones.
    verdict = Verification(snapshot, None).verdict(profiles.VERIFY) if repo.shallow else verify(snapshot)[0]
    if repo.shallow:
        terminal.warn("add-git: change checks did not run, since this clone is shallow")
    return print_findings(verdict)


def framework_sync(repo: Repository, args: list[str]) -> int:
    """Never stages: the framework has stashed the unstaged edits, and could not put them back."""
    from add_git.resolve import stage_compiled

    rewritten: list[str] = []
    for bundle in _Commit(repo).to_recompile() if _committing() else stage_compiled.due(WorkingTree(repo)):
        if synced := stage_compiled.behind(bundle):
            stage_compiled.write_unedited(synced)
            rewritten += map(bundle.full, synced.compiled.behind)
    if rewritten:
        terminal.warn(
            f"recompiled {', '.join(rewritten)}",
            f"  fix: {terminal.command('git', 'add', *rewritten)}, then commit again",
        )
    return 1 if rewritten else 0
