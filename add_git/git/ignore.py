"""Asking git what the ignore rules of a snapshot match, with no checkout."""

import os
import tempfile
from collections.abc import Collection, Mapping

from add_git.git.command import Git, nul_joined
from add_git.git.repository import Repository


def _inside(paths: Collection[str]) -> list[str]:
    return [path for path in paths if "\0" not in path and not {"", ".."} & set(path.split("/"))]


def rule_files(paths: Collection[str]) -> set[str]:
    """Where a `.gitignore` could bear on these paths."""
    parts = [path.split("/") for path in _inside(paths)]
    return {"/".join([*names[:depth], ".gitignore"]) for names in parts for depth in range(len(names))}


def matched(repo: Repository, paths: Collection[str], rules: Mapping[str, bytes]) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in rules.items():
            os.makedirs(os.path.dirname(os.path.join(scratch, path)), exist_ok=True)
            with open(os.path.join(scratch, path), "wb") as file:
                file.write(text)
        # check-ignore rejects literal pathspecs, so `./` keeps a leading `:` from being magic.
        git = Git(scratch, {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": scratch, "GIT_LITERAL_PATHSPECS": "0"})
        asked = nul_joined(f"./{path}" for path in _inside(paths))
        return {path[2:] for path in git.records("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, allow=[1])}
