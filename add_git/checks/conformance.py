"""Conformance, as ABF-1 defines it: three errors, all in frontmatter, and the rest information."""

import posixpath
from collections.abc import Iterator

from add_git.bundle import contract, layout
from add_git.bundle.edges import Edge, edges, leaves
from add_git.bundle.fragments import fragment
from add_git.bundle.node import Node
from add_git.bundle.schema import KNOWN_KEYS, REQUIRED_KEYS
from add_git.checks import links
from add_git.findings.finding import Finding
from add_git.text import plain, suggestion
from add_git.work import freeze_rule
from add_git.work.unreadable import frontmatter_finding
from add_git.work.view import BundleView


def errors(view: BundleView) -> Iterator[Finding]:
    for node in view.nodes:
        if node.path not in layout.COMPILED:
            yield from _unreadable_or_untyped(view, node)
        for edge in edges(node.path, node.values):
            if _leaves_bundle(view, edge):
                message = f"`{edge.ref}` leads out of the bundle"
                fix = "point it at a node, such as /tasks/<slug>.md, or remove it"
                line = node.line(edge.key, edge.item)
                yield view.finding("edge_out_of_bundle", node.path, line, message, fix, subject=edge.ref)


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


def infos(view: BundleView) -> Iterator[Finding]:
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
        yield from links.broken(view, node)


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
