"""Checks of a bundle's form: conformance, conventions, what merges leave behind, and the compiled files."""

import posixpath
import re
from collections.abc import Iterator

from add_git.base.errors import Refusal
from add_git.base.finding import Finding
from add_git.base.text import plain, suggestion
from add_git.bundle import contract, layout, lessons, schema
from add_git.bundle.markers import first_conflict, outside_fences
from add_git.bundle.milestones import criteria
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.refs import Edge, edges, fragment, leaves
from add_git.bundle.schema import KNOWN_KEYS, REQUIRED_KEYS
from add_git.merge.compile import compiled_texts, recompile
from add_git.work import freeze_rule, resolver
from add_git.work.store import Store, cycles
from add_git.work.unreadable import frontmatter_finding
from add_git.work.view import BundleView

_LINK = r"""(?x)
    \]\( <?
    ([^()\s<>\#:]+\.md)    # The file. With no colon, it is no URL.
    (?:\#[^()\s]*)?        # A fragment.
    >? (?:[ ]+"[^"]*")?    # A title.
    \)
"""
_CODE_SPAN = r"`[^`]*`"


# Conformance


def conformance_errors(view: BundleView) -> Iterator[Finding]:
    """ABF-1 defines three errors, all in frontmatter. The rest of conformance is information."""
    for node in view.nodes:
        if node.path not in layout.COMPILED:
            yield from _unreadable_or_untyped(view, node)
        for edge in edges(node.path, node.values):
            if _leaves_bundle(view, edge):
                message = f"`{edge.ref}` leads out of the bundle"
                fix = "point it at a node, such as /tasks/<slug>.md, or remove it"
                line = node.line(edge.key, edge.item)
                yield view.finding("edge_out_of_bundle", node.path, line, message, fix, subject=edge.ref)


def conformance_infos(view: BundleView) -> Iterator[Finding]:
    for node in view.nodes:
        if node.path in (layout.INDEX, layout.LOG):
            yield from _undeclared_compiled_file(view, node)
            continue
        if node.problem or not node.type:
            continue
        yield from _type_and_keys(view, node)
        yield from _unresolved_edges(view, node)
        if node.type == "Task":
            yield from freeze_rule.illegal_referents(view, node)
        yield from _broken_links(view, node)


def _unreadable_or_untyped(view: BundleView, node: Node) -> Iterator[Finding]:
    unreadable = frontmatter_finding(view.bundle, node)
    if unreadable:
        yield unreadable
    elif not node.type:
        fix = "add a line such as `type: Task`"
        yield view.finding("type_empty", node.path, node.line("type"), "the node has no type", fix)


def _leaves_bundle(view: BundleView, edge: Edge) -> bool:
    bundle = view.bundle
    end = bundle.followed(edge.path)
    if not leaves(end):
        return False
    # A path may climb out and come back in by the bundle's own name.
    from_root = posixpath.normpath(posixpath.join(bundle.root, end))
    return not from_root.startswith(f"{bundle.root}/")


def _undeclared_compiled_file(view: BundleView, node: Node) -> Iterator[Finding]:
    body = node.body
    if not body.strip():
        return
    if layout.COMPILED_MARK not in body:
        message = f"it has a body but no `{layout.COMPILED_MARK}` marker, so it is not recompiled"
        fix = f"put <!-- {layout.COMPILED_MARK} --> above the compiled part"
        yield view.finding("compiled_undeclared", node.path, node.body_start + 1, message, fix)
        return
    attribute_lines = plain(view.bundle.text(layout.ATTRIBUTES) or "").split("\n")
    if not any(line.lstrip(" /").startswith(node.path) for line in attribute_lines):
        message = f"no line of {layout.ATTRIBUTES} starts with its name"
        yield view.finding("compiled_undeclared", node.path, 1, message, "add-git install")


def _type_and_keys(view: BundleView, node: Node) -> Iterator[Finding]:
    node_type = node.text("type")
    if node_type not in REQUIRED_KEYS:
        message = f"`{node_type}` is not a type of ABF-1{suggestion(node_type, REQUIRED_KEYS)}"
        fix = f"use one of {', '.join(REQUIRED_KEYS)}"
        yield view.finding("unknown_type", node.path, node.line("type"), message, fix)
        return
    yield from _unknown_keys(view, node, node_type)
    yield from _missing_keys(view, node, node_type)


def _unknown_keys(view: BundleView, node: Node, node_type: str) -> Iterator[Finding]:
    known = KNOWN_KEYS[node_type]
    # Asking for the fields reads the frontmatter a second time, with line numbers.
    if known.issuperset(node.written):
        return
    for field in node.fields:
        if field.key not in known:
            message = f"a {node_type} has no key `{field.key}`{suggestion(field.key, known)}"
            fix = "correct its spelling, or leave it if it is your own"
            yield view.finding("unknown_key", node.path, field.span.start + 1, message, fix, subject=field.key)


def _missing_keys(view: BundleView, node: Node, node_type: str) -> Iterator[Finding]:
    for key in REQUIRED_KEYS[node_type]:
        if node.values.get(key) or _may_lack(node, node_type, key):
            continue
        message = f"a {node_type} should have `{key}`"
        yield view.finding("missing_key", node.path, 1, message, f"add `{key}:` to the frontmatter", subject=key)


def _may_lack(node: Node, node_type: str, key: str) -> bool:
    if key == "goal":
        return contract.card_goal(node) is not None
    # In ADD 4.x a persona has a title in place of a name, and a vibe only if its author likes.
    if node_type == "Persona":
        return bool(node.values.get("title")) and "name" not in node.values
    # In ADD 4.x, which generates nothing, a spec is known by its lens.
    return node_type == "Spec" and key == "title" and "generated" not in node.values


def _unresolved_edges(view: BundleView, node: Node) -> Iterator[Finding]:
    for edge in edges(node.path, node.values):
        lacking = _what_edge_lacks(view, edge)
        if lacking and not _leaves_bundle(view, edge):
            message = f"`{edge.ref}` names no {lacking}"
            fix = "correct the ref, or create what it names"
            line = node.line(edge.key, edge.item)
            yield view.finding("edge_unresolved", node.path, line, message, fix, subject=edge.ref)


def _what_edge_lacks(view: BundleView, edge: Edge) -> str:
    bundle = view.bundle
    target = bundle.node(bundle.followed(edge.target(bundle.has)))
    if target is None:
        return "node"
    if edge.fragment and fragment(target, edge.fragment) is None:
        return "key, heading or lesson"
    return ""


def _broken_links(view: BundleView, node: Node) -> Iterator[Finding]:
    if "](" not in node.body:
        return
    for index, line in outside_fences(node.lines, node.body_start):
        for link in re.findall(_LINK, re.sub(_CODE_SPAN, "", line)):
            if not _leads_to_a_file(view, node, link):
                message = f"the link to `{link}` leads to no file"
                fix = "correct or remove it"
                yield view.finding("broken_md_link", node.path, index + 1, message, fix, subject=link)


def _leads_to_a_file(view: BundleView, node: Node, link: str) -> bool:
    # A commit hook loads this module but never gets here, and urllib is slow to import.
    from urllib.parse import unquote

    bundle = view.bundle
    folders = [posixpath.dirname(bundle.full(node.path))]
    if link.startswith("/"):
        folders = [bundle.root, ""]
    relative = unquote(link).lstrip("/")
    return any(bundle.snapshot.exists(posixpath.normpath(posixpath.join(folder, relative))) for folder in folders)


# Conventions


def convention_infos(view: BundleView) -> Iterator[Finding]:
    """What ABF-1 asks beyond types, keys and refs."""
    yield from _no_project(view)
    for node in view.nodes:
        if node.path == layout.INDEX:
            yield from _other_version(view, node)
        elif node.path != layout.LOG and not node.problem:
            yield from _conventions_of(view, node)
    yield from _orphan_receipts(view)


def _no_project(view: BundleView) -> Iterator[Finding]:
    if not view.looks_at(layout.PROJECT) or not view.bundle.exists or _project(view):
        return
    fix = f"write {layout.PROJECT} with `type: Project`, a title and a goal"
    yield view.finding("bundle_shape", layout.PROJECT, 1, "the bundle has no Project", fix, subject="Project")


def _project(view: BundleView) -> Node | None:
    """PROJECT.md comes first, and spares reading every node. If it cannot be read, that is reported already."""
    usual = view.bundle.node(layout.PROJECT)
    if usual and (usual.type in ("Project", "") or usual.problem):
        return usual
    return next((node for node in view.bundle.main_nodes if node.type == "Project"), None)


def _other_version(view: BundleView, index: Node) -> Iterator[Finding]:
    version = index.word("abf_version")
    if version and version.partition(".")[0] != schema.MAJOR_VERSION:
        message = f"`abf_version` is {version}, and add-git reads {schema.MAJOR_VERSION}.x"
        fix = "correct it, or use a tool that reads that version"
        yield view.finding("unknown_value", index.path, index.line("abf_version"), message, fix, subject="abf_version")


def _conventions_of(view: BundleView, node: Node) -> Iterator[Finding]:
    yield from _unknown_values(view, node)
    yield from _misplaced(view, node)
    if node.type == "Project":
        yield from _second_project(view, node)
    elif node.type == "Task":
        yield from _long_card(view, node)
    elif node.type == "Milestone":
        yield from _unmapped_criteria(view, node)


def _unknown_values(view: BundleView, node: Node) -> Iterator[Finding]:
    for key, known in schema.KNOWN_VALUES.get(node.type, {}).items():
        value = node.word(key)
        if value and value not in known:
            message = f"`{value}` is not a {key} of a {node.type}{suggestion(value, known)}"
            fix = f"use one of {', '.join(known)}"
            yield view.finding("unknown_value", node.path, node.line(key), message, fix, subject=key)


def _misplaced(view: BundleView, node: Node) -> Iterator[Finding]:
    if node.type in schema.FOLDERS and not node.path.startswith(schema.FOLDERS[node.type]):
        folder = schema.FOLDERS[node.type]
    elif node.type in schema.RECORD_FOLDERS and schema.RECORD_FOLDERS[node.type] not in node.path:
        folder = f"tasks/<slug>{schema.RECORD_FOLDERS[node.type]}"
    else:
        return
    message = f"this {node.type} is not in {folder}"
    fix = "move it there and correct the refs to it, or correct its type"
    yield view.finding("bundle_shape", node.path, node.line("type"), message, fix)


def _second_project(view: BundleView, node: Node) -> Iterator[Finding]:
    first = _project(view)
    if first and first.path != node.path:
        message = f"the bundle has a Project already, in {first.path}"
        fix = "join the two, or give this one another type"
        yield view.finding("bundle_shape", node.path, node.line("type"), message, fix)


def _long_card(view: BundleView, task: Node) -> Iterator[Finding]:
    card = task.section("CARD")
    length = sum(1 for line in card.lines if line.strip())
    if length > schema.MAX_CARD_LINES:
        message = f"the CARD has {length} lines, and should have at most {schema.MAX_CARD_LINES}"
        yield view.finding("card_too_long", task.path, card.start + 1, message, "move the detail to PLAN")


def _unmapped_criteria(view: BundleView, milestone: Node) -> Iterator[Finding]:
    for criterion in criteria(milestone):
        if criterion.struck:
            continue
        for name in criterion.tasks:
            if not any(node.type == "Task" or node.problem for node in resolver.nodes_named(view.bundle, name)):
                message = f"this criterion names `{name}`, which is no task"
                fix = "correct the name, or create the task"
                yield view.finding("criterion_unmapped", milestone.path, criterion.line, message, fix, subject=name)


def _orphan_receipts(view: BundleView) -> Iterator[Finding]:
    citations = {cited(node, stamp) for node in view.stamped_nodes for stamp in node.stamps}
    # The stamps of a task that cannot be read are not known.
    unreadable = {node.path for node in view.nodes if node.problem}
    for node in view.nodes:
        if node.type == "Run" and node.path not in citations and layout.record_owner(node.path) not in unreadable:
            message = "no stamp cites this receipt, so it does not count"
            fix = "delete it, or put back the stamp that cited it"
            yield view.finding("orphan_receipt", node.path, 1, message, fix)


# What merges leave behind


def conflict_markers(view: BundleView) -> Iterator[Finding]:
    texts = {node.path: node.source for node in view.nodes}
    for name in (layout.GRAPH, layout.ATTRIBUTES):
        if view.looks_at(name):
            texts[name] = view.bundle.text(name) or ""

    for path, text in texts.items():
        if "<<<<<<<" not in text and ">>>>>>>" not in text:
            continue
        line = first_conflict(plain(text).split("\n"))
        if not line:
            continue
        fix = "keep what is right of each side, and remove the markers"
        if path == layout.GRAPH:
            fix = "add-git sync"
        subject = str(text.count("<<<<<<<"))
        yield view.finding("conflict_markers", path, line, "a merge was left unresolved", fix, subject=subject)


def duplicate_lessons(view: BundleView) -> Iterator[Finding]:
    for node in view.nodes:
        if node.type == "Spec":
            yield from _duplicates_in(view, node)


def dependency_cycles(store: Store) -> Iterator[Finding]:
    """Tasks or tickets that wait for each other in a circle."""
    for cycle in cycles(store.waits_for()):
        place = store.place_of_wait(cycle[0], cycle[1])
        chain = " -> ".join(cycle)
        message = f"these wait for each other: {chain}"
        fix = "remove one of the refs or edges by which they wait"
        yield Finding("dependency_cycle", place.path, place.line, message, fix, subject=chain)


def stale_compiled_files(view: BundleView) -> Iterator[Finding]:
    current = compiled_texts(view.bundle)
    try:
        behind = recompile(view.bundle, current).behind
    except Refusal as refusal:
        message = "it cannot be compared with its nodes, since one cannot be read"
        yield view.finding("compiled_stale", next(iter(current)), 1, message, refusal.fix, *refusal.details)
        return
    for name in behind:
        yield view.finding("compiled_stale", name, 1, "it differs from a fresh compile", "add-git sync")


def _duplicates_in(view: BundleView, spec: Node) -> Iterator[Finding]:
    line_by_id: dict[str, int] = {}
    # The newest lessons stand first, and it is the newer of two that should take another id.
    for lesson in reversed(lessons.deltas(spec)):
        if not lesson.id:
            continue
        if lesson.id not in line_by_id:
            line_by_id[lesson.id] = lesson.line
            continue
        free_number = lessons.highest(spec) + 1
        message = f"{lesson.id} is also the id of the lesson on line {line_by_id[lesson.id]}"
        fix = f"call this one {lesson.id[0]}{free_number}, and set delta_seq to {free_number}"
        yield view.finding("duplicate_lesson_id", spec.path, lesson.line, message, fix, subject=lesson.id)
