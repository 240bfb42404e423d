"""Proving what a landing is about to put on the trunk."""

from collections.abc import Callable

from add_git.git.uncommitted import WorkingTree
from add_git.judge.project import Project
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load.change import Range
from add_git.proof import memory
from add_git.proof.prove import MAX_RUNS, ChangeToProve
from add_git.proof.proving import Runs
from add_git.runner.suite import Run, Suite


class LandingProofs:
    """The proofs of the lanes of one batch, in a worktree on which the command has just been green."""

    def __init__(self, suite: Suite, tree: WorkingTree, green: Run, say: Callable[[str], None]) -> None:
        self._runs = Runs(tree, suite, green, say)

    def __enter__(self) -> "LandingProofs":
        return self

    def __exit__(self, *_: object) -> None:
        self._runs.close()

    def verdict(self, before: str, after: str, branch: str) -> Verdict:
        """On the lane that the merge commit `after` adds to its first parent."""
        runs = self._runs
        repo = runs.tip.repo
        verification = Verification(Project(repo).at_commit(after), Range(branch, before, before), on_trunk=True)
        change = ChangeToProve(verification, runs.tip, ())
        key = change.key(runs.suite, before)
        if memory.has(repo, key):
            return Verdict([])
        verdict = change.prove(runs, (), MAX_RUNS, ()).verdict
        if verdict.ok:
            memory.remember(repo, key)
        return verdict
