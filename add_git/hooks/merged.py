"""post-merge."""

from add_git.checks import dependents
from add_git.checks.case import Case
from add_git.compile.files import Compiled
from add_git.errors import Failure
from add_git.git import fold
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.speak import speak
from add_git.judge import bundles, config
from add_git.judge.verdict import Verdict
from add_git.judge.weigh import weigh
from add_git.load.bundle import Bundle
from add_git.notary import recompile
from add_git.notary.mending import mended
from add_git.notary.sync import Synced
from add_git.report import terminal


def post_merge(repo: Repository, args: list[str]) -> int:
    before = repo.commit("ORIG_HEAD")
    if not repo.head or not before:
        return 0
    if fold.just_merged(repo):
        _make_exact(Committed(repo, repo.head))
    merged = Committed(repo, repo.head)
    changed, settings = merged.changed_since(before), config.read(merged)
    touched = [bundle for bundle in bundles.present(merged) if bundle.own(changed)]
    if touched or repo.head == before:
        recompile.refresh_ignored(repo)
    for bundle in touched:
        if stale := list(dependents.stale(Case(bundle, bundle.own(changed)))):
            known = Verdict.of_findings(dependents.stale(Case(bundle.at(before), bundle.own(changed))))
            new = Verdict(stale).without(known).findings
            speak(Verdict.of_findings(kept for found in new if (kept := weigh(found, settings, settings))))
    return 0


def _make_exact(merged: Committed) -> None:
    repo = merged.repo
    tree = mended(merged, repo.git.text("rev-parse", "HEAD^@").split(), {each.root for each in recompile.due(merged)})
    changed = tree.changed_since(merged.commit)
    if not changed:
        return
    try:
        fold.fold_into_head(repo, tree)
    except Failure as failure:
        message = "the merge commit stands, but its compiled files are behind"
        terminal.complain(Failure(message, "add-git sync, then commit", failure.message, *failure.details))
        return
    for bundle in bundles.present(merged):
        exact = Bundle(tree, bundle.root)
        recompile.stage(
            Synced(bundle, Compiled({path: exact.text(path) or "" for path in bundle.own(changed)}, [], []))
        )
