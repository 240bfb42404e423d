"""post-rewrite: saying what a rebase has made stale. It writes nothing that git tracks."""

import sys

from add_git.compile.save import refresh_ignored_graphs
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.output import print_findings
from add_git.judge.made_stale import by_rebase
from add_git.resolve.compiled_here import bundles_compiled_here


def post_rewrite(repo: Repository, args: list[str]) -> int:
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
