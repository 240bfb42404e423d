"""pre-commit and pre-merge-commit."""

import os

from add_git.checks.active import Activity
from add_git.checks.catalog import ERROR
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import Staged, WorkingTree, staged_tree
from add_git.hooks.speak import speak
from add_git.judge import bundles, config, occasions, ranges, trunk
from add_git.judge.run import Trial
from add_git.judge.verdict import Verdict
from add_git.load.bundle import Bundle
from add_git.report import terminal
from add_git.stores import detect


class _Commit:
    """The commit that is being made."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.snapshot: Snapshot = Staged(repo)
        if repo.merging and not os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD")):
            from add_git.notary.mending import mended

            # An automatic merge is judged as post-merge will leave it.
            self.snapshot = mended(staged_tree(repo), self.snapshot.tips)
        self.trunk = trunk.find(repo)
        self.trial = Trial(
            self.snapshot,
            ranges.for_commit(self.snapshot, self.trunk),
            Activity(repo.branch),
            on_trunk=repo.branch == self.trunk.name,
        )
        self.changed = self.snapshot.changed_since(repo.head)

    def introduces(self) -> Verdict:
        """What the range has with this commit and lacked without it."""
        settings = self.trial.settings
        roots = tuple(f"{root}/" for root in (*settings.bundles, *self.trial.proposed.bundles))
        in_full = dict(settings.severity).get("changed_after_gate") == ERROR or bool(self.repo.merging)
        in_full = in_full or any(path.startswith(roots) or path == config.FILE for path in self.changed)
        in_full = in_full or any(store.bears_on(path) for store in self.trial.work.stores for path in self.changed)
        occasion = occasions.COMMIT if in_full else occasions.SOURCE_COMMIT
        if config.FILE in self.changed:
            self.trial.proposed.checked()
        verdict = self.trial.verdict(occasion)
        if not self.repo.head or not verdict.shown():
            return verdict
        head = Committed(self.repo, self.repo.head)
        return verdict.without(
            Trial(head, ranges.for_commit(head, self.trunk), Activity(verdict.lane, here=False)).verdict(occasion)
        )

    def to_recompile(self) -> list[Bundle]:
        touched = [
            bundle for bundle in bundles.configured(self.snapshot, self.trial.proposed) if bundle.own(self.changed)
        ]
        return [bundle for bundle in touched if bundle.is_abf and self.trial.compiles]


def pre_merge_commit(repo: Repository, args: list[str]) -> int:
    return speak(_Commit(repo).introduces())


def pre_commit(repo: Repository, args: list[str]) -> int:
    commit = _Commit(repo)
    if stopped := speak(commit.introduces()):
        return stopped
    for bundle in commit.to_recompile():
        from add_git.notary import recompile

        if synced := recompile.behind(bundle):
            recompile.stage(synced)
    return 0


def _committing() -> bool:
    """Git names the index to its commit hooks; `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def framework_verify(repo: Repository, args: list[str]) -> int:
    if _committing():
        return pre_merge_commit(repo, args)
    from add_git.judge.verify import verify

    snapshot = WorkingTree(repo)
    if not bundles.present(snapshot) and not detect.stores(snapshot):
        return 0
    # `pre-commit run --all-files` asks about the files, and CI runs it in shallow clones.
    verdict = Trial(snapshot, None).verdict(occasions.VERIFY) if repo.shallow else verify(snapshot)[0]
    if repo.shallow:
        terminal.warn("add-git: change checks did not run, since this clone is shallow")
    return speak(verdict)


def framework_sync(repo: Repository, args: list[str]) -> int:
    """Never stages: the framework has stashed the unstaged edits, and could not put them back."""
    from add_git.notary import recompile

    rewritten: list[str] = []
    for bundle in _Commit(repo).to_recompile() if _committing() else recompile.due(WorkingTree(repo)):
        if synced := recompile.behind(bundle):
            recompile.write_unedited(synced)
            rewritten += map(bundle.full, synced.compiled.behind)
    if rewritten:
        terminal.warn(
            f"recompiled {', '.join(rewritten)}",
            f"  fix: {terminal.command('git', 'add', *rewritten)}, then commit again",
        )
    return 1 if rewritten else 0
