"""What `{tests}` stands for: the files that hold the tasks' checks, and those that the change reaches."""

from collections.abc import Collection, Sequence

from add_git.bundle.named_checks import named_checks
from add_git.bundle.node import Node
from add_git.code import import_graph
from add_git.code.finder import TestFinder
from add_git.code.selection import select
from add_git.git.snapshot import Snapshot
from add_git.load.config import Config


def tests_that_matter(
    snapshot: Snapshot, settings: Config, tasks: Sequence[Node], changed: Collection[str] | None
) -> list[str]:
    """`changed` is None where there is no base to tell a change from. When in doubt, every test matters."""
    graph = import_graph.build(snapshot)
    finder = TestFinder(snapshot)
    files_by_name = [finder.files(name) for task in tasks for check in named_checks(task) for name in check.names]
    of_checks = {path for files in files_by_name for path in files}
    if changed is None or not all(files_by_name):
        return sorted(of_checks.union(graph.test_files))
    return sorted(of_checks.union(select(graph, changed).to_run()))
