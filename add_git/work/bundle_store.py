"""A bundle's tasks as work items."""

from functools import cached_property

from add_git.bundle import layout, lifecycle, milestones, pins
from add_git.bundle.edges import edges
from add_git.bundle.node import Node
from add_git.bundle.scope import within
from add_git.bundle.stamps import SEALS, latest
from add_git.findings.finding import Finding
from add_git.load.bundle import Bundle
from add_git.work.store import DONE, DROPPED, OPEN, Item, Store
from add_git.work.view import BundleView


def _id(path: str) -> str:
    return layout.slug(path) if path == f"tasks/{layout.slug(path)}.md" else path.removesuffix(".md")


class BundleStore(Store):
    widening = "widen its scope, then add-git freeze {id}"

    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle.snapshot)
        self.bundle = bundle
        self.view = BundleView(bundle)
        self.name = bundle.root

    def at(self, commit: str) -> "BundleStore | None":
        return BundleStore(self.bundle.at(commit)) if self.bundle.at(commit).is_abf else None

    def owns(self, path: str) -> bool:
        return within(path, self.bundle.root)

    def unreadable(self) -> list[Finding]:
        broken = ((node, node.problem) for node in self.bundle.main_nodes if node.problem and node.body_start)
        return [
            Finding("missing_frontmatter", self.bundle.full(node.path), why.line, why.message, why.fix)
            for node, why in broken
        ]

    def absence(self, name: str) -> Finding | None:
        return next((each for each in self.unreadable() if each.path.endswith(f"/{name}.md")), None)

    def task(self, item: Item) -> Node:
        task = self.bundle.node(self.bundle.own([item.path])[0])
        assert task
        return task

    @cached_property
    def items(self) -> list[Item]:
        groups = {
            task: layout.slug(path)
            for path, tasks in milestones.members(self.bundle.main_nodes).items()
            for task in tasks
        }
        return [self._item(task)._replace(group=groups.get(task.path, "")) for task in self.bundle.tasks]

    def item(self, name: str) -> Item | None:
        """A hook asks for one task, so the others are read only if it is not where its slug says."""
        stem = name.removesuffix(".md").removeprefix(f"{self.bundle.root}/").lstrip("/")
        for path in (f"tasks/{stem}.md", f"{stem}.md", f"tasks/{stem.lower()}.md"):
            if (task := self.bundle.node(path)) and task.type == "Task":
                return self._item(task)
        elsewhere = self.bundle.nodes(path for path in self.bundle.files if path.endswith(f"/{stem}.md"))
        return next((self._item(task) for task in elsewhere if task.type == "Task"), None)

    def _item(self, task: Node) -> Item:
        bundle = self.bundle
        earlier = (edge.target(bundle.has) for edge in edges(task.path, task.values, lifecycle.WAITS_FOR))
        return Item(
            self.name,
            _id(task.path),
            task.text("title"),
            bundle.full(task.path),
            task.line("scope"),
            OPEN if task.is_open_task else DROPPED if task.status == "dropped" else DONE,
            bundle.scope(task.texts("scope")),
            bundle.scope(task.texts("rails")),
            [*dict.fromkeys(map(_id, earlier))],
            f"{self.branch_prefix}{task.slug}",
        )

    def _frozen(self, item: Item) -> Item | None:
        task = self.task(item)
        if not (seal := latest(task.stamps, *SEALS)):
            return None
        scope, rails = (
            self.bundle.scope(self.view.lineage.frozen(task, seal, key)) for key in (pins.SCOPE, pins.RAILS)
        )
        return item._replace(scope=scope, rails=[*rails, *item.rails])

    def allowance(self, item: Item, target: Store | None) -> Item:
        """A freeze may widen the scope, on the record. A rail is lifted only once the target has lifted it."""
        standing = target and target.item(item.id)
        if standing and isinstance(target, BundleStore):
            standing = target._frozen(standing) or standing
        frozen = self._frozen(item)
        scope = next((each.scope for each in (frozen, standing, item) if each and each.scope), [])
        return item._replace(scope=scope, rails=[*(frozen or item).rails, *(standing.rails if standing else ())])

    def is_record(self, item: Item, path: str) -> bool:
        own = path.removeprefix(f"{self.bundle.root}/")
        return self.owns(path) and (path == item.path or own in layout.COMPILED or bool(layout.record_owner(own)))

    def baseline(self, item: Item) -> str | None:
        task = self.task(item)
        seal = latest(task.stamps, *SEALS)
        return self.view.lineage.origin(task, seal).bundle.snapshot.commit if seal else None
