"""Which lanes have landed, by a merge, a squash or a rebase."""

from collections.abc import Collection
from functools import cached_property

from add_git.commands.squashed import SquashSearch
from add_git.git import merged_branches, revisions
from add_git.git.branch_work import BranchWork, branch_work
from add_git.git.snapshot import Committed
from add_git.judge.project import Project
from add_git.work import resolver
from add_git.work.resolver import StoredItem
from add_git.work.store import DONE, OPEN


class Landings:
    """How some lanes stand to the trunk: the local one, and the remote's as last fetched."""

    def __init__(self, project: Project, tips: Collection[str]) -> None:
        main = project.trunk
        self._trunks = []
        if main.local:
            self._trunks.append(_TrunkTip(project, main.local, main.name, tips))
        if main.remote and main.remote != main.local:
            self._trunks.append(_TrunkTip(project, main.remote, main.remote_name, tips))

    def landed_on(self, branch: str, tip: str) -> str:
        """The trunk that has the lane's work, such as `main` or `origin/main`. It is empty if neither has."""
        for trunk in self._trunks:
            if trunk.has_work_of(branch, tip) or trunk.has_work_of_successor(branch, tip):
                return trunk.label
        return ""

    def is_done(self, branch: str) -> bool:
        """Whether either trunk has the lane's item as done."""
        return any(trunk.is_done(branch) for trunk in self._trunks)

    def work(self, tip: str) -> BranchWork:
        """What a lane has that the local trunk lacks, or the remote's if there is no local one."""
        return self._trunks[0].work[tip]

    def own_commits(self, tip: str) -> set[str]:
        """Those that neither trunk has."""
        if not self._trunks:
            return {tip}
        return set.intersection(*(set(trunk.work[tip].commits) for trunk in self._trunks))


class _TrunkTip:
    def __init__(self, project: Project, commit: str, label: str, tips: Collection[str]) -> None:
        self.label = label
        self._snapshot = Committed(project.repo, commit)
        self._project = project.at(self._snapshot)
        self.work = branch_work(project.repo, tips, self._snapshot.tree)

    def has_work_of(self, branch: str, tip: str) -> bool:
        work = self.work[tip]
        if not work.base:
            return False
        # The trunk also holds a lane that was only just opened.
        if not work.commits:
            return self._is_closed(branch) or self._has_merged_ticket(branch, tip)
        search = SquashSearch(self._snapshot, work)
        may_have_it = search.trunk_has_changed_every_path() or self.is_done(branch)
        return may_have_it and search.finds_the_work()

    def has_work_of_successor(self, branch: str, tip: str) -> bool:
        """After a handover, someone else went on with the pushed branch, and that has landed."""
        if not self.work[tip].commits or not self._is_closed(branch):
            return False
        repo = self._snapshot.repo
        pushed = {ref.commit for ref in repo.refs(f"refs/remotes/*/{branch}").values()}
        successors = [commit for commit in pushed - {tip} if repo.holds(commit, tip)]
        self.work |= branch_work(repo, successors, self._snapshot.tree)
        return any(self.has_work_of(branch, commit) for commit in successors)

    def is_done(self, branch: str) -> bool:
        return any(found.item.state == DONE for found in self._items(branch))

    def _is_closed(self, branch: str) -> bool:
        """Done or dropped."""
        return any(found.item.state != OPEN for found in self._items(branch))

    def _has_merged_ticket(self, branch: str, tip: str) -> bool:
        """Tickets and cards do not say of themselves that they have landed."""
        if any(found.store.has_receipts for found in self._items(branch)):
            return False
        if any(merge.merged == tip and branch in merge.subject for merge in self._merges):
            return True
        return merged_branches.committed_in_branch(self._snapshot.repo, branch, tip)

    def _items(self, branch: str) -> list[StoredItem]:
        return resolver.items_of_branch(self._project.present_stores, branch)

    @cached_property
    def _merges(self) -> list[revisions.Merge]:
        return revisions.merges_into(self._snapshot.repo, self._snapshot.tree)
