"""One version of a bundle, with all that is needed to say where its tasks stand."""

from collections.abc import Iterable
from functools import cached_property

from add_git.bundle import commit_sealed, layout
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.findings.finding import Finding
from add_git.load import config
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.load.lineage import Lineage
from add_git.load.seal_commits import SealCommit, seal_commits
from add_git.load.versions import Version


class BundleView:
    def __init__(
        self,
        bundle: Bundle,
        change: Change | None = None,
        *,
        focus: Iterable[str] | None = None,
        target: Bundle | None = None,
        is_focus_complete: bool = False,
    ) -> None:
        """With `focus`, only the nodes that those paths bear on are read."""
        self.bundle = bundle
        self.change = change
        """The change that led to this version, if one is being judged."""
        self.focus = _widened(bundle, focus)
        self.is_focus_complete = is_focus_complete
        """Whether the focus names every node to judge. Each is then judged in full, and no dependent is added."""
        self.target = target or bundle
        """The version whose ignore rules and sensitive paths hold."""
        if change:
            self.target = change.target

    @classmethod
    def towards(cls, bundle: Bundle, trunk: str | None) -> "BundleView":
        """With no change to judge, but with the settings of the trunk's commit, where there is one."""
        if not trunk:
            return cls(bundle)
        return cls(bundle, target=bundle.at(trunk))

    def looks_at(self, path: str) -> bool:
        return self.focus is None or path in self.focus

    @property
    def focus_base(self) -> Bundle | None:
        """The base of a change that is read with a focus. A ref that reads the same there need not be followed."""
        if self.change and self.focus is not None:
            return self.change.base
        return None

    @cached_property
    def nodes(self) -> list[Node]:
        if self.focus is not None:
            return self.bundle.nodes(self.focus)
        records = [path for path in self.bundle.files if layout.record_owner(path)]
        return [*self.bundle.main_nodes, *self.bundle.nodes(records)]

    @cached_property
    def tasks(self) -> list[Node]:
        return [node for node in self.nodes if node.type == "Task"]

    @cached_property
    def stamped_nodes(self) -> list[Node]:
        return [node for node in self.nodes if "verified" in node.values]

    @cached_property
    def signers(self) -> tuple[config.ListedSigner, ...]:
        """Those of the target, so that no change lists its own."""
        if self.change and not self.change.commit_range.has_judging_base:
            return ()
        return config.read(self.target.snapshot).signers

    @cached_property
    def is_policy_required(self) -> bool:
        """The target decides, so that no change lifts its own policy."""
        return config.read(self.target.snapshot).is_required

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.bundle, few=self.focus is not None)

    @cached_property
    def _seal_commits(self) -> dict[str, list[SealCommit]]:
        return seal_commits(self.bundle.repo, self.bundle.snapshot.tips)

    def freeze_commits(self, task: Node) -> list[str]:
        """The `freeze(<slug>)` and `refreeze(<slug>)` commits of a task, newest first."""
        return [each.commit for each in self._seal_commits.get(task.slug, []) if each.is_seal]

    def verify_commits(self, task: Node) -> list[str]:
        """The `verify(<slug>)` commits of a task, newest first."""
        return [each.commit for each in self._seal_commits.get(task.slug, []) if not each.is_seal]

    def is_verified_since_seal(self, task: Node) -> bool:
        commits = self._seal_commits.get(task.slug, [])
        return bool(commits) and not commits[0].is_seal

    def is_commit_sealed(self, task: Node) -> bool:
        if task.stamps:
            return False
        return commit_sealed.has_shape(task) or bool(self._seal_commits.get(task.slug))

    def version_at(self, commit: str, task: Node) -> Version | None:
        """The task as a commit has it."""
        bundle = self.bundle.at(commit)
        node = bundle.node(task.path)
        if node is None:
            return None
        return Version(bundle, node)

    def verified_version(self, task: Node) -> Version | None:
        """A commit-sealed task as its newest verify commit has it, if that commit closed it."""
        commits = self.verify_commits(task)
        if not commits:
            return None
        version = self.version_at(commits[0], task)
        if version and version.node.status == "done":
            return version
        return None

    @cached_property
    def untracked_receipts(self) -> set[str]:
        """The cited receipts that are absent because the team keeps them out of git."""
        absent = set()
        for node in self.stamped_nodes:
            for stamp in node.stamps:
                path = cited(node, stamp)
                if path and not self.bundle.has(path) and layout.record_owner(path):
                    absent.add(self.bundle.full(path))
        if not absent:
            return set()
        return set(self.bundle.own(self.target.snapshot.ignored(absent)))

    def finding(
        self,
        code: str,
        path: str,
        line: int,
        message: str,
        fix: str,
        *details: str,
        subject: str = "",
        lenient: bool = False,
    ) -> Finding:
        """A finding in a file of the bundle. `path` is relative to the bundle."""
        return Finding(code, self.bundle.full(path), line, message, fix, subject, details, lenient)


def _widened(bundle: Bundle, paths: Iterable[str] | None) -> set[str] | None:
    """The paths, and the tasks whose receipts are among them. None stands for every node."""
    if paths is None:
        return None
    focus = set(paths)
    for path in list(focus):
        owner = layout.record_owner(path)
        if owner:
            focus.add(owner)
    # A new symbolic link can lead any node's ref out of the bundle.
    if any(bundle.link_at(path) is not None for path in focus):
        return None
    return focus
