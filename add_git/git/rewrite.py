"""Making trees and commits that differ a little from others, without touching the index."""

from collections.abc import Mapping, Sequence

from add_git.git import libgit2, staging
from add_git.git.command import nul_joined
from add_git.git.libgit2 import CommitDetails, Person
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.git.uncommitted import QUIET_COPY, index_copy


def with_files(tree: Tree, texts: Mapping[str, str | None]) -> Tree:
    """The tree with these texts in it. None takes a file out."""
    if not texts:
        return tree
    repo = tree.repo
    rows = []
    for path, text in texts.items():
        entry = tree.entry(path)
        if text is not None:
            mode = entry.mode if entry else staging.REGULAR
            rows.append(f"{mode} {staging.store_blob(repo.git, text)}\t{path}")
        elif entry:
            # The mode 0 takes a path out of the index.
            rows.append(f"0 {entry.id}\t{path}")
    with index_copy(repo) as git:
        git.text(*QUIET_COPY, "read-tree", tree.tree)
        git.text(*QUIET_COPY, "update-index", "-z", "--index-info", stdin=nul_joined(rows))
        return Tree(repo, git.text(*QUIET_COPY, "write-tree"))


def copy_commit(repo: Repository, commit: str, tree: Tree, parents: Sequence[str] | None = None) -> str:
    """A commit with the same people and message, and this tree. With its own parents, it is signed if that one is."""
    try:
        original = libgit2.object_store(repo).commit(commit)
    except libgit2.NeedsGit:
        original = _details_from_git(repo, commit)
    options = ["--no-gpg-sign"]
    if parents is None:
        parents = original.parents
        if original.is_signed:
            options = ["-S"]
    for parent in parents:
        options += ["-p", parent]
    git = repo.git.with_env(**_variables("AUTHOR", original.author), **_variables("COMMITTER", original.committer))
    return git.text("commit-tree", *options, tree.tree, stdin=original.message)


def _variables(role: str, person: Person) -> dict[str, str]:
    return {f"GIT_{role}_NAME": person.name, f"GIT_{role}_EMAIL": person.email, f"GIT_{role}_DATE": f"@{person.date}"}


def _details_from_git(repo: Repository, commit: str) -> CommitDetails:
    options = ("--max-count=1", "--no-commit-header", "--date=raw", "--encoding=none")
    form = "--format=%an%x00%ae%x00%ad%x00%cn%x00%ce%x00%cd%x00%P%x00%B%x00"
    *people, parents, message = repo.git.records("rev-list", *options, form, commit, "--")
    # Git's formats tell of a signature only by verifying it, which needs the signer's key.
    header, _, _ = repo.objects.read([commit])[0].partition(b"\n\n")
    return CommitDetails(
        author=Person(*people[:3]),
        committer=Person(*people[3:]),
        parents=parents.split(),
        message=message,
        is_signed=libgit2.SIGNATURE_FIELD in header,
    )
