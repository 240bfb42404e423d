"""Keeping both sides' lines in shared prose, such as a changelog."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from add_git.bundle.scope import Paths, holds
from add_git.code.file_kinds import is_mergeable_text
from add_git.git import operation
from add_git.git.operation import Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Committed, Entry, Snapshot
from add_git.judge.project import Project
from add_git.load import config
from add_git.merge.added_lines import keep_both
from add_git.resolve.resolution import EDITED, Resolution
from add_git.resolve.writes import Writes
from add_git.work.store import OPEN, Store, shared_among


class SharedProse:
    """The trunk's settings say what is shared. The sides of the merge can only add rails and sensitive paths."""

    def __init__(self, sides: Sequence[Snapshot]) -> None:
        self._repo = sides[0].repo
        self._sides = sides

    def merged(self, path: str, stages: Stages) -> str | None:
        """None if the conflict needs a person."""
        if not _is_file_on_both_sides(stages) or not is_mergeable_text(path) or not self._is_shared(path):
            return None
        return keep_both(operation.read_stages(self._repo, stages))

    def _is_shared(self, path: str) -> bool:
        if not self._trunk:
            return False
        settings = config.read(self._trunk)
        if not settings.shared:
            return False
        stores = [*self._stores_of_trunk, *self._stores_of_sides]
        if any(store.owns(path) for store in stores):
            return False
        return shared_among(stores, settings).holds(path) and not holds(self._rails, path)

    @cached_property
    def _trunk(self) -> Committed | None:
        commit = _newest_trunk(self._repo)
        if not commit:
            return None
        return Committed(self._repo, commit)

    @cached_property
    def _stores_of_trunk(self) -> list[Store]:
        assert self._trunk
        return Project.of(self._trunk).unjoined_stores

    @cached_property
    def _stores_of_sides(self) -> list[Store]:
        return [store for side in self._sides for store in Project.of(side).unjoined_stores]

    @cached_property
    def _rails(self) -> list[Paths]:
        """A rebase or a pick does not say whose work it is, so every item that has yet to land counts."""
        on_trunk = [item for store in self._stores_of_trunk for item in store.items]
        on_sides = [item for store in self._stores_of_sides for item in store.items]
        finished = {(item.store, item.id) for item in on_trunk if item.state != OPEN}
        to_land = [item for item in on_trunk + on_sides if item.state == OPEN or (item.store, item.id) not in finished]
        return [rail for item in to_land for rail in item.rails]


def _newest_trunk(repo: Repository) -> str | None:
    """`land` moves the local trunk, which may then be ahead of its remote."""
    main = Project(repo).trunk
    if main.local and main.remote and repo.holds(main.local, main.remote):
        return main.local
    return main.tip


def _is_file_on_both_sides(stages: Stages) -> bool:
    if not stages.ours or not stages.theirs:
        return False
    return not any(entry.mode in (SYMLINK, SUBMODULE) for entry in stages if entry)


def _mode(entry: Entry | None) -> str:
    if entry is None:
        return ""
    return entry.mode


def resolve_shared_prose(
    staged: Snapshot, conflicts: Mapping[str, Stages], resolution: Resolution, writes: Writes
) -> None:
    prose = SharedProse([staged])
    for path, stages in conflicts.items():
        text = prose.merged(path, stages)
        if text is None:
            continue
        if not writes.is_untouched(path, operation.read_stages(staged.repo, stages), [text]):
            resolution.leave(path, EDITED)
            continue
        writes.settle(path, stages.map(_mode).changed, text)
        resolution.settle(path, "kept the lines of both sides")
