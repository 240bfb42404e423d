"""init and new. Neither ever overwrites a file."""

import os
import re

from add_git import disk
from add_git.bundle import layout, templates
from add_git.bundle.node import Node
from add_git.commands.editor import Done, locked
from add_git.compile.recompile import recompile
from add_git.errors import Refusal
from add_git.frontmatter.values import Values, as_text, as_texts
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.text import with_more_lines
from add_git.work import remedies
from add_git.work.resolver import find, nearest

_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
MAX_SLUG = 100


def init(repo: Repository, name: str | None, goal: str) -> Done:
    with locked(repo):
        snapshot = WorkingTree(repo)
        bundle = nearest(discovery.configured(snapshot, config.read(snapshot).checked()))
        if bundle.has(layout.OLD_STATE):
            discovery.require(bundle)
        name = name or os.path.basename(os.path.normpath(repo.path(bundle.parent)))
        starters = templates.starter_files(name, goal)
        files = {path: text for path, text in starters.items() if not os.path.lexists(repo.path(bundle.full(path)))}
        if any(node.type == "Project" for node in bundle.main_nodes):
            files.pop("PROJECT.md", None)
        nodes = [Node(path, text) for path, text in files.items()]
        files |= recompile(bundle, {path: files[path] for path in layout.COMPILED if path in files}, nodes).behind
        if not bundle.has(layout.GRAPH) and not snapshot.ignored([bundle.full(layout.GRAPH)]):
            rules = disk.read(repo.path(bundle.full(".gitignore"))) or ""
            files[".gitignore"] = with_more_lines(rules, [layout.GRAPH])
        disk.write_all({repo.path(bundle.full(path)): text for path, text in files.items()})
        lines = [f"wrote {bundle.full(path)}" for path in files] or ["the bundle is complete; nothing to write"]
        return Done(lines, "add-git install, then add-git new task <slug>")


def new(repo: Repository, kind: str, slug: str, title: str | None, goal: str, keys: Values) -> Done:
    if not _SLUG.fullmatch(slug) or len(slug) > MAX_SLUG:
        kebab = "-".join(re.findall(r"[a-z0-9]+", slug.lower()))[:MAX_SLUG].rstrip("-") or "<slug>"
        message = f"`{slug}` is no slug: use up to {MAX_SLUG} lower-case letters, digits and hyphens"
        raise Refusal(message, f"add-git new {kind} {kebab}")
    with locked(repo):
        bundle, path = nearest(discovery.required(WorkingTree(repo))), f"{kind}s/{slug}.md"
        on_disk = repo.path(bundle.full(path))
        if f"{slug}.md" in map(str.lower, disk.names(os.path.dirname(on_disk))):
            raise Refusal(f"{bundle.full(path)} is there already", "edit it, or choose another slug")
        text = templates.scaffold(kind, title or slug.replace("-", " ").capitalize(), goal, _with_refs(bundle, keys))
        disk.write(on_disk, text)
        then = f", then {remedies.freeze(Node(path, text))}" if kind == "task" else ""
        return Done([f"wrote {bundle.full(path)}"], f"fill in its <placeholders>{then}")


def _with_refs(bundle: Bundle, keys: Values) -> Values:
    """People name nodes by their slugs, and the format wants their paths."""

    def ref(name: str, *types: str) -> str:
        node, hash_, fragment = name.partition("#")
        return f"/{find([bundle], node, types)[1].path}{hash_}{fragment}"

    milestone = as_text(keys.get("milestone"))
    return keys | {
        "milestone": milestone and ref(milestone, "Milestone"),
        "depends_on": [ref(name, "Task") for name in as_texts(keys.get("depends_on"))],
        "needs": [ref(name, "Task", "Spec", "Project") for name in as_texts(keys.get("needs"))],
    }
