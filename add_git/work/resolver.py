"""Which node or work item a name means. Every command, hook and branch name goes by these rules."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.text import suggestion
from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.bundle.scope import within
from add_git.git.repository import Repository
from add_git.work.bundle import Bundle
from add_git.work.change import Version
from add_git.work.store import Item, Store
from add_git.work.unreadable import broken_nodes, frontmatter_finding, require_none

TASK = ("Task",)


class StoredItem(NamedTuple):
    """A work item, with the store that has it."""

    store: Store
    item: Item


def nodes_named(bundle: Bundle, name: str, types: Sequence[str] = TASK) -> list[Node]:
    """The nodes that a slug, a concept id or a path could mean. They may be unreadable, or of another type."""
    file = name.removesuffix(".md") + ".md"
    if name.startswith(":/"):
        return bundle.nodes(bundle.own([file.removeprefix(":/")]))
    is_slug = "/" not in name
    # A hook asks for one task, so the bundle is listed only if that is not where its slug says.
    if is_slug and "Task" in types and bundle.has(f"tasks/{file}"):
        return bundle.nodes(f"{kind.lower()}s/{file}" for kind in types)

    paths = {file.lstrip("/"), *bundle.own([file, _from_root(bundle.repo, file)])}
    nodes = bundle.nodes(paths)
    if nodes and not is_slug:
        return nodes
    if is_slug:
        nodes = bundle.nodes([*paths, *_files_ending(bundle, file)])
    return nodes or bundle.nodes(_files_in_any_case(bundle, file))


def _files_ending(bundle: Bundle, file: str) -> list[str]:
    return [path for path in bundle.files if path.endswith(f"/{file}") and not layout.record_owner(path)]


def _files_in_any_case(bundle: Bundle, file: str) -> list[str]:
    ending = "/" + file.lstrip("/").lower()
    alike = [path for path in bundle.files if f"/{bundle.full(path)}".lower().endswith(ending)]
    return [path for path in alike if not layout.record_owner(path)]


def find_node(bundles: Sequence[Bundle], name: str, types: Sequence[str] = TASK) -> Version:
    """The one node of these types that has the name."""
    found = look_up_node(bundles, name, types)
    if found:
        return found
    _require_frontmatter(bundles, name, types)
    raise _unknown_name(name, " or ".join(types).lower(), _slugs(bundles, types))


def look_up_node(bundles: Sequence[Bundle], name: str, types: Sequence[str]) -> Version | None:
    """Like `find_node`, but there may be none."""
    matches = _nodes_of_types(bundles, name, types)
    if not matches:
        return None
    folder = _closest_folder(bundles[0].repo, [match.bundle.parent for match in matches])
    if folder is not None:
        matches = [match for match in matches if match.bundle.parent == folder]
    if len(matches) > 1:
        kinds = " or ".join(types).lower()
        raise ambiguous_name(name, kinds, [match.bundle.full(match.node.path) for match in matches])
    return matches[0]


def _nodes_of_types(bundles: Sequence[Bundle], name: str, types: Sequence[str]) -> list[Version]:
    matches = []
    for bundle in bundles:
        nodes = nodes_named(bundle, name, types)
        require_none(broken_nodes(bundle, nodes))
        matches += [Version(bundle, node) for node in nodes if node.type in types]
    return matches


def _require_frontmatter(bundles: Sequence[Bundle], name: str, types: Sequence[str]) -> None:
    """A file of that name whose frontmatter is not found has no type, but it is the one that was meant."""
    for bundle in bundles:
        for node in nodes_named(bundle, name, types):
            finding = frontmatter_finding(bundle, node)
            if finding:
                raise finding.as_failure()


def _slugs(bundles: Sequence[Bundle], types: Sequence[str]) -> list[str]:
    slugs = []
    for bundle in bundles:
        slugs += [node.slug for node in bundle.main_nodes if node.type in types]
    return slugs


def look_up_item(stores: Sequence[Store], name: str) -> StoredItem | None:
    """The work item that has the name, in any store. A bundle's task comes before a ticket."""
    matches = _items_named(stores, name)
    if not matches:
        return None
    kind = type(matches[0].store)
    matches = [match for match in matches if type(match.store) is kind]

    folder = _closest_folder(stores[0].snapshot.repo, [match.store.folder for match in matches])
    if folder is not None:
        matches = [match for match in matches if match.store.folder == folder]
    if len(matches) > 1:
        raise ambiguous_name(name, "task", [match.item.path for match in matches])
    return matches[0]


def find_item(stores: Sequence[Store], name: str, source: str = "") -> StoredItem:
    """Like `look_up_item`, but the item must be there. `source` is what gave the name, such as `--task`."""
    found = look_up_item(stores, name)
    if found:
        return found
    for store in stores:
        require_no_absence(store, name)
    known = [item.id for store in stores for item in store.items]
    raise _unknown_name(name, "task", known, source)


def items_of_branch(stores: Sequence[Store], branch: str) -> list[StoredItem]:
    """The items that a branch such as `task/price` names. Two bundles may each have one."""
    matches = []
    for store in stores:
        item = store.item_of_branch(branch)
        if item:
            matches.append(StoredItem(store, item))
    return matches


def require_no_absence(store: Store, name: str) -> None:
    """Stop if the item may be in a file that cannot be read."""
    absence = store.absence(name)
    if absence:
        raise absence.as_failure()


def _items_named(stores: Sequence[Store], name: str) -> list[StoredItem]:
    matches = []
    for store in stores:
        item = store.item(name)
        if item:
            matches.append(StoredItem(store, item))
    return matches


def nearest_bundle(bundles: Sequence[Bundle]) -> Bundle:
    """The bundle that a command means when it names no node."""
    if len(bundles) == 1:
        return bundles[0]
    folder = _closest_folder(bundles[0].repo, [bundle.parent for bundle in bundles])
    for bundle in bundles:
        if bundle.parent == folder:
            return bundle
    roots = [bundle.root for bundle in bundles]
    raise Failure("there are several bundles", "run this in the folder that holds one", *roots)


def _closest_folder(repo: Repository, folders: Sequence[str]) -> str | None:
    """Of these folders of the repository, the closest one at or above the current folder."""
    here = _from_root(repo, ".")
    above = [folder for folder in folders if within(here, folder)]
    return max(above, key=len, default=None)


def _from_root(repo: Repository, path: str) -> str:
    """A path that was given from the current folder, as git names it."""
    return repo.relative(os.path.realpath(path))


def _unknown_name(name: str, kinds: str, known: Sequence[str], source: str = "") -> Failure:
    message = f"there is no {kinds} `{name}`"
    if source:
        message += f", which {source} names"
    message += suggestion(layout.slug(name), known)
    return Failure(message, "give a slug or a path; add-git status lists the open tasks")


def ambiguous_name(name: str, kinds: str, paths: Sequence[str]) -> Failure:
    return Failure(f"`{name}` names more than one {kinds}", "give its path", *(f":/{path}" for path in paths))
