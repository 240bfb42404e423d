"""The commits and branches that add-git makes in a person's worktree. Their hooks and settings apply."""

from collections.abc import Sequence

from add_git.git.command import GitFailed, nul_joined
from add_git.git.repository import Repository
from add_git.git.restore import spec
from add_git.git.uncommitted import WorkingTree


def stage(repo: Repository, paths: Sequence[str]) -> None:
    """As the working tree has them. A file that git ignores is not there."""
    tree = WorkingTree(repo)
    tree.prepare(paths)
    gone = [path for path in paths if not tree.entry(path)]
    present = [path for path in paths if tree.entry(path)]
    if gone:
        repo.git.text("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(gone))
    if present:
        repo.git.text("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_joined(present))


def commit(repo: Repository, message: str, *, only: Sequence[str] | None = None, compiled: Sequence[str] = ()) -> str:
    """Commit the index or, with `only`, those staged paths alone. Returns the new commit.

    A hook of the pre-commit framework fails if it rewrites a file. If it rewrote only `compiled` ones, they join in.
    """
    try:
        return _commit_once(repo, message, only)
    except GitFailed:
        among = [] if only is None else [*only, *compiled]
        rewritten = repo.git.records("diff", "--name-only", "-z", "--", *among)
        if not rewritten or not set(rewritten) <= set(compiled):
            raise
    stage(repo, rewritten)
    return _commit_once(repo, message, only and [*only, *rewritten])


def _commit_once(repo: Repository, message: str, only: Sequence[str] | None) -> str:
    words = ["commit", "--quiet", "--allow-empty", f"--message={message}"]
    if only is not None:
        words += ["--only", "--", *map(spec, only)]
    repo.git.as_user().text(*words)
    repo.head = repo.need_commit("HEAD")
    return repo.head


def switch(repo: Repository, branch: str, start: str | None = None) -> None:
    """With `start`, the branch is new and begins there. Git carries uncommitted edits along, or refuses."""
    words = [branch]
    if start:
        words = ["--no-track", "--create", branch, start]
    repo.git.as_user().text("switch", "--quiet", *words)
