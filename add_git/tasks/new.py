"""`init` and `new`: writing a bundle's starter files and the scaffold of a node. Neither overwrites a file."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure, Refusal
from add_git.base.text import with_more_lines
from add_git.bundle import contract, layout, templates, values
from add_git.bundle.node import Node
from add_git.bundle.templates import GivenRule
from add_git.bundle.values import Values, as_text, as_texts
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.merge.compile import recompile
from add_git.tasks.editor import Done, NodeEditor, locked, node_facts
from add_git.work import config, discovery, freeze_rule, remedies, resolver
from add_git.work.bundle import Bundle

_IGNORE_FILE = ".gitignore"

_MAX_SLUG = 100
_SLUG = r"[a-z0-9]+(?:-[a-z0-9]+)*"


class Plan(NamedTuple):
    """What the options of `new` and `start` say."""

    title: str | None
    goal: str
    keys: Values
    rules: Sequence[GivenRule]

    @property
    def is_given(self) -> bool:
        return bool(self.title or self.goal or self.rules or any(self.keys.values()))


def init(repo: Repository, name: str | None, goal: str) -> Done:
    """Write whichever of a bundle's starter files are missing."""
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
    return Done(lines, remedies.FIRST_TASK, {"bundle": bundle.root, "written": written})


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


def new(repo: Repository, kind: str, slug: str, plan: Plan) -> Done:
    title, goal, keys, rules = plan
    require_slug(slug, f"add-git new {kind}")
    if rules:
        _require_place_for_rules(kind, keys)
    with locked(repo):
        bundle = resolver.nearest_bundle(discovery.required(WorkingTree(repo)))
        path = f"{kind}s/{slug}.md"
        title = title or slug.replace("-", " ").capitalize()
        if rules and not values.one_line(goal):
            goal = title
        keys = _with_refs(bundle, _with_writable_paths(_with_defaults(kind, keys)))
        node = bundle.parse(path, templates.scaffold(kind, title, goal, keys, rules))
        _require_free(bundle, path)
        editor = NodeEditor(bundle, node, is_new=True)
        if rules:
            _require_ready_to_freeze(editor)
        editor.save("create", node, must_be_clean=True)
    next_step = "fill in its <placeholders>"
    if rules:
        next_step = remedies.start(node, editor.floor)
    elif kind == "task":
        next_step = remedies.steps(next_step, remedies.start(node))
    return Done([f"wrote {bundle.full(path)}"], next_step, node_facts(bundle, node))


def require_slug(slug: str, command: str) -> None:
    if re.fullmatch(_SLUG, slug) and len(slug) <= _MAX_SLUG:
        return
    words = re.findall(r"[a-z0-9]+", slug.lower())
    nearest = "-".join(words)[:_MAX_SLUG].rstrip("-") or "<slug>"
    message = f"`{slug}` is no slug: use up to {_MAX_SLUG} lower-case letters, digits and hyphens"
    raise Refusal(message, f"{command} {nearest}")


def _require_place_for_rules(kind: str, keys: Values) -> None:
    fix = "leave out --rule and --reject"
    if kind != "task":
        raise Failure(f"a {kind} has no rules", fix)
    if keys.get("kind") == "explore":
        raise Failure("an explore task has findings, and no rules", fix)


def _with_refs(bundle: Bundle, keys: Values) -> Values:
    """People name nodes by their slugs, and the format wants their paths."""
    with_refs = dict(keys)
    milestone = as_text(keys.get("milestone"))
    if milestone:
        with_refs["milestone"] = _ref(bundle, milestone, "Milestone")
    with_refs["depends_on"] = [_ref(bundle, name, "Task") for name in as_texts(keys.get("depends_on"))]
    with_refs["needs"] = [_ref(bundle, name, "Task", "Spec", "Project") for name in as_texts(keys.get("needs"))]
    return with_refs


def _ref(bundle: Bundle, name: str, *types: str) -> str:
    node_name, hash_sign, fragment = name.partition("#")
    node = resolver.find_node([bundle], node_name, types).node
    if "#" in node.path or not values.is_exact(node.path):
        raise Refusal(f"no ref can name {bundle.full(node.path)}", "rename it to letters, digits and hyphens")
    return f"/{node.path}{hash_sign}{fragment}"


def _with_writable_paths(keys: Values) -> Values:
    with_paths = dict(keys)
    for key in ("scope", "rails"):
        with_paths[key] = [values.as_glob(path) for path in as_texts(keys.get(key))]
    return with_paths


def _with_defaults(kind: str, keys: Values) -> Values:
    with_defaults = dict(keys)
    if kind == "task" and not keys.get("depth"):
        with_defaults["depth"] = "standard"
    # ADD 3.6 takes `none` for a word that needs a person.
    if keys.get("sensitivity") == "none":
        with_defaults["sensitivity"] = ""
    return with_defaults


def _require_free(bundle: Bundle, path: str) -> None:
    """Some file systems ignore letter case, and a sparse checkout leaves files off the disk."""
    folder, name = os.path.split(bundle.repo.path(bundle.full(path)))
    taken = [other.lower() for other in disk.names(folder)]
    if name in taken or bundle.has(path):
        raise Refusal(f"{bundle.full(path)} is there already", "edit it, or choose another slug")


def _require_ready_to_freeze(editor: NodeEditor) -> None:
    for check in contract.checks(editor.node):
        if check.is_placeholder:
            raise editor.refusal("create", f"{check.test} is a placeholder", "give the test's name after `=>`")
    for objection in freeze_rule.objections(editor.view, editor.node):
        line = editor.node.lines[objection.line - 1]
        raise editor.refusal("create", objection.message, "reword that --rule, --reject or --goal", line)
