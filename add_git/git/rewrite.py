"""Making trees and commits that differ a little from others, without touching the index."""

import re
from collections.abc import Mapping, Sequence

from add_git.git import staging
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.git.uncommitted import index_copy
from add_git.text import decode


def with_files(tree: Tree, texts: Mapping[str, str | None]) -> Tree:
    """The tree with these texts in it. None takes a file out."""
    if not texts:
        return tree
    with index_copy(tree.repo) as git:
        git.text("-c", "core.splitIndex=false", "read-tree", tree.tree)
        tree.prepare(texts)
        for path, text in texts.items():
            entry = tree.entry(path)
            if text is None:
                git.text("update-index", "--force-remove", "--", path)
            else:
                staging.put(git, path, text, entry.mode if entry else staging.REGULAR)
        return Tree(tree.repo, git.text("write-tree"))


def copy_commit(repo: Repository, commit: str, tree: Tree, parents: Sequence[str] | None = None) -> str:
    """A commit with the same people and message, and this tree. With its own parents, it is signed if that one is."""
    header, _, message = decode(repo.git.call("cat-file", "commit", commit)[1]).partition("\n\n")
    people: dict[str, str] = {}
    for role, name, email, date in re.findall(r"^(author|committer) (.*?) ?<(.*)> (.*)$", header, re.M):
        role = role.upper()
        people |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email, f"GIT_{role}_DATE": f"@{date}"}
    signing = "-S" if parents is None and re.search(r"^gpgsig", header, re.M) else "--no-gpg-sign"
    parents = re.findall(r"^parent (\w+)$", header, re.M) if parents is None else parents
    options = (word for parent in parents for word in ("-p", parent))
    return repo.git.with_env(**people).text("commit-tree", signing, *options, tree.tree, stdin=message)
