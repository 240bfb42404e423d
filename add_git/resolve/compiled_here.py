"""Which bundles the branch that is checked out recompiles."""

from add_git.git.snapshot import Snapshot
from add_git.judge.project import Project
from add_git.load import config, discovery
from add_git.load.bundle import Bundle


def bundles_compiled_here(snapshot: Snapshot) -> list[Bundle]:
    settings = config.read(snapshot)
    # Finding the trunk takes several git processes, so it is done only where the answer depends on it.
    if settings.compiles(on_trunk=False):
        return discovery.present(snapshot)
    repo = snapshot.repo
    on_trunk = repo.branch == Project(repo).trunk.name
    if settings.compiles(on_trunk=on_trunk):
        return discovery.present(snapshot)
    return []
