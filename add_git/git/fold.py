"""Replacing the merge commit that git has just made. `git commit --amend` refuses to, in post-merge."""

import os
import re
from collections.abc import Mapping

from add_git import disk
from add_git.git import staging
from add_git.git.repository import Repository
from add_git.git.snapshot import Entry
from add_git.git.uncommitted import index_copy
from add_git.text import decode


def just_merged(repo: Repository) -> bool:
    """False after a fast-forward, when HEAD may be someone else's merge commit, and after a squash."""
    merged = (disk.read(os.path.join(repo.git_dir, "MERGE_HEAD")) or "").split()
    parents = repo.git.text("rev-parse", "HEAD^@").split()
    # An octopus that includes all of HEAD leaves HEAD out of its parents.
    ours = repo.commit("ORIG_HEAD")
    return len(parents) > 1 and parents[0] in (ours, *merged) and parents[1] in merged and repo.head not in merged


def fold_into_head(repo: Repository, files: Mapping[str, tuple[Entry, str]]) -> None:
    """Move HEAD to a twin of itself, with the same parents, people and message, that has these texts."""
    head = repo.need_commit("HEAD")
    header, _, message = decode(repo.git.call("cat-file", "commit", head)[1]).partition("\n\n")
    people: dict[str, str] = {}
    for role, name, email, date in re.findall(r"^(author|committer) (.*?) ?<(.*)> (.*)$", header, re.M):
        role = role.upper()
        people |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email, f"GIT_{role}_DATE": f"@{date}"}
    with index_copy(repo) as git:
        git.text("-c", "core.splitIndex=false", "read-tree", head)
        for path, (entry, text) in files.items():
            staging.put(git, path, text, entry.mode)
        tree = git.text("write-tree")
    parents = [word for parent in re.findall(r"^parent (\w+)$", header, re.M) for word in ("-p", parent)]
    signing = "-S" if re.search(r"^gpgsig", header, re.M) else "--no-gpg-sign"
    twin = repo.git.with_env(**people).text("commit-tree", signing, *parents, tree, stdin=message)
    repo.git.text("update-ref", "-m", "add-git: recompile", "HEAD", twin, head)
    repo.head = twin
