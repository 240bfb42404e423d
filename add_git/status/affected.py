"""`affected`: the tasks, rails, receipts, checks, tests, callers and docs that some paths bear on."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.text import capped, count
from add_git.bundle.node import Node
from add_git.bundle.scope import held
from add_git.git.listing import can_exist
from add_git.git.snapshot import Committed, Snapshot
from add_git.source import reach
from add_git.source.finder import Locator, TestFinder
from add_git.stores.project import Project
from add_git.suite.command import file_argument
from add_git.verify import ranges
from add_git.verify.reports import document
from add_git.work import config
from add_git.work.bundle_store import BundleStore
from add_git.work.done_checks import done_checks
from add_git.work.freshness import Freshness, ReceiptState, receipt_states, without_shared
from add_git.work.needs import need_edges
from add_git.work.store import DROPPED, OPEN, Item, Store, require_readable
from add_git.work.task import Task
from add_git.work.tests_that_matter import ReachedTests

_LISTS_OF_PATHS = {"paths", "tests", "callers", "docs", "unreached"}


class Owner(NamedTuple):
    task: str
    state: str
    paths: list[str]


class TouchedRail(NamedTuple):
    task: str
    rail: str
    path: str


class StaleReceipt(NamedTuple):
    task: str
    receipt: str


class Dependent(NamedTuple):
    task: str
    needs: str


class CheckToRun(NamedTuple):
    task: str
    test: str
    id: str | None
    """The node id that pytest takes. None if no test of that name was found."""


class Decision(NamedTuple):
    id: str
    text: str


class DoneTask(NamedTuple):
    task: str
    tests: list[str]
    """Those of the selected files that hold its checks."""


class Affected(NamedTuple):
    paths: list[str]
    owners: list[Owner]
    rails: list[TouchedRail]
    receipts: list[StaleReceipt]
    dependents: list[Dependent]
    checks: list[CheckToRun]
    decisions: list[Decision]
    tests: list[str]
    callers: list[str]
    docs: list[str]
    unreached: list[str]
    done_tasks: list[DoneTask]


def affected(project: Project, named: Sequence[str]) -> Affected:
    """With no paths named, it looks at what has changed since the trunk."""
    snapshot = project.snapshot
    main = project.trunk
    stores = project.stores_towards(main.tip)
    require_readable(stores)
    base = ranges.for_commit(snapshot, main).base
    if named:
        paths = files_at(snapshot, named)
    else:
        paths = snapshot.changed_since(base)

    result = _nothing_yet(paths)
    if paths:
        _add_code(result, snapshot, base)
    for store in stores:
        owners = _add_owners_and_rails(result, store)
        result.decisions.extend(Decision(name, text) for name, text in store.decisions(result.paths).items())
        if isinstance(store, BundleStore):
            _add_evidence(result, store, [store.task(item) for item in owners], already_changed=not named)
            _add_done_tasks(result, store)
        else:
            _add_successors(result, store, owners)
    return result


def owners_and_rails(stores: Sequence[Store], paths: Sequence[str]) -> tuple[list[Owner], list[TouchedRail]]:
    result = _nothing_yet(paths)
    for store in stores:
        _add_owners_and_rails(result, store)
    return result.owners, result.rails


def files_at(snapshot: Snapshot, names: Sequence[str]) -> set[str]:
    """The named files, and all below the named folders."""
    files: set[str] = set()
    for name in names:
        # The last part may be a symbolic link, which git tracks as a file.
        folder, last_part = os.path.split(os.path.abspath(name))
        place = os.path.join(os.path.realpath(folder), last_part)
        path = snapshot.repo.relative(place)
        if path == ".":
            files.update(snapshot.files(""))
        elif can_exist(path):
            files.update(snapshot.files(path) or [path])
        else:
            raise Failure(f"{name} is outside the repository", "give a path within it")
    return files


def _nothing_yet(paths: Iterable[str]) -> Affected:
    return Affected(sorted(paths), [], [], [], [], [], [], [], [], [], [], [])


def _add_code(result: Affected, snapshot: Snapshot, base: str | None) -> None:
    settings = config.read(snapshot)
    if base:
        settings = config.read(Committed(snapshot.repo, base))
    reached = ReachedTests(snapshot, settings, result.paths)
    result.tests.extend(reached.tests)
    result.callers.extend(reach.callers(reached.graph, reached.changed))
    result.docs.extend(reach.docs(snapshot, reached.changed, config.read(snapshot).record_paths))
    result.unreached.extend(reached.selection.unreached)


def _add_owners_and_rails(result: Affected, store: Store) -> list[Item]:
    owners = []
    for item in store.items:
        if item.state == DROPPED:
            continue
        in_scope = sorted({path for entry in item.scope for path in entry.among(result.paths)})
        if in_scope:
            owners.append(item)
            result.owners.append(Owner(item.id, item.state, in_scope))
        if item.state == OPEN:
            for rail in item.rails:
                result.rails.extend(TouchedRail(item.id, rail.written, path) for path in rail.among(result.paths))
    return owners


def _add_evidence(result: Affected, store: BundleStore, owners: list[Node], *, already_changed: bool) -> None:
    bundle = store.bundle
    to_run = {task.path: task for task in [*owners, *_add_dependents(result, store, owners)]}
    locator = Locator(bundle.snapshot, bundle.parent)
    for state in receipt_states(store.view, list(to_run.values())):
        saw_the_change = already_changed and state.difference.is_fresh
        if state.receipt and state.task in owners and not saw_the_change and _is_compared(state, result.paths):
            result.receipts.append(StaleReceipt(state.task.slug, bundle.full(state.receipt.path)))
        result.checks.extend(_checks_to_run(state, locator))


def _add_dependents(result: Affected, store: BundleStore, owners: list[Node]) -> list[Node]:
    bundle = store.bundle
    providers = {*bundle.own(result.paths), *(task.path for task in owners)}
    dependents = []
    for task in bundle.tasks:
        for edge in need_edges(task):
            if task.status != "dropped" and edge.target(bundle.has) in providers:
                result.dependents.append(Dependent(task.slug, edge.ref))
                dependents.append(task)
    return dependents


def _is_compared(state: ReceiptState, paths: list[str]) -> bool:
    """Whether one of the paths counts when the task's receipt is compared. A shared file does not."""
    in_scope = held(state.bundle.scope(state.task.texts("scope")), paths)
    [difference] = without_shared(state.view, [(state.task, Freshness(sorted(in_scope), [], []))])
    return not difference.is_fresh


def _checks_to_run(state: ReceiptState, locator: Locator) -> list[CheckToRun]:
    task = state.task
    checks = []
    for test in Task(state.view, task).test_ids:
        reported = []
        if state.receipt:
            reported = state.receipt.reported.matching(test)
        node_ids = locator.node_ids(test, reported)
        checks += [CheckToRun(task.slug, test, node_id) for node_id in node_ids]
        if not node_ids:
            checks.append(CheckToRun(task.slug, test, None))
    return checks


def _add_done_tasks(result: Affected, store: BundleStore) -> None:
    if not result.tests:
        return
    finder = TestFinder(store.snapshot)
    selected = set(result.tests)
    files: dict[str, set[str]] = {}
    for check in done_checks(store.bundle):
        files.setdefault(check.task_path, set()).update(selected.intersection(finder.files(check.name)))
    for task in store.bundle.tasks:
        if task.status == "done" and files.get(task.path):
            result.done_tasks.append(DoneTask(task.slug, sorted(files[task.path])))


def _add_successors(result: Affected, store: Store, owners: list[Item]) -> None:
    owner_ids = {item.id for item in owners}
    for item in store.items:
        result.dependents.extend(Dependent(item.id, first) for first in item.after if first in owner_ids)


# The output.


def as_json(result: Affected) -> str:
    lists = result._asdict()
    for name in lists.keys() - _LISTS_OF_PATHS:
        lists[name] = [row._asdict() for row in lists[name]]
    return document(**lists)


def as_lines(result: Affected) -> list[str]:
    owners = [f"{owner.task} ({owner.state}): {count(len(owner.paths), 'path')}" for owner in result.owners]
    checks = [f"{check.test} ({check.task})" for check in result.checks]
    lines = [
        *_section("Tasks that own them", owners),
        *_section("Rails", [f"{each.path} is under `{each.rail}` of {each.task}" for each in result.rails]),
        *_section("Receipts that go stale", [each.receipt for each in result.receipts]),
        *_section("Dependents", [f"{each.task} needs {each.needs}" for each in result.dependents]),
        *_section("Checks to run again", list(dict.fromkeys(checks))),
        *_section("Decisions", [f"{each.id} {each.text}" for each in result.decisions]),
    ]
    return [count(len(result.paths), "path"), *(lines or ["no task is affected"]), *_code_lines(result)]


def pytest_ids(result: Affected, root: str) -> list[str]:
    """Relative to the current folder, as pytest reads them."""
    ids = set()
    for check in result.checks:
        if not check.id:
            continue
        file, colons, test = check.id.partition("::")
        ids.add(file_argument(root, file) + colons + test)
    return sorted(ids)


def selected_files(result: Affected, root: str) -> list[str]:
    return [file_argument(root, path) for path in result.tests]


def checks_not_found(result: Affected) -> list[str]:
    lost = [check for check in result.checks if not check.id]
    return [f"add-git: no pytest test is named {check.test}, a check of {check.task}" for check in lost]


def _section(title: str, rows: list[str]) -> list[str]:
    if not rows:
        return []
    return [title, *(f"  {row}" for row in capped(rows))]


def _code_lines(result: Affected) -> list[str]:
    done_tasks = [f"{each.task}: {', '.join(each.tests)}" for each in result.done_tasks]
    return [
        *_section("Tests to run", result.tests),
        *_section("Done tasks with checks in those tests", done_tasks),
        *_section("Unreached, so more tests are selected", result.unreached),
        *_section("Callers", result.callers),
        *_section("Docs that mention them", result.docs),
    ]
