"""pre-commit and pre-merge-commit.

Most commits change only source. So what merges and recompiles is imported only where it is needed.
"""

import os

from add_git.base import terminal
from add_git.git.repository import Repository
from add_git.git.uncommitted import Staged, staged_tree
from add_git.verify.hook_verdicts import NextCommit
from add_git.verify.reports import shown_lines
from add_git.verify.severity import Verdict
from add_git.work.bundle import Bundle


def pre_commit(repo: Repository, args: list[str]) -> int:
    if repo.merging or repo.copying:
        _stage_citations(repo)
    commit = next_commit(repo)
    exit_code = print_findings(commit.verdict())
    if exit_code == 0:
        for bundle in commit.bundles_to_recompile():
            _recompile_and_stage(bundle)
    return exit_code


def pre_merge_commit(repo: Repository, args: list[str]) -> int:
    return print_findings(next_commit(repo).verdict())


def is_automatic_merge(repo: Repository) -> bool:
    return bool(repo.merging) and not os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def next_commit(repo: Repository) -> NextCommit:
    staged = Staged(repo)
    if not is_automatic_merge(repo):
        return NextCommit(staged)

    from add_git.merge.bundle_merge import fix_up_merge

    # An automatic merge is judged as post-merge will leave it.
    return NextCommit(fix_up_merge(staged_tree(repo), staged.tips).tree)


def print_findings(verdict: Verdict, heading: str = "") -> int:
    """Print the errors and warnings, if there are any, and return the exit code."""
    lines = shown_lines(verdict)
    if lines and heading:
        terminal.print_warnings(heading)
    terminal.print_warnings(*lines)
    if verdict.ok:
        return 0
    return 1


def _stage_citations(repo: Repository) -> None:
    from add_git.merge.bundle_merge import stage_citations

    for path in stage_citations(repo):
        terminal.print_warnings(f"add-git: {path}: a lesson or a run has another number now, and this file follows")


def _recompile_and_stage(bundle: Bundle) -> None:
    from add_git.merge.sync import recompile_for_commit, recompile_warnings, stage_compiled

    recompiled = recompile_for_commit(bundle)
    terminal.print_warnings(*recompile_warnings([recompiled]))
    stage_compiled(recompiled)
