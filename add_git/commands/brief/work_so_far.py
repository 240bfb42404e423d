"""What this checkout has that the trunk has not."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle.scope import Paths, held
from add_git.git import revisions
from add_git.git.snapshot import Snapshot
from add_git.judge import ranges
from add_git.judge.trunk import Trunk


class WorkSoFar(NamedTuple):
    commits: list[str]
    """Their subjects, newest first."""
    changed: list[str]
    """The files that those commits change."""
    uncommitted: list[str]

    def within(self, scope: Sequence[Paths]) -> "WorkSoFar":
        """On a branch that is not the task's own, the commits and the other files may be anyone's."""
        return WorkSoFar([], sorted(held(scope, self.changed)), sorted(held(scope, self.uncommitted)))


def work_so_far(snapshot: Snapshot, main: Trunk) -> WorkSoFar:
    repo = snapshot.repo
    uncommitted = snapshot.changed_since(repo.head)
    base = ranges.newest_merge_base(repo, main)
    if not base or not repo.head:
        return WorkSoFar([], [], sorted(uncommitted))
    changed = snapshot.changed_since(base) - uncommitted
    return WorkSoFar(revisions.subjects_after(repo, base, repo.head), sorted(changed), sorted(uncommitted))
