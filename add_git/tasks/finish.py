"""`finish`: run, prove, gate and commit a task, from one green run. Each step is that of the verb of the same name."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Failure, Refusal
from add_git.base.finding import ERROR, Finding
from add_git.base.text import capped
from add_git.bundle import commit_sealed, edits, layout, lifecycle
from add_git.bundle.lifecycle import PROCESS
from add_git.bundle.node import HARD_STOP, PASS, Node
from add_git.bundle.receipts import cited
from add_git.bundle.scope import held
from add_git.git import committing, worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree, uncommitted
from add_git.prove import report
from add_git.prove.faults import Bounds
from add_git.prove.prove import prove_finished
from add_git.prove.proving import Runs
from add_git.stores.project import Project
from add_git.suite.command import Command
from add_git.suite.furnish import is_by_product
from add_git.suite.run import Run, Suite
from add_git.tasks import renew
from add_git.tasks.editor import Done, NodeEditor, locked
from add_git.tasks.run import Observed, observe, record, reports_of
from add_git.tasks.signing import Signer, Unsigned, new_stamp
from add_git.verify import profiles, ranges, reports
from add_git.verify.severity import Verdict
from add_git.verify.verification import Verification
from add_git.work import active, config, needs, next_step, pass_rule, remedies, resolver
from add_git.work.active import Activity
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.floor import shortfall
from add_git.work.freshness import ReceiptState, receipt_state
from add_git.work.resolver import StoredItem
from add_git.work.store import DROPPED, OPEN, shared_among
from add_git.work.task import Task


class Request(NamedTuple):
    task: str | None
    """None is the active one."""
    command: Command
    message: str | None
    signer: Signer
    bounds: Bounds
    options: Sequence[str]
    """What was typed between `finish` and `--`."""

    def again(self) -> str:
        return remedies.for_whom(self.signer.authority or "", self._line())

    def again_with(self, authority: str) -> str:
        """Of an option that is given twice, the last counts."""
        return remedies.for_whom(authority, self._line(authority))

    def _line(self, authority: str = PROCESS) -> str:
        verb = shell.join(["add-git", "finish", *self.options])
        return f"{remedies.signed(verb, authority)} -- {shell.join(self.command.words)}"


def finish(repo: Repository, request: Request, say: Callable[[str], None], tell: Callable[[Done], None]) -> Done:
    """`say` hears what is under way, and `tell` what each step has done."""
    work = _Work(repo, request, tell)
    work.require_within_scope()
    closer = _closer_for(work)
    closer.require_ready()

    suite = Suite(request.command, request.again())
    say("running the tests")
    run = closer.run(suite)
    work.remove_new_reports(run)
    if run.was_interrupted:
        raise KeyboardInterrupt
    if not run.is_green:
        closer.record_red_run()
        raise work.refusal(run.why_not_green(), "make the tests pass", *run.notes)

    with closing(Runs(work.tree, suite, run, say, request.bounds.jobs)) as runs:
        work.prove(runs, closer.tasks_to_prove())
    work.require_unchanged()
    closer.close()
    work.require_committed_as_tested()
    return work.result()


class _Work:
    """The item that is being finished, and the files in this worktree that belong to it."""

    def __init__(self, repo: Repository, request: Request, tell: Callable[[Done], None]) -> None:
        repo.need_work_tree()
        repo.require_writable()
        if worktrees.is_busy(repo.root):
            fix = remedies.steps(remedies.FINISH_MERGE, request.again())
            raise Refusal("cannot finish in the middle of a merge or a rebase", fix)
        self.repo = repo
        self.request = request
        self.tell = tell
        self.tree = WorkingTree(repo)
        self.tree.prepare([""])
        self.project = Project.of(self.tree)
        self.range = ranges.for_landing(self.tree, self.project.trunk)
        self._require_its_lane()
        self.stores = self.project.stores_towards(self.range.target)
        self.commits: list[str] = []

        self._of_branch = self._active_item()
        self.store, self.item = self._named_item() or self._of_branch or self._only_item_in_change()
        # A task that is named in another's lane, such as a dependent, is renewed within that lane's bounds.
        self._owner = self._of_branch or StoredItem(self.store, self.item)
        self.verification = Verification(self.project, self.range, Activity(repo.branch))
        self.shared = shared_among(self.stores, self.verification.settings)
        self._reports = reports_of(self.tree, request.command)
        self._verdict = self.verification.verdict(profiles.OUT_OF_DATE)
        if self.item.state == DROPPED:
            raise Refusal(f"cannot finish {self.item.id}: it is dropped", remedies.for_item("status", self.item.id))

    def _active_item(self) -> StoredItem | None:
        found = active.active_item(self.stores, [], Activity(self.repo.branch))
        for finding in found.findings:
            raise finding.as_failure()
        return found.found

    def _require_its_lane(self) -> None:
        """The trunk may have neither the task nor a bundle yet."""
        name = self.request.task
        if not name:
            if not self.project.present_stores:
                self._require_no_other_lane()
            return
        found = resolver.look_up_item(self.project.present_stores, name)
        if found and found.item.state != OPEN:
            return
        branch = found.item.branch if found else BundleStore.branch_prefix + name
        for checkout in worktrees.listed(self.repo):
            if checkout.branch == branch != self.repo.branch:
                raise Refusal(f"the work on {name} is in its lane", self._again_in(checkout.path))

    def _require_no_other_lane(self) -> None:
        """With no task at hand, the user has most likely forgotten to go to its lane."""
        checkouts = [each for each in worktrees.listed(self.repo) if each.branch != self.repo.branch]
        lanes = [each.path for each in checkouts if (each.branch or "").startswith(BundleStore.branch_prefix)]
        if len(lanes) == 1:
            raise Failure("no task is active here", self._again_in(lanes[0]))
        if lanes:
            fix = remedies.steps("go to the task's lane", self.request.again())
            raise Failure("no task is active here", fix, *capped(lanes))

    def _again_in(self, lane: str) -> str:
        return remedies.at_once(shell.join(["cd", worktrees.same_folder_in(self.repo, lane)]), self.request.again())

    def _named_item(self) -> StoredItem | None:
        if not self.request.task:
            return None
        return resolver.find_item(self.stores, self.request.task)

    def _only_item_in_change(self) -> StoredItem:
        """On a branch that names no task, it is the one frozen task whose file the change touches."""
        changed = self.tree.changed_since(self.range.base)
        found = [
            StoredItem(store, store.item_of(node))
            for store in bundle_stores(self.stores)
            for node in store.bundle.nodes(store.bundle.own(changed))
            if node.type == "Task" and node.status in ("build", "verify", "done")
        ]
        if len(found) == 1:
            return found[0]
        if not found:
            self._require_no_other_lane()
        fix = "run this in the task's lane, or name the task: add-git finish <task> -- <test command>"
        raise Failure("no task is active here", fix, *(each.item.id for each in found))

    def refusal(self, why: str, mend: str, *details: str) -> Refusal:
        return Refusal(f"cannot finish {self.item.id}: {why}", remedies.steps(mend, self.request.again()), *details)

    def require_no_objection(self, objections: Sequence[Finding]) -> None:
        if not objections:
            return
        first = objections[0]
        places = [f"{each.path}:{each.line}: {each.severity}[{each.code}] {each.message}" for each in objections]
        refusal = self.refusal(f"{first.path}: {first.message}", first.fix, *capped(places))
        refusal.code = first.code
        refusal.facts["findings"] = [reports.finding_keys(each) for each in objections]
        raise refusal

    # The files.

    def require_within_scope(self) -> None:
        errors = [each for each in self._verdict.of(ERROR) if each.code not in profiles.CURED_BY_A_RUN]
        self.require_no_objection([each for each in errors if each.path not in self._reports])
        paths = self.paths_to_commit()
        owner = self._owner.item
        if owner.path != self.item.path and not all(map(self._is_in_every_scope, paths)):
            fix = remedies.steps(self.request.command.after("finish"), self.request.again())
            raise Refusal(f"cannot finish {self.item.id}: this lane has uncommitted work on {owner.id}", fix)

    def paths_to_commit(self) -> list[str]:
        found = uncommitted(self.repo)
        paths = [*found.tracked, *(path for path in found.untracked if not self._is_by_product(path))]
        self._require_own(paths)
        return paths

    def _is_by_product(self, untracked: str) -> bool:
        is_named_by_the_scope = any(entry.written == untracked for entry in self._owner.item.scope)
        return untracked in self._reports or (is_by_product(self.repo.root, untracked) and not is_named_by_the_scope)

    def _is_in_every_scope(self, path: str) -> bool:
        return path == config.FILE or self.shared.holds(path) or any(store.owns(path) for store in self.stores)

    def _require_own(self, paths: Sequence[str]) -> None:
        """Whatever the settings excuse, no other file is committed: it may be a secret, or another task's work."""
        store, item = self._owner
        in_scope = held(store.allowance(item, None).scope, paths)
        others = [path for path in paths if path not in in_scope and not self._is_in_every_scope(path)]
        mend = f"{store.how_to_widen(item)}; or move it out of this change, or have git ignore it"
        message = f"this is outside the scope of {item.id}"
        self.require_no_objection([Finding("out_of_scope", path, 1, message, mend) for path in sorted(others)])

    def remove_new_reports(self, run: Run) -> None:
        """The receipt has what they say, and `land` would stop at a file that git does not ignore."""
        if run.new_reports:
            untracked = {self.repo.path(path) for path in uncommitted(self.repo).untracked}
            for path in untracked.intersection(map(os.path.realpath, run.new_reports)):
                disk.remove(path)

    def require_unchanged(self) -> None:
        """The user may have gone on working during the proof."""
        now = Repository(self.repo.root)
        if (now.head, now.branch) != (self.repo.head, self.repo.branch):
            raise Refusal(f"cannot finish {self.item.id}: HEAD has moved meanwhile", self.request.again())
        on_disk = WorkingTree(self.repo)
        self._require_as_tested(on_disk, "changed after the tests had started", "have git ignore what they write")

    def require_committed_as_tested(self) -> None:
        committed = Committed(self.repo, self.repo.need_commit("HEAD"))
        self._require_as_tested(committed, "was not committed as it was tested", "see whether a hook changed it")

    def _require_as_tested(self, version: Snapshot, why: str, mend: str) -> None:
        before, now = self.tree.files(""), version.files("")
        paths = [path for path in before.keys() | now.keys() if before.get(path) != now.get(path)]
        tested = sorted(path for path in paths if not self._is_in_every_scope(path) and not self._is_by_product(path))
        if tested:
            raise self.refusal(f"{', '.join(capped(tested))} {why}", mend)

    def commit(self, subject: str, paths: Sequence[str]) -> None:
        committing.stage(self.repo, paths)
        compiled = [bundle.full(name) for bundle in self.project.bundles for name in layout.COMPILED]
        try:
            commit = committing.commit(self.repo, subject, compiled=compiled)
        except GitFailed as error:
            mend = "your work is intact; mend what git says, if a hook has not done so"
            raise self.refusal("git refused the commit", mend, *error.details) from None
        self.commits.append(commit)
        self.tell(Done([f"committed {commit[:10]}: {subject}"]))

    # The proof, and the result.

    def out_of_date(self) -> set[str]:
        """The files of the tasks whose PASS this change has made stale."""
        return {finding.path for finding in self._verdict.findings if finding.code in profiles.CURED_BY_A_RUN}

    def prove(self, runs: Runs, tasks: Sequence[str]) -> None:
        proof = prove_finished(runs, self.verification, tasks, self.request.bounds)
        if proof is None:
            self.tell(Done(["these very files have been proven already"]))
            return
        findings = [reports.finding_keys(finding) for finding in proof.verdict.findings]
        self.tell(Done(report.as_lines(proof), facts={"findings": findings, "faults": report.fault_rows(proof)}))
        errors = Verdict(proof.verdict.of(ERROR))
        if errors.findings:
            codes = ", ".join(dict.fromkeys(finding.code for finding in errors.findings))
            refusal = self.refusal(f"its proof fails with {codes}", "follow the fix above")
            refusal.facts["findings"] = findings
            raise refusal

    @property
    def subject(self) -> str:
        return self.request.message or " ".join(self.item.title.split()) or self.item.id

    def result(self) -> Done:
        lines = [f"finished {self.item.id}"]
        facts = {"task": self.item.id, "path": self.item.path, "commit": self.repo.head, "commits": self.commits}
        if not self._of_branch:
            return Done(lines, facts=facts)
        return Done(lines, self._landing(self._of_branch.item.id), facts)

    def _landing(self, task: str) -> str:
        """`land` runs its command in the root, wherever it is called, unless it is given a folder."""
        command = self.request.command
        folder = self.repo.relative(os.path.realpath(command.cwd))
        if folder == ".":
            return command.after("land", task)
        return command.after("land", task, "--folder", folder)


# Each kind of item records in its own way that it is done.


class _Closer(ABC):
    def __init__(self, work: _Work) -> None:
        self.work = work

    def require_ready(self) -> None:  # noqa: B027
        """What can be refused before the tests run."""

    def run(self, suite: Suite) -> Run:
        run = suite.run(self.work.tree)
        return run._replace(changed=[path for path in run.changed if not self.work.shared.holds(path)])

    def record_red_run(self) -> None:  # noqa: B027
        """For a store that records runs."""

    def tasks_to_prove(self) -> list[str]:
        return []

    @abstractmethod
    def close(self) -> None:
        """Record that the work is done, and commit it."""

    def commit_with(self, subject: str, write_verdict: Callable[[], None], files: Sequence[str]) -> None:
        """If no commit is made, the verdict is taken out of each file again, unless a hook has rewritten that."""
        work = self.work
        repo = work.repo
        before = {path: disk.read(repo.path(path)) or "" for path in files}
        head = repo.head
        written = None
        try:
            write_verdict()
            written = {path: disk.read(repo.path(path)) for path in files}
            paths = work.paths_to_commit()
            if paths:
                work.commit(subject, paths)
        except (Failure, KeyboardInterrupt):
            if repo.commit("HEAD") == head:
                ours = [path for path in files if not written or disk.read(repo.path(path)) == written[path]]
                disk.write_all({repo.path(path): before[path] for path in ours})
                committing.stage(repo, ours)
            raise

    def stop_for_authority(self, least: str) -> Refusal:
        request = self.work.request
        why = f"{self.work.item.id} is tested and proven; its floor is {least}, so it stops before the gate"
        return Unsigned(why, request.again_with(least))


def _closer_for(work: _Work) -> _Closer:
    node = work.store.node_of(work.item)
    if not node:
        return _Ticket(work)
    [bundle] = [each for each in work.project.bundles if each.root == work.store.name]
    task = Task(ranges.view_for_commit(bundle, work.project.trunk), node)
    if next_step.is_led_by_commits(task.view, node):
        return _ByCommits(work, task)
    return _ByStamps(work, task)


class _Ticket(_Closer):
    """A ticket or a card. Most stores take the merge of its branch for the record."""

    def close(self) -> None:
        work = self.work
        store, item = resolver.find_item(Project(work.repo).ticket_stores, work.item.id)
        texts = store.completed(item)
        places = {work.repo.path(path): text for path, text in texts.items()}
        self.commit_with(work.subject, lambda: disk.write_all(places), list(texts))


class _ByStamps(_Closer):
    """A receipt and a gate. The same run renews each task that the change has made stale."""

    def __init__(self, work: _Work, task: Task) -> None:
        super().__init__(work)
        self._task = task
        self._states = [receipt_state(task.view, task.node), *self._stale_states()]
        self._observed: list[Observed] = []

    def _stale_states(self) -> list[ReceiptState]:
        """One that needs more authority than the signer has is left for whoever has it."""
        work = self.work
        paths = work.out_of_date() - {work.item.path}
        states = []
        for bundle in work.project.bundles:
            for node in bundle.nodes(bundle.own(paths)):
                view = ranges.view_for_commit(bundle, work.project.trunk)
                if node.stamps and work.request.signer.has(Task(view, node).floor):
                    states.append(receipt_state(view, node))
        return states

    def require_ready(self) -> None:
        task = self._task
        gate = pass_rule.next_gate(self._states[0])
        against_seal = [*pass_rule.unsealed(task.view, task.node, gate), *pass_rule.drifted(task.view, task.node)]
        self.work.require_no_objection(against_seal)
        standing = lifecycle.standing_gate(task.node)
        if standing and standing.outcome == HARD_STOP:
            why = f"it has a HARD-STOP, which only a new verdict lifts: {standing.text('reason')}"
            raise self.work.refusal(why, task.run_and_gate_cure())

    def run(self, suite: Suite) -> Run:
        work = self.work
        tasks = [(state.view, state.task) for state in self._states]
        base = ranges.newest_merge_base(work.repo, work.project.trunk)
        self._observed = observe(tasks, suite, base, work.request.again(), whole=True)
        return self._observed[0].run

    def record_red_run(self) -> None:
        self.work.tell(record(self._observed[0]))

    def tasks_to_prove(self) -> list[str]:
        return [f":/{path}" for path in self._paths]

    @property
    def _paths(self) -> list[str]:
        return [state.bundle.full(state.task.path) for state in self._states]

    def close(self) -> None:
        work = self.work
        # A green receipt is written only now, so that no `gate` follows a proof that failed.
        due = []
        for state, observed in zip(self._states, self._observed, strict=True):
            if not _is_due(state, observed.run):
                continue
            due.append(state)
            if not _has_unused_receipt(state):
                work.tell(record(observed))
        subject = work.subject
        committed = self._task.view.bundle.at(work.repo.head or work.repo.empty_tree).node(self._task.node.path)
        if committed and committed.status == "done" and not work.request.message:
            subject = f"Renew {work.item.id}"
        self.commit_with(subject, lambda: self._gate(due), self._paths)

    def _gate(self, states: Sequence[ReceiptState]) -> None:
        signer = self.work.request.signer
        try:
            renew.gate_each(states, signer, self.work.tell)
        except Unsigned:
            if not signer.has(self._task.floor):
                raise self.stop_for_authority(self._task.floor) from None
            raise


def _is_due(state: ReceiptState, run: Run) -> bool:
    """A PASS is left alone if this run adds nothing to it, and the change has earned it or is empty."""
    view, task, receipt, difference = state
    closing = lifecycle.closing_stamp(task)
    if not closing or renew.needs_a_run(state):
        return True
    if closing.outcome != PASS:
        return False
    is_unsound = pass_rule.objections(view, task, closing, difference) or shortfall(closing, Task(view, task).floor)
    names_more_tests = run.results.tests and receipt and not receipt.reports_ids
    is_from_before = view.change and view.change.paths and not view.change.is_new(task, closing)
    return bool(is_unsound or names_more_tests or is_from_before)


def _has_unused_receipt(state: ReceiptState) -> bool:
    """That of an attempt that stopped at the gate or at a hook still serves."""
    view, task, receipt, difference = state
    if not receipt or pass_rule.objections(view, task, pass_rule.next_gate(state), difference):
        return False
    closing = lifecycle.closing_stamp(task)
    return not closing or cited(task, closing) != receipt.path


class _ByCommits(_Closer):
    """A task of ADD 4.x: a commit of the work, and then one of the verdict, which names the first."""

    def __init__(self, work: _Work, task: Task) -> None:
        super().__init__(work)
        self._task = task

    def require_ready(self) -> None:
        task = self._task
        [progress] = next_step.progress(task.view, [task.node])
        if progress.beat == "direction":
            raise self.work.refusal("its contract is not sealed as it stands", progress.next, *progress.blockers)
        if progress.next and next_step.has_other_verdict(task.view, task.node):
            why = f"cannot finish {task.slug}: its EVIDENCE has the verdict {task.typed_verdict}"
            raise Refusal(why, f"{progress.next}; or take that verdict out", *progress.blockers)

    def tasks_to_prove(self) -> list[str]:
        return [f":/{self.work.item.path}"]

    def close(self) -> None:
        work = self.work
        task = self._task
        paths = work.paths_to_commit()
        if paths:
            work.commit(f"build({task.slug}): {work.subject}", paths)
        work.require_committed_as_tested()
        if self._verdict_holds():
            return
        try:
            new_stamp(work.repo, "gate", task.slug, work.request.signer, task.floor)
        except Unsigned:
            raise self.stop_for_authority(task.floor) from None

        seal = task.view.freeze_commits(task.node)[0]
        # The verdict that stands speaks for its own commit, so a new one needs a new seal.
        if task.view.is_verified_since_seal(task.node) and task.node.status == "done":
            self._commit_edit(f"refreeze({task.slug}): to verify it again", _reopened)
            seal = work.commits[-1]
        tested = work.repo.head or ""
        self._commit_edit(f"verify({task.slug}): {PASS}", lambda node: _with_verdict(node, seal, tested))

    def _verdict_holds(self) -> bool:
        view, node = self._task.view, self._task.node
        if not next_step.is_finished(view, node):
            return False
        return not next_step.has_work_since_verdict(view, node) and not needs.stale_needs(view, node, None)

    def _commit_edit(self, subject: str, edit: Callable[[Node], Node]) -> None:
        def write() -> None:
            with locked(self.work.repo):
                editor = NodeEditor(self._task.view.bundle, self._task.node)
                editor.write(edit(editor.node))

        self.commit_with(subject, write, [self.work.item.path])


def _reopened(task: Node) -> Node:
    return edits.with_value(task, "status", "build")


def _with_verdict(task: Node, seal: str, tested: str) -> Node:
    lines = {"freeze": f"{seal[:10]} · head: {tested[:10]}", "verdict": PASS}
    task = edits.with_value(edits.with_recorded(task, "EVIDENCE", lines), "status", "done")
    if commit_sealed.verdict(task) != PASS or not tested.startswith(commit_sealed.tested_commit(task)):
        why = f"cannot finish {task.slug}: its EVIDENCE has another `verdict:` or `head:` further down"
        raise Refusal(why, "move that line to LOG, and run the command again")
    return task
