"""`brief --file PATH`: the owner, callers, tests, docs and decisions of a file."""

from collections.abc import Sequence

from add_git.code import import_graph, mentions
from add_git.code.import_graph import ImportGraph
from add_git.code.selection import select
from add_git.commands.affected import files_at, owners_and_rails
from add_git.commands.brief import node_parts
from add_git.commands.brief.briefing import FILE, Briefing
from add_git.errors import Failure
from add_git.git.snapshot import Snapshot
from add_git.judge.project import Project
from add_git.work.store import OPEN, require_readable

_NO_GRAPH = "Callers and tests were not looked up, as that would take long. add-git brief --file PATH gives them."


def file_brief(project: Project, name: str) -> Briefing:
    paths = files_at(project.snapshot, [name])
    if len(paths) != 1:
        raise Failure(f"{name} is a folder", "name one file, or give the folder to add-git affected")
    require_readable(project.stores)
    return _briefing(project, paths.pop(), import_graph.build(project.snapshot))


def quick_file_briefs(snapshot: Snapshot, paths: Sequence[str]) -> list[Briefing]:
    """For an agent that is waiting. The paths start at the repository's root."""
    project = Project.of(snapshot)
    project.require_a_store()
    graph = import_graph.build_if_quick(snapshot)
    return [_briefing(project, path, graph) for path in paths]


def _briefing(project: Project, path: str, graph: ImportGraph | None) -> Briefing:
    stores = project.stores
    owners, rails = owners_and_rails(stores, [path])
    open_first = sorted(owners, key=lambda owner: owner.state != OPEN)
    naming_it = [decision for decision in node_parts.binding_decisions(stores) if mentions.holds_path(decision, path)]
    parts = {
        "owners": [f"{owner.task} ({owner.state})" for owner in open_first],
        "rails": [f"{rail.rail}, of {rail.task}" for rail in rails],
        "callers": [],
        "tests": [],
        "docs": mentions.docs(project.snapshot, [path], project.settings.record_paths),
        "decisions": node_parts.decisions_about(stores, [path]) + naming_it,
    }
    if graph is None:
        return Briefing(FILE, {"path": path}, parts, (_NO_GRAPH,))
    parts["callers"] = mentions.callers(graph, [path])
    parts["tests"] = select(graph, [path]).tests
    return Briefing(FILE, {"path": path}, parts)
