"""A bundle's tasks as work items."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from add_git.base.finding import Finding
from add_git.bundle import commit_sealed, layout, lifecycle, milestones, pins
from add_git.bundle.commit_sealed import named_checks
from add_git.bundle.node import HARD_STOP, SEALS, Node, latest
from add_git.bundle.receipts import Receipt
from add_git.bundle.refs import Edge, edges
from add_git.bundle.scope import Paths, ScopeEntry, within
from add_git.work import remedies, resolver, seal_rule
from add_git.work.bundle import Bundle
from add_git.work.change import Change, Version
from add_git.work.floor import sensitive_paths
from add_git.work.freshness import ReceiptState, receipt_state
from add_git.work.store import DONE, DROPPED, OPEN, Item, Place, Store
from add_git.work.task import Task
from add_git.work.unreadable import broken_nodes
from add_git.work.view import BundleView


class BundleStore(Store):
    has_receipts = True

    def __init__(self, view: BundleView) -> None:
        super().__init__(view.bundle.snapshot)
        self.view = view
        self.bundle = view.bundle
        self.name = view.bundle.root
        self.folder = view.bundle.parent

    @classmethod
    def of_target(cls, change: Change) -> "BundleStore | None":
        if not change.commit_range.target or not change.target.is_abf:
            return None
        # Only a few of its tasks are asked about, and a focus has each one's own short history read.
        return cls(BundleView(change.target, focus=change.touched))

    def at(self, commit: str) -> "BundleStore | None":
        bundle = self.bundle.at(commit)
        if not bundle.is_abf:
            return None
        return BundleStore(BundleView(bundle, focus=self.view.focus))

    def how_to_widen(self, item: Item) -> str:
        task = self.bundle.node(item.path.removeprefix(f"{self.bundle.root}/"))
        if task is None:
            return self.widening
        return remedies.steps(f"add it to `scope:` in {item.path}", Task(self.view, task).freeze_cure())

    def owns(self, path: str) -> bool:
        return within(path, self.bundle.root)

    def sensitive_paths(self) -> Sequence[Paths]:
        return [*sensitive_paths(self.bundle), *sensitive_paths(self.view.target)]

    def unreadable(self) -> list[Finding]:
        return broken_nodes(self.bundle, self.bundle.main_nodes)

    def absence(self, name: str) -> Finding | None:
        broken = broken_nodes(self.bundle, resolver.nodes_named(self.bundle, name))
        return next(iter(broken), None)

    def task(self, item: Item) -> Node:
        task = self.bundle.node(item.path.removeprefix(f"{self.bundle.root}/"))
        assert task
        return task

    @cached_property
    def items(self) -> list[Item]:
        milestone_of = {}
        for milestone, members in milestones.members(self.bundle.main_nodes).items():
            for path in members:
                milestone_of[path] = layout.slug(milestone)
        return [self.item_of(task, milestone_of.get(task.path, "")) for task in self.bundle.tasks]

    def item(self, name: str) -> Item | None:
        tasks = [node for node in resolver.nodes_named(self.bundle, name) if node.type == "Task"]
        if not tasks:
            return None
        if len(tasks) > 1:
            raise resolver.ambiguous_name(name, "task", [self.bundle.full(task.path) for task in tasks])
        return self.item_of(tasks[0])

    def item_of(self, task: Node, milestone: str = "") -> Item:
        bundle = self.bundle
        return Item(
            store=self.name,
            id=_item_id(task.path),
            title=task.text("title"),
            path=bundle.full(task.path),
            line=task.line("scope"),
            state=_state(task),
            scope=bundle.scope(task.texts("scope")),
            rails=bundle.scope(task.texts("rails")),
            after=[_item_id(path) for path in _predecessor_edges(bundle, task)],
            branch=f"{self.branch_prefix}{task.slug}",
            group=milestone,
        )

    def is_finished(self, item: Item) -> bool:
        """A task that is typed done, with no verdict, is still open."""
        return item.state != OPEN and Task(self.view, self.task(item)).is_closed

    def receipt_state(self, item: Item) -> ReceiptState | None:
        task = self.task(item)
        if not Task(self.view, task).records_runs:
            return None
        return receipt_state(self.view, task)

    def node_of(self, item: Item) -> Node:
        return self.task(item)

    def receipts(self, item: Item) -> list[Receipt]:
        task = self.task(item)
        cited = [self.bundle.receipt(task, stamp) for stamp in task.stamps]
        return [receipt for receipt in cited if receipt]

    def check_names(self, item: Item) -> list[str]:
        return [name for check in named_checks(self.task(item)) for name in check.names]

    def is_stopped(self, item: Item) -> bool:
        gate = lifecycle.standing_gate(self.task(item))
        return gate is not None and gate.outcome == HARD_STOP

    def mark_active(self, item: Item) -> None:
        if self.view.change:
            self.view.change.active_task = self.task(item)

    def waits_for(self) -> dict[str, list[str]]:
        """Any node may wait for another. With a focus, only what can be reached from a new ref is read."""
        pending = [node for node in self.view.nodes if self._may_close_a_cycle(node)]
        graph: dict[str, list[str]] = {}
        while pending:
            node = pending.pop()
            name = _item_id(node.path)
            if name not in graph:
                paths = list(_live_edges(self.bundle, node))
                graph[name] = [_item_id(path) for path in paths]
                pending += self.bundle.nodes(paths)
        return graph

    def _may_close_a_cycle(self, node: Node) -> bool:
        if "needs" not in node.values and "depends_on" not in node.values:
            return False
        base = self.view.focus_base
        if base is None:
            return True
        earlier = _live_edges(base, base.node(node.path))
        return any(path not in earlier for path in _live_edges(self.bundle, node))

    def place_of_wait(self, name: str, predecessor: str) -> Place:
        node = self.bundle.node(_item_path(name))
        assert node
        by_id = {_item_id(path): edge for path, edge in _predecessor_edges(self.bundle, node).items()}
        edge = by_id[predecessor]
        return Place(self.bundle.full(node.path), node.line(edge.key, edge.item))

    def allowance(self, item: Item, target: Store | None) -> Item:
        """A freeze may widen the scope, on the record. A rail is lifted only once the target has lifted it."""
        versions = [self.as_frozen(item), self._in_target(item, target), item]
        known = [version for version in versions if version]
        scope = next((version.scope for version in known if version.scope), [])
        rails = [rail for version in known for rail in version.rails]
        return item._replace(scope=scope, rails=rails)

    def _in_target(self, item: Item, target: Store | None) -> Item | None:
        if target is None:
            return None
        there = target.item(item.id)
        if there is None:
            return None
        return target.as_frozen(there) or there

    def as_frozen(self, item: Item) -> Item | None:
        """The item with the scope of its latest freeze, and with the rails of that freeze and of today."""
        task = self.task(item)
        seal = latest(task.stamps, *SEALS)
        if not seal:
            return self._as_commit_sealed(item, task)
        scope = self.bundle.scope(self.view.lineage.frozen(task, seal, pins.SCOPE))
        rails = self.bundle.scope(self.view.lineage.frozen(task, seal, pins.RAILS))
        return item._replace(scope=scope, rails=[*rails, *item.rails])

    def _as_commit_sealed(self, item: Item, task: Node) -> Item | None:
        """A hook cannot see a refreeze, so today's scope and check files hold. `seal_broken` reports any edit."""
        if not item.scope or task.status not in ("build", "done") or not commit_sealed.has_checks(task):
            return None
        paths = seal_rule.check_files(Version(self.bundle, task)).paths
        return item._replace(scope=[*item.scope, *map(ScopeEntry, paths)])

    def is_record(self, item: Item, path: str) -> bool:
        if not self.owns(path):
            return False
        in_bundle = path.removeprefix(f"{self.bundle.root}/")
        return path == item.path or in_bundle in layout.COMPILED or layout.record_owner(in_bundle) is not None

    def baseline(self, item: Item) -> str | None:
        task = self.task(item)
        seal = latest(task.stamps, *SEALS)
        if not seal:
            return None
        return self.view.lineage.origin(task, seal).bundle.snapshot.commit


def bundle_stores(stores: Iterable[Store]) -> list[BundleStore]:
    """For the rules that only a bundle has, such as milestones, specs and gates."""
    return [store for store in stores if isinstance(store, BundleStore)]


def _item_id(path: str) -> str:
    """The slug of a task that lies in `tasks/`, and the concept id of any other node."""
    slug = layout.slug(path)
    if path == f"tasks/{slug}.md":
        return slug
    if "/" not in path:
        return f"/{slug}"
    return path.removesuffix(".md")


def _item_path(item_id: str) -> str:
    if "/" in item_id:
        return f"{item_id.removeprefix('/')}.md"
    return f"tasks/{item_id}.md"


def _state(task: Node) -> str:
    if task.is_open_task:
        return OPEN
    if task.status == "dropped":
        return DROPPED
    return DONE


def _predecessor_edges(bundle: Bundle, node: Node) -> dict[str, Edge]:
    """The refs by which a node waits for others, by the path that each leads to."""
    return {edge.target(bundle.has): edge for edge in edges(node.path, node.values, lifecycle.WAITS_FOR)}


def _live_edges(bundle: Bundle, node: Node | None) -> dict[str, Edge]:
    """A dropped task waits for nothing."""
    if node is None or node.status == "dropped":
        return {}
    return _predecessor_edges(bundle, node)
