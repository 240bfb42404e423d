"""`run`: watching a task's tests, and writing the receipt and its stamp."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from add_git.base import disk
from add_git.base.errors import Refusal
from add_git.base.text import capped, count
from add_git.bundle import contract, edits, lifecycle
from add_git.bundle.node import FAIL, PASS, Node
from add_git.bundle.receipts import Receipt, ref_to
from add_git.bundle.scope import held, within
from add_git.bundle.values import Values
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import Staged, WorkingTree
from add_git.stores.project import Project
from add_git.suite import temporary_folder
from add_git.suite.command import TESTS, Command, report_paths
from add_git.suite.run import Run, Suite
from add_git.tasks import receipt_text
from add_git.tasks.editor import (
    HIDDEN_EDITS,
    Done,
    NodeEditor,
    hidden_edits,
    hidden_edits_cure,
    locked,
    next_receipt,
    node_facts,
)
from add_git.tasks.receipt_text import Invocation
from add_git.tasks.signing import today
from add_git.verify import ranges
from add_git.work import config, discovery, needs, pass_rule, remedies, resolver
from add_git.work.bundle import Bundle
from add_git.work.freshness import Freshness, full_path, scope_digest, shared_files, without_shared
from add_git.work.task import Task
from add_git.work.view import BundleView

# One marked file makes a receipt stale, and a run may generate more than a receipt can list.
_MAX_MARKED = 100

_PENDING_NOTE = "add-git-pending-receipt"


class Observed(NamedTuple):
    """A run that has ended, and what it saw of one task."""

    view: BundleView
    task: Node
    invocation: Invocation
    run: Run
    digest: dict[str, str]
    changed_during_run: list[str]


def run(repo: Repository, name: str, command: Command) -> Observed:
    tree = WorkingTree(repo)
    # One listing serves for the bundle, the scope and the links.
    tree.prepare([""])
    bundle, task = resolver.find_node(discovery.required(tree), name)
    main = Project(repo).trunk
    view = BundleView.towards(bundle, main.tip)
    again = command.after("run", name)
    [observed] = observe([(view, task)], Suite(command, again), ranges.newest_merge_base(repo, main), again)
    return observed


def observe(
    tasks: Sequence[tuple[BundleView, Node]], suite: Suite, base: str | None, again: str, *, whole: bool = False
) -> list[Observed]:
    """Run the command once, and note what it saw of each task's scope.

    `base` is the merge base with the trunk, and `again` the command line to repeat after a refusal.
    With `whole`, `{tests}` leaves out no test.
    """
    tree = tasks[0][0].bundle.snapshot
    assert isinstance(tree, WorkingTree)
    repo = tree.repo
    command = suite.command
    folder = repo.relative(os.path.realpath(command.cwd))
    before = []
    for view, task in tasks:
        pinned = needs.pinned_now(view.bundle, task)
        invocation = Invocation(command.words, command.reports, folder, pinned, base or "", repo.head or "")
        digest = scope_digest(view.bundle, task)
        # A run that could not be recorded is refused before the tests have run, not after.
        edits.with_stamp(task, {"act": "run"})
        _pending_note(repo)
        receipt_text.require_room(task, invocation, digest)
        before.append((invocation, digest))
    if command.selects_tests and not whole:
        tests = _select_tests(tree, tasks, command, base, again)
        run = suite.run(tree, tests)
        run = run._replace(notes=[f"{TESTS} stood for {count(len(tests), 'file')}", *run.notes])
    else:
        run = suite.run(tree)
    if run.changed:
        shared = shared_files(tasks[0][0])
        run = run._replace(changed=[path for path in run.changed if not shared.holds(path)])

    afterwards = WorkingTree(repo)
    observed = []
    for (view, task), (invocation, digest) in zip(tasks, before, strict=True):
        after = scope_digest(Bundle(afterwards, view.bundle.root), task)
        changed = sorted(path for path in digest | after if digest.get(path) != after.get(path))
        observed.append(Observed(view, task, invocation, run, _marked(digest, after, changed), changed))
    return observed


def _select_tests(
    tree: WorkingTree, tasks: Sequence[tuple[BundleView, Node]], command: Command, base: str | None, again: str
) -> list[str]:
    """The files that take the place of `{tests}`."""
    # Most commands need no import graph.
    from add_git.work.tests_that_matter import tests_that_matter

    settings = config.read(tree)
    changed = None
    if base:
        settings = config.read(Committed(tree.repo, base))
        changed = _changed(tree, tasks, command, base)
    runner = command.runner
    paths = tests_that_matter(tree, settings, [task for _, task in tasks], changed, runner.can_run)
    # Given no file, one runner would run every test and another none.
    if not paths:
        why = f"{TESTS} stands for no file that {runner.name or 'the command'} can run, so nothing was run"
        whole_suite = again.replace(f" '{TESTS}'", "")
        raise Refusal(why, whole_suite, "no such file holds a listed check, and the change reaches none")
    return paths


def _changed(tree: WorkingTree, tasks: Sequence[tuple[BundleView, Node]], command: Command, base: str) -> set[str]:
    changed = tree.changed_since(base)
    # On the trunk nothing tells a task's commits from the others, so all of its scope counts.
    if tree.repo.branch == Project(tree.repo).trunk.name:
        for view, task in tasks:
            changed |= held(view.bundle.scope(task.texts("scope")), tree.files(""))
    # No test reaches the report of an earlier run, so it would select them all.
    reports = reports_of(tree, command)
    return {path for path in changed if not (path.endswith(".xml") and any(within(path, each) for each in reports))}


def reports_of(tree: WorkingTree, command: Command) -> list[str]:
    """The reports that the command names, from the root."""
    names = command.reports or report_paths(command.words)
    places = [os.path.realpath(os.path.join(command.cwd, name)) for name in names]
    return [tree.repo.relative(place) for place in places]


def _marked(before: dict[str, str], after: dict[str, str], changed: list[str]) -> dict[str, str]:
    """No file has an id of zeros, so the receipt is never fresh, not even if the change is undone."""
    digest = dict(before)
    for path in changed[:_MAX_MARKED]:
        digest[path] = "0" * len(before.get(path) or after[path])
    return digest


def record(observed: Observed) -> Done:
    bundle = observed.view.bundle
    repo = bundle.repo
    with locked(repo):
        note = _pending_note(repo)
        _undo_unfinished(repo, note)
        editor = NodeEditor(bundle, observed.task)
        task = editor.node
        path = next_receipt(bundle, task)
        text = receipt_text.render(task, observed.invocation, observed.run, observed.digest)
        with _pending(note, bundle.full(path), editor.path):
            # The receipt goes first: a stamp must never cite what is not there.
            disk.write(repo.path(bundle.full(path)), text)
            editor.write(edits.with_stamp(task, _run_stamp(observed.run, path)))
    done = _report(observed, task, Receipt(Node(path, text)))
    facts = node_facts(bundle, task) | {"receipt": bundle.full(path)} | _outcome_facts(observed.run, done.next)
    return done._replace(facts=facts)


def _pending_note(repo: Repository) -> str:
    return temporary_folder.for_note(repo, os.path.join(repo.git_dir, _PENDING_NOTE))


def _undo_unfinished(repo: Repository, note: str) -> None:
    """Remove the drafts of a killed run, and its receipt unless a stamp cites it or someone has added it to git."""
    disk.sweep(note)
    text = disk.read(note)
    if not text:
        return
    receipt, _, task = text.partition("\0")
    disk.sweep(repo.path(receipt))
    disk.sweep(repo.path(task))
    name = receipt.rpartition(".d/")[2]
    is_cited = f".d/{name}" in (disk.read(repo.path(task)) or "")
    if not is_cited and Staged(repo).entry(receipt) is None:
        disk.remove(repo.path(receipt))
    disk.remove(note)


@contextmanager
def _pending(note: str, receipt: str, task: str) -> Iterator[None]:
    """Note which receipt is being written, so that after a kill the next run can undo that.

    The paths are from the repository's root. The caller holds the lock.
    """
    disk.write(note, f"{receipt}\0{task}")
    yield
    disk.remove(note)


def _run_stamp(tested: Run, receipt_path: str) -> Values:
    outcome = PASS
    if not tested.is_green:
        outcome = FAIL
    signature: Values = {"by": "process:run", "at": today(), "act": "run", "authority": "process"}
    return signature | {"outcome": outcome, "receipt": ref_to(receipt_path)}


def _report(observed: Observed, task: Node, receipt: Receipt) -> Done:
    bundle = observed.view.bundle
    tested = observed.run
    tests = tested.results.tests
    summary = "no tests reported"
    if tests:
        summary = f"{sum(tests.values())} of {count(len(tests), 'test')} passed"
    lines = [
        f"wrote {bundle.full(receipt.path)}: exit {tested.exit}, {summary}",
        *tested.notes,
    ]

    if tested.results.failed or tested.changed:
        lines.append(f"it is not green: {tested.why_not_green()}")
    shortfalls = contract.shortfalls(task, receipt.reported)
    if tests and tested.exit == 0:
        lines += capped(pass_rule.shortfall_details(receipt, shortfalls))
    changed = _unshared_changes(observed)
    if changed:
        lines.append("the run changed its own scope, so this receipt is stale; have git ignore what it generates")
        lines += [f"    {path}" for path in capped(changed)]
    hidden = hidden_edits(bundle, task)
    if hidden:
        return Done([*lines, HIDDEN_EDITS], hidden_edits_cure(bundle, hidden))

    exit_code_will_do = contract.is_quick(task) and not tests
    checks_passed = exit_code_will_do or not shortfalls
    is_sound = tested.is_green and not changed
    if is_sound and checks_passed and lifecycle.standing_seal(task):
        return Done(lines, Task(observed.view, task).gate_cure())
    return Done(lines, f"add-git status {remedies.name(task)}")


def _unshared_changes(observed: Observed) -> list[str]:
    """A test command may well rewrite a lock file."""
    bundle = observed.view.bundle
    changed = Freshness([full_path(bundle, path) for path in observed.changed_during_run], [], [])
    [unshared] = without_shared(observed.view, [(observed.task, changed)])
    return unshared.paths


def _outcome_facts(tested: Run, next_step: str) -> dict[str, object]:
    results = tested.results
    facts: dict[str, object] = {
        "ok": tested.is_green,
        "exit": tested.exit,
        "passed": sum(results.tests.values()),
        "failed": sorted(results.failed),
    }
    if tested.exit:
        facts |= {"error": f"the command exited with {tested.exit}", "fix": next_step}
    elif not tested.is_green:
        facts |= {"error": tested.why_not_green(), "fix": next_step}
    return facts
