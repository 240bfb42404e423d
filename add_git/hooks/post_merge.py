"""post-merge."""

from add_git.checks import dependents
from add_git.compile.compiled_files import Compiled
from add_git.compile.save import Synced
from add_git.errors import Failure
from add_git.git import fold
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.output import print_findings
from add_git.judge.severity import apply_severity
from add_git.judge.verdict import Verdict
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.report import terminal
from add_git.resolve import stage_compiled
from add_git.resolve.fix_up import fix_up_merge
from add_git.work.view import BundleView


def post_merge(repo: Repository, args: list[str]) -> int:
    before = repo.commit("ORIG_HEAD")
    if not repo.head or not before:
        return 0
    if fold.just_merged(repo):
        _make_exact(Committed(repo, repo.head))
    merged = Committed(repo, repo.head)
    changed, settings = merged.changed_since(before), config.read(merged)
    touched = [bundle for bundle in discovery.present(merged) if bundle.own(changed)]
    if touched or repo.head == before:
        stage_compiled.refresh_ignored(repo)
    for bundle in touched:
        if stale := list(dependents.stale(BundleView(bundle, bundle.own(changed)))):
            known = Verdict.of_findings(dependents.stale(BundleView(bundle.at(before), bundle.own(changed))))
            new = Verdict(stale).without(known).findings
            print_findings(
                Verdict.of_findings(kept for found in new if (kept := apply_severity(found, settings, settings)))
            )
    return 0


def _make_exact(merged: Committed) -> None:
    repo = merged.repo
    tree = fix_up_merge(
        merged, repo.git.text("rev-parse", "HEAD^@").split(), {each.root for each in stage_compiled.due(merged)}
    )
    changed = tree.changed_since(merged.commit)
    if not changed:
        return
    try:
        fold.fold_into_head(repo, tree)
    except Failure as failure:
        message = "the merge commit stands, but its compiled files are behind"
        terminal.print_error(Failure(message, "add-git sync, then commit", failure.message, *failure.details))
        return
    for bundle in discovery.present(merged):
        exact = Bundle(tree, bundle.root)
        stage_compiled.stage(
            Synced(bundle, Compiled({path: exact.text(path) or "" for path in bundle.own(changed)}, [], []))
        )
