"""The snapshot that a command's options name."""

from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import Staged, WorkingTree


def snapshot(from_index: bool = False, rev: str | None = None) -> Snapshot:
    if from_index and rev is not None:
        raise Failure("--staged and --rev name different things to read", "give one of them")
    repo = Repository()
    if rev is not None:
        return Committed(repo, repo.need_commit(rev))
    if from_index:
        return Staged(repo)
    return WorkingTree(repo)
