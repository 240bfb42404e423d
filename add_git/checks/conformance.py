"""Conformance, as ABF-1 defines it: three errors, all in frontmatter, and the rest information."""

import posixpath
import re
from collections.abc import Iterator

from add_git.bundle import contract, layout
from add_git.bundle.edges import Edge, edges, leaves
from add_git.bundle.fragments import fragment
from add_git.bundle.node import Node
from add_git.bundle.schema import KNOWN_KEYS, REQUIRED_KEYS
from add_git.findings.finding import Finding
from add_git.frontmatter.markers import outside_fences
from add_git.text import plain, suggestion
from add_git.work.view import BundleView

_LINK = re.compile(r"\]\(<?([^()\s<>#:]+\.md)(?:#[^()\s]*)?>?(?: +\"[^\"]*\")?\)")


def errors(view: BundleView) -> Iterator[Finding]:
    for node in view.nodes:
        exempt = node.path in layout.COMPILED
        if node.problem and not exempt:
            yield view.finding(
                "missing_frontmatter", node.path, node.problem.line, node.problem.message, node.problem.fix
            )
        elif not node.type and not exempt:
            fix = "add a line such as `type: Task`"
            yield view.finding("type_empty", node.path, node.line("type"), "the node has no type", fix)
        for edge in edges(node.path, node.values):
            if _escapes(view, edge):
                message = f"`{edge.ref}` leads out of the bundle"
                fix = "point it at a node, such as /tasks/<slug>.md, or remove it"
                line = node.line(edge.key, edge.item)
                yield view.finding("edge_out_of_bundle", node.path, line, message, fix, subject=edge.ref)


def _escapes(view: BundleView, edge: Edge) -> bool:
    bundle = view.bundle
    end = bundle.followed(edge.path)
    # A path may climb out and come back in by the bundle's own name.
    return leaves(end) and not posixpath.normpath(posixpath.join(bundle.root, end)).startswith(f"{bundle.root}/")


def infos(view: BundleView) -> Iterator[Finding]:
    for node in view.nodes:
        if node.path in (layout.INDEX, layout.LOG):
            yield from _declared(view, node)
        elif node.type and not node.problem:
            yield from _keys(view, node)
            yield from _unresolved(view, node)
            yield from _referents(view, node) if node.type == "Task" else ()
            yield from _links(view, node)


def _keys(view: BundleView, node: Node) -> Iterator[Finding]:
    if (written := node.text("type")) not in REQUIRED_KEYS:
        message = f"`{written}` is not a type of ABF-1{suggestion(written, REQUIRED_KEYS)}"
        yield view.finding(
            "unknown_type", node.path, node.line("type"), message, f"use one of {', '.join(REQUIRED_KEYS)}"
        )
        return
    known = KNOWN_KEYS[written]
    for field in node.fields if not known.issuperset(node.written) else ():
        if field.key not in known:
            message = f"a {written} has no key `{field.key}`{suggestion(field.key, known)}"
            fix = "correct its spelling, or leave it if it is your own"
            yield view.finding("unknown_key", node.path, field.span.start + 1, message, fix, subject=field.key)
    for key in REQUIRED_KEYS[written]:
        if not node.values.get(key) and not (key == "goal" and contract.card_goal(node)):
            message = f"a {written} should have `{key}`"
            yield view.finding("missing_key", node.path, 1, message, f"add `{key}:` to the frontmatter", subject=key)


def _unresolved(view: BundleView, node: Node) -> Iterator[Finding]:
    for edge in edges(node.path, node.values):
        target = view.bundle.node(view.bundle.followed(edge.target(view.bundle.has)))
        if (not target or (edge.fragment and fragment(target, edge.fragment) is None)) and not _escapes(view, edge):
            message = f"`{edge.ref}` names no {'key, heading or lesson' if target else 'node'}"
            fix = "correct the ref, or create what it names"
            yield view.finding(
                "edge_unresolved", node.path, node.line(edge.key, edge.item), message, fix, subject=edge.ref
            )


def _referents(view: BundleView, node: Node) -> Iterator[Finding]:
    for line, message, fix in contract.illegal_referents(node):
        yield view.finding("covers_referent", node.path, line, message, fix, subject=message)


def _links(view: BundleView, node: Node) -> Iterator[Finding]:
    if "]" not in (body := node.body) or "](" not in body:
        return
    for at, line in outside_fences(node.lines, node.body_start):
        for link in _LINK.findall(re.sub(r"`[^`]*`", "", line)) if "](" in line else ():
            if not _leads_somewhere(view, node, link):
                message = f"the link to `{link}` leads to no file"
                yield view.finding("broken_md_link", node.path, at + 1, message, "correct or remove it", subject=link)


def _leads_somewhere(view: BundleView, node: Node, link: str) -> bool:
    from urllib.parse import unquote

    bundle = view.bundle
    folders = [bundle.root, ""] if link.startswith("/") else [posixpath.dirname(bundle.full(node.path))]
    paths = (posixpath.normpath(posixpath.join(folder, unquote(link).lstrip("/"))) for folder in folders)
    return any(map(bundle.snapshot.exists, paths))


def _declared(view: BundleView, node: Node) -> Iterator[Finding]:
    body = node.body
    if not body.strip():
        return
    attributes = plain(view.bundle.text(layout.ATTRIBUTES) or "").split("\n")
    if layout.COMPILED_MARK not in body:
        message = f"it has a body but no `{layout.COMPILED_MARK}` marker, so it is not recompiled"
        fix = f"put <!-- {layout.COMPILED_MARK} --> above the compiled part"
        yield view.finding("compiled_undeclared", node.path, node.body_start + 1, message, fix)
    elif not any(line.lstrip(" /").startswith(node.path) for line in attributes):
        message = f"no line of {layout.ATTRIBUTES} starts with its name"
        yield view.finding("compiled_undeclared", node.path, 1, message, "add-git install")
