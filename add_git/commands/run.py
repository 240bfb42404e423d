"""`run`: watching a task's tests, and writing the receipt and its stamp."""

from add_git import disk
from add_git.bundle import contract, edits, lifecycle, outcomes
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt, ref_to
from add_git.bundle.stamps import FAIL, PASS
from add_git.commands import hidden_edits, numbers, pending_receipt, receipt_text
from add_git.commands.editor import NodeEditor, locked
from add_git.commands.observe import Observed, observe
from add_git.commands.result import Done, node_facts
from add_git.commands.signing import today
from add_git.frontmatter.values import Values
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.judge import ranges
from add_git.judge.project import Project
from add_git.load import discovery
from add_git.runner.suite import Run, Suite
from add_git.runner.user_command import Command
from add_git.text import capped
from add_git.work import remedies, resolver, shortfall_text
from add_git.work.scope_digest import Freshness, full_path
from add_git.work.shared_files import without_shared
from add_git.work.task import Task
from add_git.work.view import BundleView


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


def record(observed: Observed) -> Done:
    bundle = observed.view.bundle
    repo = bundle.repo
    with locked(repo):
        pending_receipt.undo_unfinished(repo)
        editor = NodeEditor(bundle, observed.task)
        task = editor.node
        path = numbers.next_receipt(bundle, task)
        text = receipt_text.render(task, observed.invocation, observed.run, observed.digest)
        with pending_receipt.noted(repo, bundle.full(path), editor.path):
            # The receipt goes first: a stamp must never cite what is not there.
            disk.write(repo.path(bundle.full(path)), text)
            editor.write(edits.with_stamp(task, _run_stamp(observed.run, path)))
    done = _report(observed, task, Receipt(Node(path, text)))
    facts = node_facts(bundle, task) | {"receipt": bundle.full(path)} | _outcome_facts(observed.run, done.next)
    return done._replace(facts=facts)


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
        summary = f"{sum(tests.values())} of {len(tests)} tests passed"
    lines = [
        f"wrote {bundle.full(receipt.path)}: exit {tested.exit}, {summary}",
        *tested.notes,
    ]

    if tested.results.failed or tested.changed:
        lines.append(f"it is not green: {tested.why_not_green()}")
    shortfalls = outcomes.shortfalls(task, receipt.reported)
    if tests and tested.exit == 0:
        lines += capped(shortfall_text.details(receipt, shortfalls))
    changed = _unshared_changes(observed)
    if changed:
        lines.append("the run changed its own scope, so this receipt is stale; have git ignore what it generates")
        lines += [f"    {path}" for path in capped(changed)]
    hidden = hidden_edits.in_scope(bundle, task)
    if hidden:
        return Done([*lines, hidden_edits.PROBLEM], hidden_edits.cure(bundle, hidden))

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
