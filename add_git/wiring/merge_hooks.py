"""post-merge and post-rewrite: making the compiled files exact, and saying what has become stale."""

import sys

from add_git.base import terminal
from add_git.base.errors import Failure
from add_git.git import operation
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.merge.bundle_merge import fix_up_merge
from add_git.merge.sync import (
    Recompiled,
    bundles_compiled_here,
    recompile_warnings,
    refresh_ignored_graphs,
    stage_compiled,
)
from add_git.verify.hook_verdicts import by_merge, by_rebase
from add_git.wiring.commit_hook import print_findings
from add_git.work import discovery
from add_git.work.bundle import Bundle


def post_merge(repo: Repository, args: list[str]) -> int:
    """Make the merge commit's compiled files exact, and say what the merge has made stale."""
    before = repo.commit("ORIG_HEAD")
    if not repo.head or not before:
        return 0
    parents = operation.parents_if_just_merged(repo)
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


def post_rewrite(repo: Repository, args: list[str]) -> int:
    """Say what a rebase has made stale. It writes nothing that git tracks."""
    if args[:1] != ["rebase"]:
        return 0
    # Each line has a commit's old id, and then its new one.
    rewritten = sys.stdin.read().splitlines()
    if not rewritten or not repo.head:
        return 0
    old_tip = rewritten[-1].split()[0]
    rebased = Committed(repo, repo.head)
    verdict = by_rebase(rebased, old_tip, bundles_compiled_here(rebased))
    refresh_ignored_graphs(repo)
    print_findings(verdict)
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
        operation.replace_merge_commit(merged.repo, tree)
    except Failure as failure:
        message = "the merge commit stands, and what it lacks is staged"
        terminal.print_error(Failure(message, "git commit --amend --no-edit", failure.message, *failure.details))
