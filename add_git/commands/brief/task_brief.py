"""`brief TASK`: all that is needed to do one task, ticket or card."""

from collections.abc import Sequence

from add_git import shell
from add_git.bundle import contract
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import held
from add_git.commands.brief import node_parts
from add_git.commands.brief.briefing import TASK, Briefing
from add_git.commands.brief.work_so_far import WorkSoFar, work_so_far
from add_git.commands.standing import Standing
from add_git.commands.status import Status, status
from add_git.judge.project import Project
from add_git.load.versions import Version
from add_git.work import remedies, resolver
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import ReceiptState
from add_git.work.needs import needs_of
from add_git.work.store import Item, Store
from add_git.work.task import Task

_LISTS = ("RULES", "CHECKS", "EDGES", "ASSUMPTIONS", "QUESTIONS", "FINDINGS", "NOTES", "LOG", "LESSONS")
_IN_OTHER_WORKTREE = "The work is in the worktree under `lane`, so this may be out of date. Run add-git brief there."


def task_brief(project: Project, name: str) -> Briefing:
    stores = project.stores
    store, item = resolver.find_item(stores, name)
    result = status(project, name)
    [standing] = result.standings
    main = project.trunk

    work = work_so_far(project.snapshot, main)
    is_checked_out = project.repo.branch == item.branch
    if not is_checked_out:
        work = work.within(item.scope)
    facts = {"task": item.id, "next": standing.next, "beat": standing.beat, "path": item.path, "lane": ""}
    facts |= {"title": item.title, "goal": standing.goal}
    if is_checked_out and not standing.next:
        facts["next"] = _how_to_land(item, work)

    on_trunk = None
    if main.tip:
        on_trunk = store.at(main.tip)
    allowed = store.allowance(item, on_trunk)
    parts = {
        "blockers": [*standing.blockers, *_blocks(result)],
        "scope": [entry.written for entry in allowed.scope],
        "rails": list(dict.fromkeys(entry.written for entry in allowed.rails)),
        "card": list(filter(None, [item.text])),
        "waits_for": [_card_of(store, other) for other in standing.waits_for],
    }
    if isinstance(store, BundleStore):
        assert standing.receipt_state
        parts |= _parts_of_task(store, standing.receipt_state)
    parts |= work._asdict()
    parts["decisions"] = _decisions(stores, store, allowed)
    return _with_lane(Briefing(TASK, facts, parts), standing, is_checked_out=is_checked_out)


def _with_lane(briefing: Briefing, standing: Standing, *, is_checked_out: bool) -> Briefing:
    if is_checked_out or not standing.lane or not standing.lane.path:
        return briefing
    return briefing._replace(facts=briefing.facts | {"lane": standing.lane.path}, notes=(_IN_OTHER_WORKTREE,))


def _how_to_land(item: Item, work: WorkSoFar) -> str:
    """`status` has no next step for a task that is closed, but its lane is not finished until it has landed."""
    land = f"{remedies.for_item('land', item.id)} -- <test command>"
    if work.uncommitted:
        commit = shell.join(["git", "commit", "-m", f"Close {item.id}"])
        return remedies.steps(remedies.at_once("git add --all", commit), land)
    if work.commits:
        return land
    return ""


def _blocks(result: Status) -> list[str]:
    entries = []
    for block in result.blocks:
        failure = block.cause
        if not isinstance(failure, Exception):
            failure = failure.as_failure()
        entries.append(f"the next {block.stops} would be refused: {failure.message}\nfix: {failure.fix}")
    return entries


def _card_of(store: Store, name: str) -> str:
    item = store.item(name)
    assert item
    lines = [f"{item.id}: {item.title}"]
    task = store.node_of(item)
    if task:
        lines += node_parts.whole(task, "CARD")
    return "\n".join(lines)


def _parts_of_task(store: BundleStore, state: ReceiptState) -> dict[str, list[str]]:
    task = state.task
    parts = {"card": node_parts.whole(task, "CARD"), "last_failure": _last_failure(state)}
    parts["test_command"] = _test_command(store, task, state.receipt)
    parts["gives"] = task.texts("gives")
    parts["plan"] = node_parts.whole(task, "PLAN") + node_parts.whole(task, "BUDGET")
    for section in _LISTS:
        parts[section.lower()] = node_parts.items(task, section)
    needs = needs_of(Version(store.bundle, task))
    parts["needs"] = [f"{need.name}\n{need.text or '(not there)'}" for need in needs]
    return parts


def _last_failure(state: ReceiptState) -> list[str]:
    receipt = state.receipt
    if not receipt or receipt.is_green:
        return []
    summary = f"{receipt.name} has exit code {receipt.exit or 'unknown'}"
    if receipt.exit == "0":
        summary += f", but {receipt.why_not_green}"
    if not state.difference.is_fresh:
        summary += ", and the scope has changed since"
    return [summary, *(f"did not pass: {test}" for test, passed in receipt.outcomes.items() if not passed)]


def _test_command(store: BundleStore, task: Node, receipt: Receipt | None) -> list[str]:
    """The task's own or, before its first run, the one that the project names or that another task was run with."""
    if receipt:
        return [receipt.node.text("computation")]
    projects = [node for node in store.bundle.main_nodes if node.type == "Project"]
    for command in (Task(store.view, task).planned_command, *(project.text("test_cmd") for project in projects)):
        if command and not contract.bracketed(command):
            return [command]
    for other in store.bundle.tasks:
        of_other = store.bundle.latest_receipt(other)
        if of_other and of_other.is_green:
            return [f"{of_other.node.text('computation')}\n(as {other.slug} was run)"]
    return []


def _decisions(stores: Sequence[Store], store: Store, item: Item) -> list[str]:
    in_scope = held(item.scope, store.snapshot.files(""))
    in_scope.update(entry.written for entry in item.scope)
    return node_parts.decisions_about(stores, in_scope) + node_parts.binding_decisions(stores)
