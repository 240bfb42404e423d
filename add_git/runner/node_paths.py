"""Where a command's Node would load packages from."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from add_git import disk, shell
from add_git.runner.launch import Launch, names_any
from add_git.runner.other_worktrees import Foreign, Lead, OtherWorktrees

_NODE = re.compile("node|nodejs|npm|npx|yarn|pnpm|bunx?|deno|jest|vitest|mocha|tsx|ts-node|ava|turbo|nx|playwright")
_INSTALLERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


def leads(launch: Launch, others: OtherWorktrees, ignored: Sequence[str]) -> Iterator[Lead]:
    """`ignored` are this worktree's ignored entries, among which are the node_modules of its workspaces."""
    if not names_any(launch.words, _NODE) and not launch.script_lines:
        return
    node_path = launch.search_path("NODE_PATH")
    # Node looks in each folder above, so a worktree that lies within another finds that one's packages.
    above = [str(folder / "node_modules") for folder in (Path(launch.cwd), *Path(launch.cwd).parents)]
    yield from _linked_packages([*above, *node_path], others)
    for path in ignored:
        if os.path.basename(path) == "node_modules":
            yield from _linked_packages([path], others)

    searched = set()
    for folder in node_path:
        foreign = others.code_at(folder)
        if foreign and foreign.ours not in searched:
            yield Lead("NODE_PATH", foreign, variable="NODE_PATH")
        searched.add(os.path.realpath(folder))


def _linked_packages(folders: Sequence[str], others: OtherWorktrees) -> Iterator[Lead]:
    """Of the packages with one name, Node loads the one in the first folder."""
    seen = set()
    for folder in folders:
        for name in _package_names(folder):
            link = os.path.join(folder, name)
            if name in seen or not os.path.exists(link):
                continue
            seen.add(name)
            foreign = others.code_at(link)
            if foreign and "node_modules" not in Path(foreign.path).parts:
                yield Lead(f"the link {link}", foreign, cure=_cure(folder, link, foreign, others))


def _package_names(folder: str) -> list[str]:
    names = []
    for name in sorted(disk.names(folder)):
        if name.startswith("@"):
            names += [os.path.join(name, package) for package in sorted(disk.names(os.path.join(folder, name)))]
        else:
            names.append(name)
    return names


def _cure(folder: str, link: str, foreign: Foreign, others: OtherWorktrees) -> str:
    """A link that lies in another worktree is right for that one, so this one needs packages of its own."""
    if others.is_ours(os.path.dirname(link)):
        return shell.join(["ln", "-sfn", foreign.ours, link])
    root = others.repo.root
    install = f"(cd {shell.quote(root)} && {_installer(root)} install)"
    for shared in (folder, os.path.dirname(link)):
        if os.path.islink(shared) and others.is_ours(os.path.dirname(shared)):
            return f"rm {shell.quote(shared)} && {install}"
    return install


def _installer(root: str) -> str:
    for lock_file, installer in _INSTALLERS.items():
        if os.path.exists(os.path.join(root, lock_file)):
            return installer
    return "npm"
