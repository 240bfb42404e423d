"""Asking git what the ignore rules of a snapshot match, with no checkout."""

import os
import tempfile
from collections.abc import Collection, Mapping

from add_git.git.command import Git, nul_joined
from add_git.git.repository import Repository


def _is_inside_repository(path: str) -> bool:
    names = path.split("/")
    return "\0" not in path and "" not in names and ".." not in names


def rule_files(paths: Collection[str]) -> set[str]:
    """Where a `.gitignore` could bear on these paths."""
    files = set()
    for path in filter(_is_inside_repository, paths):
        names = path.split("/")
        for depth in range(len(names)):
            files.add("/".join([*names[:depth], ".gitignore"]))
    return files


def matched(repo: Repository, paths: Collection[str], rules: Mapping[str, bytes]) -> set[str]:
    """Those of the paths that git ignores, given the text of each `.gitignore` by its path."""
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in rules.items():
            place = os.path.join(scratch, path)
            os.makedirs(os.path.dirname(place), exist_ok=True)
            with open(place, "wb") as file:
                file.write(text)
        # check-ignore rejects literal pathspecs, so `./` keeps a leading `:` from being magic.
        git = Git(scratch, {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": scratch, "GIT_LITERAL_PATHSPECS": "0"})
        asked = nul_joined(f"./{path}" for path in paths if _is_inside_repository(path))
        ignored = git.records("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, allow=[1])
    return {path.removeprefix("./") for path in ignored}
