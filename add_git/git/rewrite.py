"""Putting generated files into the commit that is being made, or into a copy of another."""

import os
import re
from collections.abc import Mapping, Sequence

from add_git.base.errors import Failure
from add_git.base.text import decode, joined_lines
from add_git.git.command import Git, nul_joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.git.uncommitted import QUIET_COPY, index_copy

REGULAR = "100644"

# A line that starts with a space continues the header above it.
_HEADER = re.compile(r"^(\S+) (.*(?:\n .*)*)", re.M)
_PERSON = re.compile(r"(?P<name>.*?) ?<(?P<email>.*)> (?P<date>.*)")
_SIGNATURES = ("gpgsig", "gpgsig-sha256")
_KNOWN_TO_COMMIT_TREE = ("parent", "author", "committer", "encoding")


def stage(repo: Repository, path: str, text: str, mode: str) -> None:
    """Stage this text, whatever the working copy holds."""
    indexes = [repo.git]
    # `git commit PATH` commits a temporary index and holds the real one, locked, beside it.
    real_index = os.path.join(repo.git_dir, "index.lock")
    is_partial_commit = os.path.basename(repo.index_file).startswith("next-index-")
    if is_partial_commit and os.path.exists(real_index):
        real = repo.git.with_env(GIT_INDEX_FILE=real_index)
        if _staged_as(real, path) == _staged_as(repo.git, path):
            indexes.append(real)
    blob = store_blob(repo.git, text)
    for git in indexes:
        git.as_user().text("update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}")


def store_blob(git: Git, text: str) -> str:
    """Write a text into the object store as it is, and return its id."""
    return git.text("hash-object", "-w", "--stdin", "--no-filters", stdin=text)


def _staged_as(git: Git, path: str) -> str:
    return git.text("ls-files", "--stage", "--", path)


def with_files(tree: Tree, texts: Mapping[str, str | None]) -> Tree:
    """The tree with these texts in it. None takes a file out. The index is not touched."""
    if not texts:
        return tree
    repo = tree.repo
    rows = []
    for path, text in texts.items():
        entry = tree.entry(path)
        if text is not None:
            mode = entry.mode if entry else REGULAR
            rows.append(f"{mode} {store_blob(repo.git, text)}\t{path}")
        elif entry:
            # The mode 0 takes a path out of the index.
            rows.append(f"0 {entry.id}\t{path}")
    with index_copy(repo) as git:
        git.text(*QUIET_COPY, "read-tree", tree.tree)
        git.text(*QUIET_COPY, "update-index", "-z", "--index-info", stdin=nul_joined(rows))
        return Tree(repo, git.text(*QUIET_COPY, "write-tree"))


def copy_commit(repo: Repository, commit: str, tree: Tree, parents: Sequence[str] | None = None) -> str:
    """A commit with this tree, and all else as it was. With its own parents, it is signed if that one is."""
    top, _, message = decode(repo.objects.read([commit])[0]).partition("\n\n")
    original = _HEADER.findall(top)
    headers = [(name, value) for name, value in original if name not in ("tree", *_SIGNATURES)]
    is_signed = any(name in _SIGNATURES for name, _ in original)
    if parents is not None:
        others = [(name, value) for name, value in headers if name != "parent"]
        headers = [("parent", parent) for parent in parents] + others
    elif is_signed:
        return _signed_commit(repo, tree, headers, message)

    tree_id = repo.objects.ref_target(f"{tree.tree}^{{tree}}")
    top = joined_lines(f"{name} {value}" for name, value in [("tree", tree_id), *headers])
    return repo.git.text("hash-object", "-t", "commit", "-w", "--literally", "--stdin", stdin=f"{top}\n{message}")


def _signed_commit(repo: Repository, tree: Tree, headers: list[tuple[str, str]], message: str) -> str:
    options = []
    for name, value in headers:
        if name not in _KNOWN_TO_COMMIT_TREE:
            raise Failure(f"git commit-tree cannot sign a commit and keep its {name} header")
        if name == "parent":
            options += ["-p", value]
    values = dict(headers)
    encoding = f"i18n.commitEncoding={values.get('encoding', 'UTF-8')}"
    git = repo.git.with_env(**_variables("AUTHOR", values["author"]), **_variables("COMMITTER", values["committer"]))
    return git.text("-c", encoding, "commit-tree", "-S", *options, tree.tree, stdin=message)


def _variables(role: str, header: str) -> dict[str, str]:
    person = _PERSON.fullmatch(header)
    if person is None:
        raise Failure(f"the commit's {role.lower()} cannot be read: {header}")
    return {
        f"GIT_{role}_NAME": person["name"],
        f"GIT_{role}_EMAIL": person["email"],
        f"GIT_{role}_DATE": f"@{person['date']}",
    }


def copy_notes(repo: Repository, copies: Mapping[str, str]) -> None:
    """Give each copy the notes of its original. `copies` is keyed by the originals."""
    if not copies:
        return
    pairs = joined_lines(f"{original} {copy}" for original, copy in copies.items())
    for ref in repo.refs("refs/notes"):
        repo.git.as_user().text("notes", f"--ref={ref}", "copy", "--force", "--stdin", stdin=pairs)
