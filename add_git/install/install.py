"""`install`: putting the hooks, the merge driver and the attributes in place."""

import os
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

from add_git import disk
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.path_status import has_uncommitted_changes
from add_git.git.repository import Repository
from add_git.install.hook_managers import find_manager
from add_git.install.hooks_folder import HooksFolder
from add_git.install.piece import Piece
from add_git.install.scripts import Hook
from add_git.install.wiring import Wiring


class Installed(NamedTuple):
    changes: list[str]
    findings: list[Finding]
    """What is still wrong, and needs a person."""
    to_commit: list[str]
    """What install wrote into the working tree, which the team needs too."""
    has_bundle: bool


def install(repo: Repository, *, server: bool, agents: Collection[str] = ()) -> Installed:
    if server and agents:
        raise Failure("--agent is for a checkout, and --server for a bare repository", "give one of them")
    if server and not repo.is_bare:
        raise Failure("--server is for a bare repository, and this one has a working tree", "add-git install")
    if repo.is_bare and not server:
        raise Failure("there is no working tree here", "run this in a checkout; on a server, add-git install --server")

    # With too old a git, the hooks would stop every commit.
    repo.git.need_supported_version()
    wiring = Wiring(repo, agents)
    pieces = wiring.pieces()
    changes = install_pieces(repo, pieces)
    if server:
        return Installed(changes, _findings(pieces), to_commit=[], has_bundle=True)
    return Installed(changes, _findings(pieces), _paths_to_commit(wiring), wiring.has_bundle_or_store())


def setup_lock(repo: Repository) -> AbstractContextManager[None]:
    """Without it, one of two installs could take the other's new hook for the user's, and move it aside."""
    os.makedirs(repo.cache_folder, exist_ok=True)
    return disk.lock(os.path.join(repo.cache_folder, "setup.lock"))


def install_pieces(repo: Repository, pieces: Iterable[Piece]) -> list[str]:
    changes = []
    with setup_lock(repo):
        for piece in pieces:
            changes += piece.install()
    return changes


def install_push_recorder(repo: Repository) -> list[str]:
    """Let the pre-commit framework's push hook see every ref."""
    with setup_lock(repo):
        return Hook(HooksFolder(repo), "pre-push").install_recorder()


def wire_worktree(repo: Repository) -> list[str]:
    """Install whatever a new worktree lacks, short of its tracked files, and say what still does not work."""
    wiring = Wiring(repo)
    missing = [piece for piece in [*wiring.merge_pieces(), *wiring.hooks()] if piece.check()]
    # A hooks folder within the worktree is tracked, or is another tool's to generate.
    hooks_are_tracked = wiring.hooks_folder.path.is_relative_to(repo.root)
    wanted = [piece for piece in missing if not (hooks_are_tracked and isinstance(piece, Hook))]

    lines = []
    if install_pieces(repo, wanted):
        lines.append("installed the hooks and the merge driver in this clone")
    for finding in _findings(missing):
        lines.append(f"warning: {finding.path}: {finding.message}; {finding.fix}")
    return lines


def _findings(pieces: Iterable[Piece]) -> list[Finding]:
    findings = []
    for piece in pieces:
        finding = piece.check()
        if finding:
            findings.append(finding)
    return findings


def _paths_to_commit(wiring: Wiring) -> list[str]:
    repo = wiring.repo
    paths = [attributes.name for attributes in wiring.tracked_attributes()]
    paths += dict.fromkeys(piece.file.target for piece in wiring.agent_pieces if not piece.check())
    folder = wiring.hooks_folder
    in_git_dir = folder.path.is_relative_to(repo.common_dir)
    if not in_git_dir and not find_manager(folder):
        paths.append(folder.display_path(folder.path))
        paths.append(folder.display_path(folder.earlier_hooks))
    return [path for path in paths if has_uncommitted_changes(repo, path)]
