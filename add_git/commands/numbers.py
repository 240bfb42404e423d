"""Numbers for receipts and lessons that no worktree or branch of this clone has used."""

import os

from add_git import disk
from add_git.bundle import layout, lessons
from add_git.bundle.node import Node
from add_git.git import worktrees
from add_git.git.snapshot import Tree
from add_git.load.bundle import Bundle
from add_git.text import decode


def _on_branches(bundle: Bundle, path: str) -> set[str]:
    """The objects that the branches have at a path."""
    commits = {ref.commit for ref in bundle.repo.refs("refs/heads", "refs/remotes").values()}
    return {found for commit in commits if (found := bundle.repo.objects.find(commit, bundle.full(path)))}


def _on_disks(bundle: Bundle, path: str) -> list[str]:
    return [os.path.join(tree.path, bundle.full(path)) for tree in worktrees.listed(bundle.repo)]


def next_receipt(bundle: Bundle, task: Node) -> str:
    folder = layout.runs_folder(task.path)
    names = [name for path in _on_disks(bundle, folder) for name in disk.names(path)]
    names += [name for tree in _on_branches(bundle, folder) for name in Tree(bundle.repo, tree).files("")]
    names += [stamp.text("receipt").rpartition("/")[2] for stamp in task.stamps if stamp.act == "run"]
    return layout.next_record(folder, (f"{folder}/{name}" for name in names))


def next_lesson(bundle: Bundle, spec: Node) -> int:
    texts = [disk.read(path) or "" for path in _on_disks(bundle, spec.path)]
    texts += map(decode, bundle.repo.objects.read(sorted(_on_branches(bundle, spec.path))))
    return max(lessons.highest(Node(spec.path, text)) for text in (spec.source, *texts)) + 1
