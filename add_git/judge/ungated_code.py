"""Code that a change brings in the scope of a task for which it has no gate."""

import re
from collections.abc import Iterator

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.scope import ScopeEntry, held
from add_git.code import file_kinds
from add_git.findings.finding import Finding
from add_git.git import history
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.load import referrers
from add_git.load.change import Change
from add_git.work.task import Task
from add_git.work.view import BundleView

_PROSE = (".md", ".rst", ".txt")
# Brackets and commas are left out, since they move when an item is taken from a list.
_TOKEN = re.compile(rb"\w+|[^\w\s(),]")


def speaks_for_its_scope(change: Change, task: Node) -> bool:
    """Whether the change gates the task's code. If the active task is open, `task_unfinished` reports that."""
    if task.is_open_task:
        return _is_active(change, task)
    return change.closes(task) and not _rests_on_sources(task)


def ungated_code(view: BundleView, change: Change, paths: set[str]) -> Iterator[Finding]:
    """`paths` are the changed ones that are not shared, and that no task speaks for."""
    if not change.base:
        return
    base = change.base.snapshot
    left = {path for path in paths if not path.endswith(_PROSE)}
    if not left:
        return
    for task, scope in _tasks_and_scopes(view, change, left):
        in_scope = held(scope, left)
        if task.is_open_task and view.bundle.has(task.path):
            # A plan may bring its checks before their code.
            in_scope = {path for path in in_scope if not file_kinds.is_test_file(path)}
        brought = sorted(path for path in in_scope if _brings_code(base, view.bundle.snapshot, path))
        left -= in_scope
        if brought:
            yield from _findings(view, task, base, brought)


def _tasks_and_scopes(view: BundleView, change: Change, paths: set[str]) -> Iterator[tuple[Node, list[ScopeEntry]]]:
    """The tasks whose work the change may hold. A deleted one is given as it last was."""
    versions = [*change.tasks, *filter(None, [change.active_task])]
    versions += [version.node for version in (*change.earlier(), *change.on_the_way())]
    # Every version's scope counts, so that narrowing it frees no file.
    written: dict[str, list[str]] = {}
    newest: dict[str, Node] = {}
    for version in versions:
        if version.type == "Task":
            written.setdefault(version.path, []).extend(version.texts("scope"))
            newest.setdefault(version.path, view.bundle.node(version.path) or version)
    for path, task in newest.items():
        if not _is_left_finished(change, task):
            yield task, view.bundle.scope(dict.fromkeys(written[path]))

    # A hotfix may edit the scope of a task that it does not touch. But a new file that the task names is its work.
    assert change.base
    created = {path for path in paths if not change.base.snapshot.exists(path)}
    if not created:
        return
    file_names = sorted({path.rpartition("/")[2] for path in created})
    for task in view.bundle.nodes(referrers.mentioning(change.base, file_names)):
        if task.is_open_task and task.path not in newest:
            named = held(view.bundle.scope(task.texts("scope")), created).intersection(_as_paths(view, task))
            yield task, [ScopeEntry(path) for path in named]


def _as_paths(view: BundleView, task: Node) -> set[str]:
    return {f"{view.bundle.parent}/{entry}".removeprefix("/") for entry in task.texts("scope")}


def _is_left_finished(change: Change, task: Node) -> bool:
    """Tidying the record of a task that had ended in the base is no work on it."""
    assert change.base
    if _is_active(change, task):
        return False
    before = change.before(task)
    old = before.node if before else change.base.node(task.path)
    if old is None or old.is_open_task:
        return False
    if not change.tip.has(task.path):
        return old.is_withdrawn
    return task.status == old.status and not change.closes(task)


def _is_active(change: Change, task: Node) -> bool:
    return change.active_task is not None and change.active_task.path == task.path


def _rests_on_sources(task: Node) -> bool:
    gate = lifecycle.closing_stamp(task)
    return gate is not None and lifecycle.needs_no_receipt(task, gate)


def _findings(view: BundleView, task: Node, base: Snapshot, paths: list[str]) -> Iterator[Finding]:
    earn_a_pass = Task(view, task).close_cure()
    if not view.bundle.has(task.path):
        state = "is deleted"
        earn_a_pass = "put it in the scope of a task that this change closes"
    elif task.is_withdrawn:
        state = f"is {task.status}"
        earn_a_pass = "put it in the scope of a task that this change closes"
    elif task.is_open_task:
        state = "is still open"
    elif _rests_on_sources(task):
        state = "was closed without a run"
    elif task.stamps and view.change and not view.change.closes(task):
        message = f"{task.slug} was done in the base, and this change brings code in its scope with no new PASS"
        fix = Task(view, task).renew_cure()
        yield view.finding("changed_after_gate", task.path, task.line("status"), message, fix, *paths)
        return
    else:
        state = "has no verdict on it"

    for path in paths:
        message = f"this brings code in the scope of {task.slug}, which {state}"
        yield Finding("unowned_change", path, 1, message, f"{undo(base, path)}; or {earn_a_pass}")


def _brings_code(base: Snapshot, tip: Snapshot, path: str) -> bool:
    """To delete lines, to shorten them, or to put back what the file once had brings none."""
    old_lines = _lines(base, path)
    new_lines = _lines(tip, path)
    kept = set(new_lines)
    removed = [token for line in old_lines if line not in kept for token in _TOKEN.findall(line)]
    # Python needs a `pass` where a block has lost its last line.
    added = {line for line in kept - {*old_lines, b"pass"} if not _is_part_of(line, removed)}
    if not added:
        return False
    for commit in history.log(base.repo, base.tips, path):
        added -= set(_lines(Committed(base.repo, commit.id), path))
        if not added:
            return False
    return True


def _lines(snapshot: Snapshot, path: str) -> list[bytes]:
    return [line.strip() for line in (snapshot.read(path) or b"").splitlines()]


def _is_part_of(line: bytes, tokens: list[bytes]) -> bool:
    """Whether the line's tokens are all among these, in the same order."""
    remaining = iter(tokens)
    return all(token in remaining for token in _TOKEN.findall(line))
