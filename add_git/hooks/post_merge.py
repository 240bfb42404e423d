"""post-merge: making the merge commit's compiled files exact, and saying what the merge has made stale."""

from add_git import terminal
from add_git.compile.save import refresh_ignored_graphs
from add_git.compile.stage import Recompiled, stage_compiled
from add_git.errors import Failure
from add_git.git import merge_commit, operation
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.output import print_findings
from add_git.judge.made_stale import by_merge
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.report.sync_text import recompile_warnings
from add_git.resolve.compiled_here import bundles_compiled_here
from add_git.resolve.fix_up import fix_up_merge


def post_merge(repo: Repository, args: list[str]) -> int:
    before = repo.commit("ORIG_HEAD")
    if not repo.head or not before:
        return 0
    parents = merge_commit.parents_if_just_merged(repo)
    if parents:
        _fix_up(Committed(repo, repo.head), parents)

    merged = Committed(repo, repo.head)
    changed = merged.changed_since(before)
    touched = [bundle for bundle in discovery.present(merged) if bundle.own(changed)]
    was_squash = repo.head == before
    if touched or was_squash:
        refresh_ignored_graphs(repo)
    for bundle in touched:
        print_findings(by_merge(bundle, before, changed))
    return 0


def _fix_up(merged: Committed, parents: list[str]) -> None:
    to_compile = {bundle.root for bundle in bundles_compiled_here(merged)}
    tree, recompiled = fix_up_merge(merged, parents, to_compile)
    terminal.print_warnings(*recompile_warnings(recompiled))
    changed = tree.changed_since(merged.commit)
    if not changed:
        return
    # The files are staged first, so that they are there to be committed if the commit cannot be replaced.
    for bundle in discovery.present(merged):
        fixed = Bundle(tree, bundle.root)
        texts = {path: fixed.text(path) or "" for path in bundle.own(changed)}
        stage_compiled(Recompiled(bundle, texts))
    operation.refresh_index(merged.repo)
    try:
        merge_commit.replace_merge_commit(merged.repo, tree)
    except Failure as failure:
        message = "the merge commit stands, and what it lacks is staged"
        terminal.print_error(Failure(message, "git commit --amend --no-edit", failure.message, *failure.details))
