"""Citations of a lesson whose id has since gone to another."""

from collections.abc import Iterator

from add_git.bundle import lessons
from add_git.bundle.citations import Citation, citations
from add_git.bundle.node import Node
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.work.view import BundleView


def _ids(spec: Node | None) -> dict[str, str]:
    """Each lesson's id, by its text."""
    return {lesson.text: lesson.id for lesson in lessons.deltas(spec)} if spec else {}


def moved(view: BundleView, change: Change) -> Iterator[Finding]:
    bundle, vacated = view.bundle, set()
    for old in (*change.earlier(), *change.on_the_way()):
        if old.node.type == "Spec":
            now = _ids(bundle.node(old.node.path))
            vacated |= {(old.node.path, was) for text, was in _ids(old.node).items() if now.get(text, was) != was}
    for node in bundle.main_nodes if vacated else ():
        for citation in citations(node):
            if citation[:2] in vacated:
                yield from since(view, _written_in(change, node, citation), node, citation)


def since(view: BundleView, then: Bundle, node: Node, citation: Citation) -> Iterator[Finding]:
    """The finding, if the lesson that had the cited id in an earlier version now has another."""
    spec = then.node(citation.spec)
    meant = spec and lessons.named(spec, citation.id)
    if meant and (its_id := _ids(view.bundle.node(citation.spec)).get(meant.text, citation.id)) != citation.id:
        message, fix = (
            f"when this was written, {citation.id} was the lesson that is now {its_id}",
            f"cite {its_id} here",
        )
        yield view.finding("citation_moved", node.path, citation.line, message, fix, meant.text, subject=citation.id)


def _written_in(change: Change, node: Node, citation: Citation) -> Bundle:
    """The version in which the citing line, as it stands, was written."""
    line = node.lines[citation.line - 1].strip()

    def has_line(version: Node) -> bool:
        return any(line == other.strip() for other in version.lines)

    old = change.before(node)
    if old and has_line(old.node):
        return old.bundle
    versions = [version.bundle for version in change.on_the_way(node.path) if has_line(version.node)]
    return versions[-1] if versions else change.tip
