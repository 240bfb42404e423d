"""Judging the ticket stores of a snapshot, and the active item's bounds."""

from collections.abc import Iterable, Iterator, Sequence

from add_git.errors import Failure
from add_git.findings.catalog import CATALOG
from add_git.findings.finding import Finding
from add_git.git.snapshot import Committed, Snapshot
from add_git.judge.profiles import Profile
from add_git.judge.severity import excused
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.load.change import Range
from add_git.work import detect
from add_git.work.active import Active, Activity, active
from add_git.work.store import Store


def _boards(found: Iterable[Bundle]) -> list[Store]:
    from add_git.work.bundle_store import BundleStore

    return [*map(BundleStore, found)]


def every_store(snapshot: Snapshot, plan: str | None = None, *, required: bool = True) -> list[Store]:
    """The bundles, as boards of tasks, and then the ticket stores."""
    stores = detect.stores(snapshot, plan)
    return (
        _boards(discovery.required(snapshot, unless=bool(stores)) if required else discovery.present(snapshot)) + stores
    )


def need_readable(stores: Iterable[Store]) -> None:
    """An answer that left out an unreadable item could be a false all-clear."""
    for store in stores:
        for problem in store.unreadable():
            raise problem.as_failure()


def finding(problem: Finding) -> Finding:
    return problem._replace(severity=CATALOG[problem.code].severity)


def state(store: Store) -> Iterator[Finding]:
    from add_git.work.order import cycles

    yield from store.problems()
    items = {item.id: item for item in store.items}
    for cycle in cycles({item.id: item.after for item in store.items}):
        first, chain = items[cycle[0]], " -> ".join(cycle)
        message = f"these wait for each other: {chain}"
        yield Finding("dependency_cycle", first.path, first.line, message, "remove one of these edges", chain)


class Work:
    def __init__(self, snapshot: Snapshot, commit_range: Range | None, activity: Activity) -> None:
        self.snapshot = snapshot
        self.commit_range = commit_range
        self.activity = activity
        self.stores = detect.stores(snapshot, activity.plan)
        self.based = (
            detect.stores(Committed(snapshot.repo, commit_range.base), activity.plan)
            if commit_range and commit_range.base
            else []
        )
        """The stores of the base, which the change may have deleted."""
        self.notes: list[str] = []

    def judge(self, judged: Sequence[Bundle], profile: Profile, paths: set[str]) -> tuple[list[Finding], Active | None]:
        found = [each for store in self.stores for each in self._state(store, profile, paths)]
        problems, current = list(self._changes(paths)), None
        if self.stores or self.based or (judged and self.activity.names_a_task):
            stores = _boards(judged) + self.stores
            target = self.commit_range and self.commit_range.target
            standing = [other for store in stores if target and (other := store.at(target))]
            current, disagreements = active(stores, [*standing, *self.based], self.activity, self.notes)
            problems += [*disagreements, *(self._bounds(current, stores, paths) if current else ())]
        self.notes += [note for store in self.stores for note in store.notes]
        return list({each.identity: each for each in (*map(finding, problems), *found)}.values()), current

    def _state(self, store: Store, profile: Profile, paths: set[str]) -> list[Finding]:
        if profile.in_hook and not (profile.state and any(map(store.bears_on, paths))):
            return []
        found = [*map(finding, state(store))]
        before = (base for base in self.based if found and base.name == store.name)
        return excused(found, {finding(each).identity for base in before for each in state(base)}, profile)

    def _changes(self, paths: set[str]) -> Iterator[Finding]:
        current = {store.name: store for store in self.stores}
        for base in self.based:
            yield from (current.get(base.name) or base.emptied(self.snapshot)).change_problems(base, paths)

    def _bounds(self, current: Active, stores: Sequence[Store], paths: set[str]) -> Iterator[Finding]:
        from add_git.checks import bounds

        commit_range = self.commit_range
        if not commit_range or commit_range.audit:
            unchecked = f"the scope and rails of {current.item.id} can be checked only against a base"
            if self.activity.task:
                raise Failure(unchecked, "give --base REF")
            self.notes.append(unchecked)
            return
        own = bounds.own_paths(self.snapshot, commit_range, paths)
        free = {path for path in own if path == config.FILE or any(store.owns(path) for store in stores)}
        yield from bounds.crossed(current, self.snapshot, commit_range, own, free, self.notes)
        if commit_range.target:
            yield from current.store.active_problems(current.item, commit_range.target)
