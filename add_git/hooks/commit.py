"""pre-commit and pre-merge-commit."""

import os

from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import WorkingTree, staged
from add_git.hooks.speak import speak
from add_git.judge import bundles, run
from add_git.load.bundle import Bundle
from add_git.report import terminal


def pre_merge_commit(repo: Repository, args: list[str]) -> int:
    snapshot = staged(repo)
    return speak(run.introduced(snapshot, snapshot.tips[:1]))


def pre_commit(repo: Repository, args: list[str]) -> int:
    snapshot = staged(repo)
    if stopped := speak(run.introduced(snapshot, snapshot.tips[:1])):
        return stopped
    for bundle in _touched(snapshot):
        from add_git.hooks import recompile

        if synced := recompile.from_snapshot(bundle):
            recompile.stage(synced)
    return 0


def _touched(snapshot: Snapshot) -> list[Bundle]:
    changed = snapshot.changed_since(snapshot.repo.head)
    return [bundle for bundle in bundles.present(snapshot) if bundle.own(changed)]


def _committing() -> bool:
    """Git names the index to its commit hooks; `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def framework_verify(repo: Repository, args: list[str]) -> int:
    if _committing():
        return pre_merge_commit(repo, args)
    snapshot = WorkingTree(repo)
    return speak(run.verify(snapshot)) if bundles.present(snapshot) else 0


def framework_sync(repo: Repository, args: list[str]) -> int:
    """Never stages: the framework has stashed the unstaged edits, and could not put them back."""
    from add_git.hooks import recompile

    rewritten: list[str] = []
    for bundle in _touched(staged(repo)) if _committing() else bundles.present(WorkingTree(repo)):
        if synced := recompile.from_snapshot(bundle):
            recompile.write_unedited(synced)
            rewritten += map(bundle.full, synced.compiled.behind)
    if rewritten:
        terminal.warn(
            f"recompiled {', '.join(rewritten)}",
            f"  fix: {terminal.command('git', 'add', *rewritten)}, then commit again",
        )
    return 1 if rewritten else 0
