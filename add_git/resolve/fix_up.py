"""What a merge still needs after the driver, which sees one file and cannot tell which side is the trunk."""

from collections.abc import Collection, Sequence

from add_git.bundle import layout
from add_git.git.operation import Joined
from add_git.git.snapshot import Tree
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import merge_file
from add_git.resolve import stage_compiled
from add_git.resolve.renumbering import Join, renumbered


def fix_up_merge(merged: Tree, parents: Sequence[str], compiling: Collection[str] = ()) -> Tree:
    """The trunk's lessons have their ids back, citations follow, and the bundles in `compiling` are recompiled."""
    tree = merged
    base = merged.repo.merge_base(*parents) if len(parents) == 2 else None
    for bundle in discovery.present(merged):
        texts = _following(bundle, Join(bundle, Joined(base, *parents))) if base else {}
        current = bundle if tree is merged else Bundle(tree, bundle.root, bundle.ignore)
        tree = stage_compiled.tree_with(current, texts, compiling=bundle.root in compiling)
    return tree


def _following(bundle: Bundle, join: Join) -> dict[str, str]:
    if not all(join.changed):
        return {}
    moves = join.renumberings({path: entry.id for path, entry in bundle.files.items() if layout.record_owner(path)})
    merges = {}
    for path in join.affected(moves):
        sides = join.texts(path)
        # Where a strategy such as `-X ours` has made its own choice, that stands.
        if merge_file(path, sides).text == bundle.text(path):
            merges[path] = merge_file(path, renumbered(path, sides, moves))
    return {} if any(each.reasons for each in merges.values()) else {path: each.text for path, each in merges.items()}
