"""Finding the node that a person names."""

import os

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.errors import Failure
from add_git.load.bundle import Bundle
from add_git.text import suggestion


def find(bundles: list[Bundle], name: str, types: tuple[str, ...] = ("Task",)) -> tuple[Bundle, Node]:
    """`name` is a slug, a concept id or a path."""
    found = [(bundle, node) for bundle in bundles for node in _named(bundle, name, types)]
    for bundle, node in found:
        need_readable(bundle, [node])
    kinds = " or ".join(types).lower()
    matches = [(bundle, node) for bundle, node in found if node.type in types]
    if len(matches) > 1 and (here := _around_here([bundle for bundle, _ in matches])):
        matches = [each for each in matches if each[0] is here]
    if len(matches) > 1:
        paths = (bundle.full(node.path) for bundle, node in matches)
        raise Failure(f"`{name}` names more than one {kinds}", "give its path", *paths)
    if not matches:
        slugs = (node.slug for bundle in bundles for node in bundle.main_nodes if node.type in types)
        raise Failure(f"there is no {kinds} `{name}`{suggestion(layout.slug(name), slugs)}", "give a slug or a path")
    return matches[0]


def open_tasks(bundle: Bundle) -> list[Node]:
    need_readable(bundle, bundle.main_nodes)
    return [task for task in bundle.tasks if task.is_open_task]


def need_readable(bundle: Bundle, nodes: list[Node]) -> None:
    """An answer that left out an unreadable task could be a false all-clear."""
    for node in nodes:
        if node.problem and node.body_start:
            raise Failure(f"{bundle.full(node.path)}:{node.problem.line}: {node.problem.message}", node.problem.fix)


def _around_here(bundles: list[Bundle]) -> Bundle | None:
    """The bundle whose parent is the closest folder above the current one."""
    here = os.path.join(os.path.realpath("."), "")
    above = [
        each for each in bundles if here.startswith(os.path.join(os.path.normpath(each.repo.path(each.parent)), ""))
    ]
    return max(above, key=lambda bundle: len(bundle.parent), default=None)


def nearest(bundles: list[Bundle]) -> Bundle:
    """The bundle that a command means when it names no node."""
    if found := bundles[0] if len(bundles) == 1 else _around_here(bundles):
        return found
    raise Failure(
        "there are several bundles", "run this in the folder that holds one", *(each.root for each in bundles)
    )


def _named(bundle: Bundle, name: str, types: tuple[str, ...]) -> list[Node]:
    file = name if name.endswith(".md") else f"{name}.md"
    from_here = os.path.relpath(os.path.realpath(file), bundle.repo.root).replace(os.sep, "/")
    paths = {file.lstrip("/"), *bundle.own([file, from_here])}
    if "/" not in name and "Task" in types and (usual := bundle.node(f"tasks/{file}")):
        return [usual, *bundle.nodes([f"milestones/{file}"] if "Milestone" in types else [])]
    if "/" not in name:
        paths |= {path for path in bundle.files if path.endswith(f"/{file}") and not layout.record_owner(path)}
    return bundle.nodes(paths)
