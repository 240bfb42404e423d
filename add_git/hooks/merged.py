"""post-merge."""

from contextlib import suppress

from add_git.errors import Failure, Refusal
from add_git.git import fold
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.hooks import recompile
from add_git.hooks.speak import speak
from add_git.judge import bundles, run
from add_git.load.bundle import Bundle
from add_git.notary.sync import refresh_ignored_graph
from add_git.report import terminal


def post_merge(repo: Repository, args: list[str]) -> int:
    before = repo.commit("ORIG_HEAD")
    if not repo.head or not before:
        return 0
    merged = Committed(repo, repo.head)
    changed = merged.changed_since(before)
    touched = [bundle for bundle in bundles.present(merged) if bundle.own(changed)]
    if touched and fold.just_merged(repo):
        _make_exact(repo, touched)
    if touched or args[:1] == ["1"]:
        for bundle in bundles.present(WorkingTree(repo)):
            with suppress(Refusal):
                refresh_ignored_graph(bundle)
        speak(run.introduced(merged, [before]))
    return 0


def _make_exact(repo: Repository, touched: list[Bundle]) -> None:
    behind = [synced for bundle in touched if (synced := recompile.from_snapshot(bundle))]
    files = {
        bundle.full(name): (bundle.files[name], text)
        for bundle, compiled in behind
        for name, text in compiled.behind.items()
    }
    if not files:
        return
    try:
        fold.fold_into_head(repo, files)
    except Failure as failure:
        message = "the merge commit stands, but its compiled files are behind"
        terminal.complain(Failure(message, "add-git sync, then commit", failure.message, *failure.details))
        return
    for synced in behind:
        recompile.stage(synced)
