"""Citations of a lesson whose id has since gone to another lesson."""

from collections.abc import Iterator

from add_git.bundle import lessons
from add_git.bundle.citations import Citation, citations
from add_git.bundle.node import Node, per_node
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.work.view import BundleView


def in_change(view: BundleView, change: Change) -> Iterator[Finding]:
    yield from _in_commit_being_copied(view)
    given_up = _ids_given_up(view, change)
    if not given_up:
        return
    for node in view.bundle.main_nodes:
        for citation in citations(node):
            if (citation.spec, citation.id) in given_up:
                yield from since(view, _version_that_wrote(change, node, citation), node, citation)


def _in_commit_being_copied(view: BundleView) -> Iterator[Finding]:
    """A squash or a pick keeps no parent that shows what its citations meant, so this is the last chance to see."""
    repo = view.bundle.repo
    if view.bundle.snapshot.commit or not repo.head or not repo.copying:
        return
    incoming = view.bundle.at(repo.copying)
    ours = view.bundle.at(repo.head)
    for node in view.bundle.nodes(view.bundle.own(view.bundle.snapshot.changed_since(repo.head))):
        for citation in citations(node):
            line = node.lines[citation.line - 1].strip()
            if _has_line(incoming.node(node.path), line) and not _has_line(ours.node(node.path), line):
                yield from since(view, incoming, node, citation)


def since(view: BundleView, then: Bundle, node: Node, citation: Citation) -> Iterator[Finding]:
    """The finding, if the lesson that had the cited id in an earlier version now has another."""
    old_spec = then.node(citation.spec)
    if old_spec is None:
        return
    meant = lessons.named(old_spec, citation.id)
    if meant is None:
        return
    new_id = _ids_by_text(view.bundle.node(citation.spec)).get(meant.text, citation.id)
    if new_id != citation.id:
        message = f"when this was written, {citation.id} was the lesson that is now {new_id}"
        fix = f"cite {new_id} here"
        yield view.finding("citation_moved", node.path, citation.line, message, fix, meant.text, subject=citation.id)


def _ids_by_text(spec: Node | None) -> dict[str, str]:
    if spec is None:
        return {}
    return _delta_ids(spec)


@per_node
def _delta_ids(spec: Node) -> dict[str, str]:
    return {lesson.text: lesson.id for lesson in lessons.deltas(spec)}


def _ids_given_up(view: BundleView, change: Change) -> set[tuple[str, str]]:
    """The spec's path and the id, for each id that a lesson had earlier in the range and has no longer."""
    given_up = set()
    for old in [*change.earlier(), *change.on_the_way()]:
        if old.node.type != "Spec":
            continue
        current_ids = _ids_by_text(view.bundle.node(old.node.path))
        for text, old_id in _ids_by_text(old.node).items():
            if current_ids.get(text, old_id) != old_id:
                given_up.add((old.node.path, old_id))
    return given_up


def _version_that_wrote(change: Change, node: Node, citation: Citation) -> Bundle:
    """The oldest version in the range that has the citing line as it now stands."""
    citing_line = node.lines[citation.line - 1].strip()
    before = change.before(node)
    if before and citing_line in _stripped_lines(before.node):
        return before.bundle
    oldest = change.tip
    for version in change.on_the_way(node.path):
        if citing_line in _stripped_lines(version.node):
            oldest = version.bundle
    return oldest


def _has_line(node: Node | None, wanted: str) -> bool:
    return node is not None and wanted in _stripped_lines(node)


@per_node
def _stripped_lines(node: Node) -> set[str]:
    return {line.strip() for line in node.lines}
