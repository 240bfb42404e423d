"""The pre-commit framework's `add-git-sync` hook."""

from add_git import terminal
from add_git.compile.stage import recompile_for_commit, write_unedited
from add_git.git.repository import Repository
from add_git.git.restore import stage
from add_git.git.uncommitted import WorkingTree
from add_git.hooks.framework_verify import is_committing
from add_git.hooks.pre_commit import next_commit
from add_git.report.sync_text import recompile_warnings
from add_git.resolve.compiled_here import bundles_compiled_here


def framework_sync(repo: Repository, args: list[str]) -> int:
    """It never stages: the framework has stashed the unstaged edits, and could not put them back."""
    if is_committing():
        bundles = next_commit(repo).bundles_to_recompile()
    else:
        bundles = bundles_compiled_here(WorkingTree(repo))

    rewritten = []
    for bundle in bundles:
        recompiled = recompile_for_commit(bundle)
        terminal.print_warnings(*recompile_warnings([recompiled]))
        write_unedited(recompiled)
        rewritten += [bundle.full(name) for name in recompiled.behind]
    if not rewritten:
        return 0
    terminal.print_warnings(f"recompiled {', '.join(rewritten)}", f"  fix: {stage(*rewritten)}, then commit again")
    return 1
