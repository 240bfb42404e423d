"""Which side of a merge is the upstream. That side keeps its numbers."""

from collections.abc import Iterator

from add_git.git.operation import Joined
from add_git.git.repository import Repository
from add_git.judge.project import Project


def theirs_is_upstream(repo: Repository, commits: Joined) -> bool:
    """Say whether the incoming side has more of the trunk, or of the branch's own upstream, than ours has."""
    asked = set()
    for tip in _upstream_tips(repo):
        if not tip or tip in asked:
            continue
        asked.add(tip)
        our_base = repo.merge_base(tip, commits.ours)
        their_base = repo.merge_base(tip, commits.theirs)
        if _is_ahead(repo, their_base, our_base):
            return True
        if _is_ahead(repo, our_base, their_base):
            return False
    return False


def _upstream_tips(repo: Repository) -> Iterator[str | None]:
    found = Project(repo).trunk
    yield found.remote
    yield found.local
    yield repo.commit("@{upstream}")


def _is_ahead(repo: Repository, commit: str | None, other: str | None) -> bool:
    if not commit or commit == other:
        return False
    return not other or repo.holds(commit, other)
