"""The list of what a clone needs. `install`, `uninstall` and `doctor` each go through it."""

from collections.abc import Collection
from functools import cached_property

from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.install.agents import agent_pieces
from add_git.install.attributes import LocalAttributes, TrackedAttributes, bundle_lines
from add_git.install.hook_managers import framework_runs
from add_git.install.hooks_folder import HooksFolder
from add_git.install.piece import Piece
from add_git.install.registration import Driver, Executable
from add_git.install.scripts import Hook
from add_git.load import config, discovery
from add_git.work import detect
from add_git.work.store import Store

CLIENT_HOOKS = ("pre-commit", "pre-merge-commit", "post-merge", "post-rewrite", "pre-push")
SERVER_HOOKS = ("pre-receive",)


class Wiring:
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

    def hooks(self) -> list[Hook]:
        if self.repo.is_bare:
            return [Hook(self.hooks_folder, name) for name in SERVER_HOOKS]
        return [Hook(self.hooks_folder, name) for name in CLIENT_HOOKS]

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
        return detect.stores(self._snapshot)

    def _attribute_lines(self, bundle_roots: list[str]) -> dict[str, list[str]]:
        """Return the lines for these bundles and for each store, by folder."""
        lines = dict.fromkeys(bundle_roots, bundle_lines())
        for store in self._stores:
            lines.update(store.attributes())
        return lines
