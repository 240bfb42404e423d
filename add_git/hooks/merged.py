"""post-merge."""

from add_git.checks import dependents
from add_git.checks.case import Case
from add_git.errors import Failure
from add_git.git import fold
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks import recompile
from add_git.hooks.speak import speak
from add_git.judge import bundles, config
from add_git.judge.verdict import Verdict
from add_git.judge.weigh import weigh
from add_git.load.bundle import Bundle
from add_git.report import terminal


def post_merge(repo: Repository, args: list[str]) -> int:
    before = repo.commit("ORIG_HEAD")
    if not repo.head or not before:
        return 0
    merged = Committed(repo, repo.head)
    changed = merged.changed_since(before)
    touched = [bundle for bundle in bundles.present(merged) if bundle.own(changed)]
    if fold.just_merged(repo):
        _make_exact(repo, recompile.due(merged))
    if touched or repo.head == before:
        recompile.refresh_ignored(repo)
    settings = config.read(merged)
    for bundle in touched:
        if stale := Verdict.of_findings(dependents.stale(Case(bundle, bundle.own(changed)))).findings:
            known = Verdict.of_findings(dependents.stale(Case(bundle.at(before), bundle.own(changed))))
            speak(
                Verdict.of_findings(
                    kept
                    for found in Verdict(stale).without(known).findings
                    if (kept := weigh(found, settings, settings))
                )
            )
    return 0


def _make_exact(repo: Repository, due: list[Bundle]) -> None:
    behind = [synced for bundle in due if (synced := recompile.from_snapshot(bundle))]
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
