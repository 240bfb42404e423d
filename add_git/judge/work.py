"""Judging the ticket stores of a snapshot, and the active item's bounds."""

from collections.abc import Iterable, Iterator, Sequence

from add_git.checks.active import Activity, active
from add_git.checks.catalog import CATALOG
from add_git.checks.finding import Finding
from add_git.errors import Failure
from add_git.git.snapshot import Committed, Snapshot
from add_git.judge import bundles, config
from add_git.judge.occasions import Occasion
from add_git.judge.weigh import excused
from add_git.load.bundle import Bundle
from add_git.load.change import Range
from add_git.stores import detect
from add_git.stores.store import Problem, Store


def every_store(snapshot: Snapshot, plan: str | None = None, *, required: bool = True) -> list[Store]:
    """The bundles, as boards of tasks, and then the ticket stores."""
    from add_git.checks.board import Board

    stores = detect.stores(snapshot, plan)
    found = bundles.required(snapshot, unless=bool(stores)) if required else bundles.present(snapshot)
    return [*map(Board, found), *stores]


def need_readable(stores: Iterable[Store]) -> None:
    """An answer that left out an unreadable item could be a false all-clear."""
    for problem in (problem for store in stores for problem in store.unreadable()):
        raise Failure(f"{problem.path}:{problem.line}: {problem.message}", problem.fix)


def finding(problem: Problem) -> Finding:
    code, path, line, message, fix, subject = problem
    return Finding(code, CATALOG[code].severity, path, line, message, fix, (), subject)


def state(store: Store) -> Iterator[Problem]:
    from add_git.stores.order import cycles

    yield from store.problems()
    items = {item.id: item for item in store.items}
    for cycle in cycles({item.id: item.after for item in store.items}):
        first, chain = items[cycle[0]], " -> ".join(cycle)
        yield Problem(
            "dependency_cycle",
            first.path,
            first.line,
            f"these wait for each other: {chain}",
            "remove one of these edges",
            chain,
        )


class Work:
    def __init__(self, snapshot: Snapshot, span: Range | None, activity: Activity) -> None:
        self.snapshot = snapshot
        self.span = span
        self.activity = activity
        self.stores = detect.stores(snapshot, activity.plan)
        self.notes: list[str] = []
        self.settled = Activity(activity.branch, here=False)
        """The same activity for an earlier commit, which need not have the item yet."""
        self.based = detect.stores(Committed(snapshot.repo, span.base), activity.plan) if span and span.base else []
        """The stores of the base, which the change may have deleted."""

    def findings(self, judged: Sequence[Bundle], occasion: Occasion, paths: set[str]) -> list[Finding]:
        based = self.based
        found = [each for store in self.stores for each in self._state(store, occasion, paths)]
        problems: list[Problem] = []
        current = None
        if self.stores or based or self.activity.names_a_task:
            from add_git.checks.board import Board

            stores = [*map(Board, judged), *self.stores]
            target = self.span and self.span.target
            standing = [other for store in stores if target and (other := store.at(target))]
            current, problems = active([*stores, *standing, *based], self.activity, self.notes)
            self.settled = Activity(current.item.branch if current else None, here=False)
            if current and not self.span:
                self.notes.append(f"the scope and rails of {current.item.id} were not checked, since there is no base")
            elif current and self.span and not self.span.audit:
                from add_git.checks import bounds

                own = bounds.own_paths(self.snapshot, self.span, paths)
                free = {path for path in own if path == config.FILE or any(store.owns(path) for store in stores)}
                problems += bounds.crossed(current, self.snapshot, self.span, own, free, self.notes)
                problems += current.store.active_problems(current.item, target) if target else ()
        for base in based:
            now = next((store for store in self.stores if store.name == base.name), None) or base.emptied(self.snapshot)
            problems += now.change_problems(base, paths)
        self.notes += [note for store in self.stores for note in store.notes]
        return list({each.identity: each for each in (*map(finding, problems), *found)}.values())

    def _state(self, store: Store, occasion: Occasion, paths: set[str]) -> list[Finding]:
        if occasion.in_hook and not (occasion.state and any(map(store.bears_on, paths))):
            return []
        found = [*map(finding, state(store))]
        known = {
            finding(each).identity for base in self.based if found and base.name == store.name for each in state(base)
        }
        return excused(found, known, occasion)
