"""The files in which git lists the commits that a rebase or a pick has still to apply."""

import os
import re
from collections.abc import Mapping
from glob import glob

from add_git import disk
from add_git.git.repository import Repository

# Each pattern ends with its one group, which is the commit's name.
_TODO_LINE = re.compile(r"^(?:p|pick|r|reword|e|edit|s|squash|f|fixup)(?: -[cC])? ([0-9a-f]{4,})\b", re.M)
_PATCH_HEADER = re.compile(r"\AFrom ([0-9a-f]{40,})\b")


def pending_commits(repo: Repository) -> list[str]:
    """List the commits as git has written them down, which may be abbreviated."""
    names = []
    for path, pattern in _todo_files(repo).items():
        names += pattern.findall(disk.read(path) or "")
    return names


def replace_commits(repo: Repository, replacements: Mapping[str, str]) -> None:
    """Make git apply other commits in place of these."""

    def replace(match: re.Match[str]) -> str:
        name = match[1]
        return match[0].removesuffix(name) + replacements.get(name, name)

    new_texts = {}
    as_read = {}
    for path, pattern in _todo_files(repo).items():
        old_text = disk.read(path) or ""
        new_text = pattern.sub(replace, old_text)
        if new_text != old_text:
            new_texts[path] = new_text
            as_read[path] = old_text
    disk.write_all(new_texts, as_read=as_read)


def _todo_files(repo: Repository) -> dict[str, re.Pattern[str]]:
    """Return the pattern that finds the commits in each file, by the file's path."""
    files = {
        os.path.join(repo.git_dir, "rebase-merge", "git-rebase-todo"): _TODO_LINE,
        os.path.join(repo.git_dir, "sequencer", "todo"): _TODO_LINE,
    }
    # The apply backend keeps one numbered patch for each commit. `git am` uses the folder too, without `rebasing`.
    folder = os.path.join(repo.git_dir, "rebase-apply")
    if not os.path.exists(os.path.join(folder, "rebasing")):
        return files
    current = int(disk.read(os.path.join(folder, "next")) or 0)
    for name in glob("[0-9]*", root_dir=folder):
        if int(name) > current:
            files[os.path.join(folder, name)] = _PATCH_HEADER
    return files
