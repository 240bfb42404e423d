"""Numbers for receipts and lessons that no worktree or branch of this clone has used."""

import os
import re

from add_git import disk
from add_git.bundle import layout, lessons
from add_git.bundle.node import Node
from add_git.git import worktrees
from add_git.git.snapshot import Tree
from add_git.load.bundle import Bundle
from add_git.text import decode


def next_receipt(bundle: Bundle, task: Node) -> str:
    """The path of the task's next receipt."""
    folder = layout.runs_folder(task.path)
    names = []
    for place in _places_in_worktrees(bundle, folder):
        names += disk.names(place)
    for tree in _objects_on_branches(bundle, folder):
        names += Tree(bundle.repo, tree).files("")
    for stamp in task.stamps:
        if stamp.act == "run":
            names.append(stamp.text("receipt").rpartition("/")[2])
    return layout.next_record(folder, [f"{folder}/{name}" for name in names])


def next_lesson(bundle: Bundle, spec: Node, letter: str) -> int:
    texts = [spec.source]
    for place in _places_in_worktrees(bundle, spec.path):
        texts.append(disk.read(place) or "")
    for data in bundle.repo.objects.read(_objects_on_branches(bundle, spec.path)):
        texts.append(decode(data))
    number = max(lessons.highest(Node(spec.path, text)) for text in texts) + 1
    # A decision, or a lesson that was moved or mistyped, has an id too.
    mentioned = set(re.findall(rf"\b{letter}\d+\b", "\n".join(texts).upper()))
    while f"{letter}{number}" in mentioned:
        number += 1
    return number


def _objects_on_branches(bundle: Bundle, path: str) -> list[str]:
    """The ids of the blobs or trees that the branches have at a path."""
    commits = {ref.commit for ref in bundle.repo.refs("refs/heads", "refs/remotes").values()}
    ids = {bundle.repo.objects.find(commit, bundle.full(path)) for commit in commits}
    return sorted(object_id for object_id in ids if object_id)


def _places_in_worktrees(bundle: Bundle, path: str) -> list[str]:
    return [os.path.join(worktree.path, bundle.full(path)) for worktree in worktrees.listed(bundle.repo)]
