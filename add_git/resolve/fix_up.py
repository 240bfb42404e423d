"""What a merge still needs after the driver, which sees one file and cannot tell which side is the trunk."""

from collections.abc import Collection, Sequence

from add_git.compile.stage import NewTree, Recompiled, stage_compiled, tree_with
from add_git.git import operation
from add_git.git.operation import Joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.git.uncommitted import staged_tree
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import merge_file
from add_git.resolve.bundle_merge import BundleMerge, record_blobs
from add_git.resolve.renumbering import moves_lessons_of, renumbered


def fix_up_merge(merged: Tree, parents: Sequence[str], compiling: Collection[str] = ()) -> NewTree:
    """Give the trunk's lessons their ids back, update citations, and recompile the bundles at these roots."""
    commits = _commits_of_merge(merged.repo, parents)
    tree = merged
    recompiled = []
    for bundle in discovery.present(merged):
        texts = {}
        if commits:
            texts = renumbered_nodes(bundle, BundleMerge(bundle, commits))
        current = bundle
        if tree is not merged:
            current = Bundle(tree, bundle.root, bundle.ignore)
        new = tree_with(current, texts, compiling=bundle.root in compiling)
        tree = new.tree
        recompiled += new.recompiled
    return NewTree(tree, recompiled)


def _commits_of_merge(repo: Repository, parents: Sequence[str]) -> Joined | None:
    """Return None unless there are two parents that share a history."""
    if len(parents) != 2:
        return None
    ours, theirs = parents
    base = repo.merge_base(ours, theirs)
    if not base:
        return None
    return Joined(base, ours, theirs)


def renumbered_nodes(bundle: Bundle, merge: BundleMerge) -> dict[str, str]:
    """Merge nodes again with the new numbers in them. If one would conflict, none is changed."""
    if not merge.both_changed:
        return {}
    renumberings = merge.renumberings(record_blobs(bundle))
    new_texts = {}
    for path in merge.nodes_to_renumber(renumberings):
        texts = merge.texts(path)
        merged = merge_file(path, renumbered(path, texts, renumberings))
        if bundle.text(path) == merged.text:
            continue
        if bundle.text(path) != merge_file(path, texts).text:
            # What a person or a strategy has chosen stands. In a spec, that may be other ids than these.
            if moves_lessons_of(path, renumberings):
                return {}
            continue
        if merged.reasons:
            return {}
        new_texts[path] = merged.text
    return new_texts


def stage_citations(repo: Repository) -> list[str]:
    """Do the same in the index, for a merge, squash or pick that a person commits. Return the paths that changed."""
    commits = operation.joined(repo, {})
    if not commits:
        return []
    changed: list[str] = []
    for bundle in discovery.present(staged_tree(repo)):
        texts = renumbered_nodes(bundle, BundleMerge(bundle, commits))
        stage_compiled(Recompiled(bundle, texts))
        changed += map(bundle.full, texts)
    if changed:
        operation.refresh_index(repo)
    return changed
