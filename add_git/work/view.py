"""What a check is given to look at."""

from collections.abc import Iterable
from functools import cached_property

from add_git.bundle import commit_sealed, layout
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.findings.catalog import CATALOG
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle
from add_git.load.lineage import Lineage
from add_git.load.seal_commits import SealCommit, seal_commits


class BundleView:
    """One version of a bundle. With `changed`, only the nodes that those paths bear on are looked at."""

    def __init__(
        self,
        bundle: Bundle,
        changed: Iterable[str] | None = None,
        target: Bundle | None = None,
        since: Bundle | None = None,
    ) -> None:
        self.bundle = bundle
        self.target = target or bundle
        """The version whose ignore rules and sensitive paths hold."""
        self.since = since
        """A version whose own findings need not be found again."""
        self.focus = None if changed is None else {*changed}
        if self.focus:
            self.focus |= {owner for path in self.focus if (owner := layout.record_owner(path))}
            # A new link can lead any node's ref out of the bundle.
            if any(bundle.link_at(path) is not None for path in self.focus):
                self.focus = None

    def looks_at(self, path: str) -> bool:
        return self.focus is None or path in self.focus

    @cached_property
    def nodes(self) -> list[Node]:
        if self.focus is None:
            return [*self.bundle.main_nodes, *self.bundle.nodes(filter(layout.record_owner, self.bundle.files))]
        return self.bundle.nodes(self.focus)

    @cached_property
    def tasks(self) -> list[Node]:
        return [node for node in self.nodes if node.type == "Task"]

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.bundle, few=self.focus is not None)

    @cached_property
    def seal_commits(self) -> dict[str, list[SealCommit]]:
        return seal_commits(self.bundle.repo, self.bundle.snapshot.tips)

    def is_commit_sealed(self, task: Node) -> bool:
        return commit_sealed.has_shape(task) or (not task.stamps and bool(self.seal_commits.get(task.slug)))

    @cached_property
    def untracked_receipts(self) -> set[str]:
        """Cited receipts that are absent because the team keeps them out of git."""
        paths = {
            path
            for node in self.nodes
            if "verified" in node.values
            for stamp in node.stamps
            if (path := cited(node, stamp))
        }
        absent = [self.bundle.full(path) for path in paths if layout.record_owner(path) and not self.bundle.has(path)]
        return set(self.bundle.own(self.target.snapshot.ignored(absent))) if absent else set()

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
        severity = CATALOG[code].severity
        return Finding(code, self.bundle.full(path), line, message, fix, subject, details, lenient, severity)
