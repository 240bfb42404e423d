"""`sync`: compiling index.md, log.md and graph.json in the working tree."""

from add_git.compile import save
from add_git.compile.save import Synced
from add_git.git.snapshot import Snapshot
from add_git.load import discovery


def sync(snapshot: Snapshot, *, only_check: bool) -> list[Synced]:
    """Nothing is written until every bundle has compiled."""
    results = [save.plan(bundle, create=not only_check) for bundle in discovery.required(snapshot)]
    if not only_check:
        for result in results:
            save.write(result)
    return results
