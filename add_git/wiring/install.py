"""`install`, `uninstall` and `doctor`, which go through one list of what a clone needs."""

import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.git import hasher
from add_git.git.hasher import Backend
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree, has_uncommitted_changes
from add_git.stores import registry
from add_git.verify.reports import document
from add_git.wiring.agents import agent_notes, agent_pieces
from add_git.wiring.attributes import LocalAttributes, TrackedAttributes, bundle_lines
from add_git.wiring.hook_managers import find_manager, framework_runs
from add_git.wiring.pieces import Driver, Executable, HooksFolder, Piece
from add_git.wiring.scripts import Hook
from add_git.work import config, discovery
from add_git.work.store import Store

_CLIENT_HOOKS = ("pre-commit", "pre-merge-commit", "post-merge", "post-rewrite", "pre-push")
_SERVER_HOOKS = ("pre-receive",)


class Installed(NamedTuple):
    changes: list[str]
    findings: list[Finding]
    """What is still wrong, and needs a person."""
    to_commit: list[str]
    """What install wrote into the working tree, which the team needs too."""
    has_bundle: bool
    notes: list[str]


class Diagnosis(NamedTuple):
    changes: list[str]
    checks: dict[str, Finding | None]
    """What is wrong with each piece, by its name. A piece that is in order has None."""
    hasher: Backend
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not any(self.checks.values())


class Wiring:
    """The list of what a clone needs."""

    def __init__(self, repo: Repository, agents: Collection[str] = ()) -> None:
        self.repo = repo
        self.agent_pieces = agent_pieces(repo, agents)

    def pieces(self) -> list[Piece]:
        """List every piece, in the order in which they are installed."""
        if self.repo.is_bare:
            return [Executable(self.repo), *self.hooks()]
        return [*self.merge_pieces(), *self.tracked_attributes(), *self.hooks(), *self.agent_pieces]

    def merge_pieces(self) -> list[Piece]:
        """List the pieces that make git call the merge driver, and that lie outside the working tree."""
        # These attributes hold for every commit, so they also name the bundles that this one lacks.
        roots = config.read(self._snapshot).checked().bundles
        attributes = LocalAttributes(self.repo, self._attribute_lines(list(roots)))
        return [Executable(self.repo), Driver(self.repo), attributes]

    def tracked_attributes(self) -> list[TrackedAttributes]:
        """List the attributes file of each bundle and store that is present."""
        if self.repo.is_bare:
            return []
        roots = [bundle.root for bundle in discovery.present(self._snapshot)]
        # The framework writes no tracked file, and it keeps `info/attributes` in place in every clone.
        optional = framework_runs(self.repo, self.hooks_folder.path, "pre-commit")
        return [
            TrackedAttributes(self.repo, folder, lines, optional=optional)
            for folder, lines in self._attribute_lines(roots).items()
        ]

    def bundle_attributes(self) -> list[TrackedAttributes]:
        """Only those of bundles that the last commit lacks."""
        head = self.repo.head or self.repo.empty_tree
        roots = [bundle.root for bundle in discovery.present(self._snapshot) if not bundle.at(head).is_abf]
        return [TrackedAttributes(self.repo, root, bundle_lines(), optional=False) for root in roots]

    def hooks(self) -> list[Hook]:
        if self.repo.is_bare:
            return [Hook(self.hooks_folder, name) for name in _SERVER_HOOKS]
        return [Hook(self.hooks_folder, name) for name in _CLIENT_HOOKS]

    def has_bundle_or_store(self) -> bool:
        return bool(self._stores or discovery.present(self._snapshot))

    @cached_property
    def hooks_folder(self) -> HooksFolder:
        return HooksFolder(self.repo)

    @cached_property
    def _snapshot(self) -> WorkingTree:
        return WorkingTree(self.repo)

    @cached_property
    def _stores(self) -> list[Store]:
        return registry.stores(self._snapshot)

    def _attribute_lines(self, bundle_roots: list[str]) -> dict[str, list[str]]:
        """Return the lines for these bundles and for each store, by folder."""
        lines = dict.fromkeys(bundle_roots, bundle_lines())
        for store in self._stores:
            lines.update(store.attributes())
        return lines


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
        return Installed(changes, _findings(pieces), to_commit=[], has_bundle=True, notes=[])
    to_commit = _paths_to_commit(wiring)
    return Installed(changes, _findings(pieces), to_commit, wiring.has_bundle_or_store(), agent_notes(pieces))


def uninstall(repo: Repository) -> list[str]:
    """Remove the cache and every piece of wiring, and return a line for each change."""
    pieces = Wiring(repo).pieces()
    changes = []
    with _setup_lock(repo):
        for piece in reversed(pieces):
            changes += piece.uninstall()
    shutil.rmtree(repo.cache_folder, ignore_errors=True)
    return changes


def doctor(repo: Repository, *, fix: bool) -> Diagnosis:
    repo.git.need_supported_version()
    pieces = Wiring(repo).pieces()
    changes = []
    if fix:
        changes = install_pieces(repo, pieces)
    checks = {piece.name: piece.check() for piece in pieces}
    return Diagnosis(changes, checks, hasher.backend(repo), agent_notes(pieces))


def install_pieces(repo: Repository, pieces: Iterable[Piece]) -> list[str]:
    changes = []
    with _setup_lock(repo):
        for piece in pieces:
            changes += piece.install()
    return changes


def install_push_recorder(repo: Repository) -> list[str]:
    """Let the pre-commit framework's push hook see every ref."""
    with _setup_lock(repo):
        return Hook(HooksFolder(repo), "pre-push").install_recorder()


def wire_for_commit(repo: Repository) -> list[str]:
    """Like `wire_worktree`, with the tracked files that name the merge driver. The caller commits those."""
    install_pieces(repo, Wiring(repo).bundle_attributes())
    return wire_worktree(repo)


def wire_worktree(repo: Repository) -> list[str]:
    """Install whatever a new worktree lacks, short of its tracked files, and say what still does not work."""
    wiring = Wiring(repo)
    missing = [piece for piece in [*wiring.merge_pieces(), *wiring.hooks()] if piece.check()]
    # A hooks folder within the worktree is tracked, or is another tool's to generate.
    folder = wiring.hooks_folder.path
    hooks_are_tracked = folder.is_relative_to(repo.root) and not folder.is_relative_to(repo.common_dir)
    wanted = [piece for piece in missing if not (hooks_are_tracked and isinstance(piece, Hook))]

    lines = []
    if install_pieces(repo, wanted):
        lines.append("installed the hooks and the merge driver in this clone")
    for finding in _findings(missing):
        lines.append(f"warning: {finding.path}: {finding.message}; {finding.fix}")
    return lines


def _setup_lock(repo: Repository) -> AbstractContextManager[None]:
    """Without it, one of two installs could take the other's new hook for the user's, and move it aside."""
    repo.require_writable()
    os.makedirs(repo.cache_folder, exist_ok=True)
    return disk.lock(os.path.join(repo.cache_folder, "setup.lock"))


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


# The output of `doctor`.


def doctor_json(diagnosis: Diagnosis) -> str:
    checks = []
    for name, finding in diagnosis.checks.items():
        check: dict[str, Any] = {"name": name, "ok": finding is None}
        if finding:
            check |= {"problem": finding.message, "fix": finding.fix}
        checks.append(check)
    backend = diagnosis.hasher._asdict()
    return document(ok=diagnosis.ok, checks=checks, changes=diagnosis.changes, hasher=backend, notes=diagnosis.notes)


def doctor_lines(diagnosis: Diagnosis) -> list[str]:
    lines = list(diagnosis.changes)
    for name, finding in diagnosis.checks.items():
        if finding:
            lines += [f"FAULT  {name}: {finding.message}", f"  fix: {finding.fix}"]
        else:
            lines.append(f"ok     {name}")
    hasher = f"ok     hasher: {diagnosis.hasher.name}"
    if diagnosis.hasher.reason:
        hasher += f", since {diagnosis.hasher.reason}"
    return [*lines, hasher, *(f"note   {note}" for note in diagnosis.notes)]
