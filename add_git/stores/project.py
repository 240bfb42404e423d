"""A snapshot with its settings, its trunk and its stores. Each is read when it is first asked for, and only once."""

from functools import cached_property, partial

from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.stores import registry
from add_git.work import active, config, discovery, trunk
from add_git.work.bundle import Bundle
from add_git.work.bundle_store import BundleStore
from add_git.work.store import Store
from add_git.work.trunk import Trunk
from add_git.work.view import BundleView


class Project:
    def __init__(self, repo: Repository, plan: str | None = None) -> None:
        """The project in the working tree. `plan` is an agb plan that was named on the command line."""
        self.repo = repo
        self.plan = plan

    @classmethod
    def of(cls, snapshot: Snapshot, plan: str | None = None) -> "Project":
        project = cls(snapshot.repo, plan)
        project.snapshot = snapshot
        return project

    def at(self, snapshot: Snapshot) -> "Project":
        """The same project in another snapshot, such as the base or a merged tree. It reads everything afresh."""
        return Project.of(snapshot, self.plan)

    def at_commit(self, commit: str) -> "Project":
        return self.at(Committed(self.repo, commit))

    def reopened(self, repo: Repository) -> "Project":
        """The project in this worktree of the clone, as it is now."""
        return Project(repo, self.plan)

    @cached_property
    def snapshot(self) -> Snapshot:
        """A bare repository has no working tree, and some verbs never ask for it."""
        return WorkingTree(self.repo)

    @cached_property
    def settings(self) -> config.Config:
        return config.read(self.snapshot)

    @cached_property
    def trunk(self) -> Trunk:
        return self.trunk_on_host("")

    def trunk_on_host(self, default_branch: str) -> Trunk:
        """A CI host says what the default branch is called, which its clone may not show."""
        return trunk.find(self.repo, partial(registry.trunk_name, plan=self.plan), default_branch)

    @cached_property
    def bundles(self) -> list[Bundle]:
        """Those that are there."""
        return discovery.present(self.snapshot)

    @cached_property
    def ticket_stores(self) -> list[Store]:
        """That of the named plan is the last."""
        return registry.stores(self.snapshot, self.plan)

    def ticket_stores_of_base(self, base: str) -> list[Store]:
        return registry.stores_of_base(Committed(self.repo, base), self.plan)

    @cached_property
    def stores(self) -> list[Store]:
        """The bundles, and then the ticket stores. Having none is a failure."""
        return self._joined(self.require_a_store())

    @cached_property
    def present_stores(self) -> list[Store]:
        """The same, for a snapshot that may have none."""
        return self._joined(self.bundles)

    def stores_towards(self, target: str | None) -> list[Store]:
        """Like `stores`, but the commit `target` says which files are shared."""
        return self._joined(self.require_a_store(), target)

    @cached_property
    def unjoined_stores(self) -> list[Store]:
        """Those that are there, each with its own rules for a change."""
        return [*(BundleStore(BundleView(bundle)) for bundle in self.bundles), *self.ticket_stores]

    def require_a_store(self) -> list[Bundle]:
        """Returns the bundles. One that the settings list must be there, and so must some store."""
        return discovery.required(self.snapshot, unless=bool(self.ticket_stores))

    def _joined(self, bundles: list[Bundle], target: str | None = None) -> list[Store]:
        bundle_stores = [BundleStore(BundleView.towards(bundle, target)) for bundle in bundles]
        return [*bundle_stores, *active.joined(self.ticket_stores)]
