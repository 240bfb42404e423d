"""`init`: writing whichever of a bundle's starter files are missing."""

import os

from add_git import disk
from add_git.bundle import layout, templates
from add_git.bundle.node import Node
from add_git.commands.editor import locked
from add_git.commands.result import Done
from add_git.compile.recompile import recompile
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.text import with_more_lines
from add_git.work import resolver

_IGNORE_FILE = ".gitignore"


def init(repo: Repository, name: str | None, goal: str) -> Done:
    with locked(repo):
        snapshot = WorkingTree(repo)
        bundle = resolver.nearest_bundle(discovery.configured(snapshot, config.read(snapshot).checked()))
        if bundle.has(layout.OLD_STATE):
            discovery.require(bundle)
        folder_name = os.path.basename(os.path.normpath(repo.path(bundle.parent)))
        rules = disk.read(_place(bundle, _IGNORE_FILE))
        files = _missing_starter_files(bundle, name or folder_name, goal) | _ignore_rule_for_graph(bundle, rules)
        texts = {_place(bundle, path): text for path, text in files.items()}
        as_read: dict[str, str | None] = dict.fromkeys(texts)
        as_read[_place(bundle, _IGNORE_FILE)] = rules
        disk.write_all(texts, as_read=as_read)
    written = [bundle.full(path) for path in files]
    lines = [f"wrote {path}" for path in written] or ["the bundle is complete; nothing to write"]
    return Done(lines, "add-git install, then add-git new task <slug>", {"bundle": bundle.root, "written": written})


def _place(bundle: Bundle, path: str) -> str:
    return bundle.repo.path(bundle.full(path))


def _missing_starter_files(bundle: Bundle, name: str, goal: str) -> dict[str, str]:
    files = {}
    for path, text in templates.starter_files(name, goal).items():
        if not os.path.lexists(_place(bundle, path)):
            files[path] = text
    if any(node.type == "Project" for node in bundle.main_nodes):
        files.pop(layout.PROJECT, None)
    new_nodes = [Node(path, text) for path, text in files.items() if path != layout.PRETTIER_SETTINGS]
    to_compile = {path: text for path, text in files.items() if path in layout.COMPILED}
    return files | recompile(bundle, to_compile, new_nodes).behind


def _ignore_rule_for_graph(bundle: Bundle, rules: str | None) -> dict[str, str]:
    """graph.json is a cache. A team that tracks it already may go on doing so."""
    if bundle.has(layout.GRAPH) or bundle.snapshot.ignored([bundle.full(layout.GRAPH)]):
        return {}
    return {_IGNORE_FILE: with_more_lines(rules or "", [layout.GRAPH])}
