"""What ABF-1 asks beyond types, keys and refs. All of it is information."""

from collections.abc import Iterator

from add_git.bundle import layout, schema
from add_git.bundle.criteria import criteria
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.findings.finding import Finding
from add_git.text import suggestion
from add_git.work import resolver
from add_git.work.view import BundleView


def infos(view: BundleView) -> Iterator[Finding]:
    yield from _no_project(view)
    for node in view.nodes:
        if node.path == layout.INDEX:
            yield from _other_version(view, node)
        elif node.path != layout.LOG and not node.problem:
            yield from _of_node(view, node)
    yield from _orphan_receipts(view)


def _of_node(view: BundleView, node: Node) -> Iterator[Finding]:
    yield from _unknown_values(view, node)
    yield from _misplaced(view, node)
    if node.type == "Project":
        yield from _second_project(view, node)
    elif node.type == "Task":
        yield from _long_card(view, node)
    elif node.type == "Milestone":
        yield from _unmapped_criteria(view, node)


def _other_version(view: BundleView, index: Node) -> Iterator[Finding]:
    version = index.word("abf_version")
    if version and version.partition(".")[0] != schema.MAJOR_VERSION:
        message = f"`abf_version` is {version}, and add-git reads {schema.MAJOR_VERSION}.x"
        fix = "correct it, or use a tool that reads that version"
        yield view.finding("unknown_value", index.path, index.line("abf_version"), message, fix, subject="abf_version")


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


def _project(view: BundleView) -> Node | None:
    """PROJECT.md comes first, and spares reading every node. If it cannot be read, that is reported already."""
    usual = view.bundle.node(layout.PROJECT)
    if usual and (usual.type in ("Project", "") or usual.problem):
        return usual
    return next((node for node in view.bundle.main_nodes if node.type == "Project"), None)


def _no_project(view: BundleView) -> Iterator[Finding]:
    if not view.looks_at(layout.PROJECT) or not view.bundle.exists or _project(view):
        return
    fix = f"write {layout.PROJECT} with `type: Project`, a title and a goal"
    yield view.finding("bundle_shape", layout.PROJECT, 1, "the bundle has no Project", fix, subject="Project")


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
