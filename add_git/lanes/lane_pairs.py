"""The lanes that have yet to land, and the pairs that `preflight` compares."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations

from add_git.code.code_version import CodeVersion
from add_git.commands.landed import Landings
from add_git.git import operation
from add_git.judge.project import Project
from add_git.lanes.branches import lanes
from add_git.lanes.side import Side
from add_git.work.store import Store


class LanePairs:
    def __init__(self, project: Project, stores: Sequence[Store]) -> None:
        repo = project.repo
        main = project.trunk
        self.repo = repo
        self.trunk_name = main.name
        self._version = cache(partial(CodeVersion, repo))
        self._merge_base = cache(repo.merge_base)
        self._trunk_since = cache(self._side_of_trunk)
        self._trunk_tip = main.local or main.remote or ""
        self._commits: dict[Side, set[str]] = {}
        self.lanes: list[Side] = []
        """Each with what it has changed since it parted from the trunk."""
        if self._trunk_tip:
            self._add_lanes(project, stores)

    def _add_lanes(self, project: Project, stores: Sequence[Store]) -> None:
        found = lanes(self.repo, stores, ()).values()
        landings = Landings(project, {lane.tip for lane in found})
        for lane in found:
            work = landings.work(lane.tip)
            if work.base and landings.own_commits(lane.tip) and not landings.landed_on(lane.name, lane.tip):
                side = Side(lane.name, self._version(work.base), self._version(lane.tip))
                side.paths = work.paths
                self.lanes.append(side)
                self._commits[side] = set(work.commits)

    def of_lanes(self) -> Iterator[tuple[Side, Side]]:
        return combinations(self.lanes, 2)

    def trunk_beside(self, lane: Side) -> Side:
        """The trunk, with what it has changed since this lane parted from it."""
        return self._trunk_since(lane.base)

    def _side_of_trunk(self, base: CodeVersion) -> Side:
        return Side(self.trunk_name, base, self._version(self._trunk_tip))

    def share_commits(self, one: Side, other: Side) -> bool:
        """As when one lane is stacked on the other."""
        return not self._commits.get(one, set()).isdisjoint(self._commits.get(other, ()))

    def merge_base(self, one: Side, other: Side) -> str | None:
        if self.share_commits(one, other):
            return self.repo.merge_base(one.commit, other.commit)
        if one.base is other.base:
            return one.base.snapshot.tree
        return self._merge_base(one.base.snapshot.tree, other.base.snapshot.tree)

    def merged(self, one: Side, other: Side) -> CodeVersion:
        """Git's merge, in memory. A file that conflicts has markers, and so does not parse."""
        return CodeVersion(self.repo, operation.merged_tree(self.repo, one.commit, other.commit).tree)
