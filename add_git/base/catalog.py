"""Every finding: its code, severity, meaning and cure. `explain`, SARIF and docs/findings.md come from here."""

from typing import NamedTuple

from add_git.base.finding import ERROR, INFO, WARN

CONFORMANCE, STATE, CHANGE, LANES, STORES = "conformance", "state", "change", "lanes", "stores"
POLICY, PROOF = "policy", "proof"


class Kind(NamedTuple):
    code: str
    family: str
    severity: str
    when: str
    why: str
    cure: str
    required: str = ""
    """Its severity under `policy: required`, where that is higher."""


_TABLE = [
    Kind(
        "missing_frontmatter", CONFORMANCE, ERROR,
        "A node has no frontmatter, or frontmatter that cannot be read.",
        "No tool can tell what the file is, so its status, references and stamps go unchecked.",
        "Correct the line that is named. If the file is not meant as a node, list it under `ignore` in "
        "`.add-git.yaml`.",
    ),
    Kind(
        "type_empty", CONFORMANCE, ERROR,
        "A node has no `type`.",
        "The type decides which rules hold for a node.",
        "Add a line such as `type: Task`.",
    ),
    Kind(
        "edge_out_of_bundle", CONFORMANCE, ERROR,
        "A reference to another node, as in `needs` or `depends_on`, leads out of the bundle, through `..` or a "
        "symbolic link.",
        "A bundle must mean the same wherever it is checked out.",
        "Point the reference at a node of the bundle, or remove it.",
    ),
    Kind(
        "unknown_type", CONFORMANCE, INFO,
        "A node's `type` is not one that ABF-1 defines.",
        "It may be a typing slip. Such a node has no row in index.md.",
        "Use a known type, spelled exactly.",
    ),
    Kind(
        "unknown_key", CONFORMANCE, INFO,
        "A frontmatter key is not one that the node's type defines.",
        "The key is kept, but nothing acts on it.",
        "Correct its spelling, or leave it if it is your own.",
    ),
    Kind(
        "missing_key", CONFORMANCE, INFO,
        "A node lacks a key that its type should have.",
        "Readers of the bundle expect it.",
        "Add the key.",
    ),
    Kind(
        "edge_unresolved", CONFORMANCE, INFO,
        "A reference, as in `needs` or `depends_on`, names a node or a part of one that is not there.",
        "The dependency that it states cannot be followed.",
        "Correct the reference, or create what it names.",
    ),
    Kind(
        "covers_referent", CONFORMANCE, INFO,
        "A check's `covers:` names a kind of thing that a task of this depth does not have.",
        "The check proves no rule.",
        "At quick depth, cover `goal` or `G<n>`. Otherwise cover `M<n>`, `R:<CODE>`, `E<n>`, or an `A<n>` that has a "
        "`probe:`.",
    ),
    Kind(
        "broken_md_link", CONFORMANCE, INFO,
        "A markdown link in a node's body leads to no file.",
        "A reader cannot follow it.",
        "Correct or remove the link.",
    ),
    Kind(
        "compiled_undeclared", CONFORMANCE, INFO,
        "index.md or log.md has a body, but lacks the text `COMPILED BODY` or a line in `.gitattributes`.",
        "add-git does not recompile a file that lacks the marker, since a person may have written it.",
        "Put `<!-- COMPILED BODY -->` above the compiled part, and run `add-git install`.",
    ),
    Kind(
        "unknown_value", CONFORMANCE, INFO,
        "A `status`, `depth`, `kind` or `lens` is not one that ABF-1 has, or `abf_version` is another major version.",
        "It may be a typing slip. A task with an unknown status counts as open.",
        "Use one of the words that the finding lists.",
    ),
    Kind(
        "bundle_shape", CONFORMANCE, INFO,
        "The bundle has no node of type Project, or has two; or a node lies outside the folder for its type.",
        "People and other tools look for each node in its usual place.",
        "Keep one Project, and move the node or correct its type.",
    ),
    Kind(
        "card_too_long", CONFORMANCE, INFO,
        "A task's CARD has more than 10 lines that are not blank.",
        "The CARD is the summary, and all that `brief` shows to the tasks that wait for this one.",
        "Move the detail to PLAN.",
    ),
    Kind(
        "criterion_unmapped", CONFORMANCE, INFO,
        "A milestone's EXIT criterion names a task that is not there, as in `(← price)`, and is not struck through.",
        "No work is planned that would meet it.",
        "Correct the name, or create the task.",
    ),
    Kind(
        "orphan_receipt", CONFORMANCE, INFO,
        "There is a receipt that no stamp cites.",
        "The run is not on the task's record, so the receipt never counts as its latest.",
        "Delete the receipt, or put back the stamp that cited it.",
    ),
    Kind(
        "receipt_stale", STATE, INFO,
        "A task's latest receipt no longer matches its scope.",
        "For an open task, the next gate needs a new run. For a done task it is normal: later work moves on.",
        "Run the task's checks again.",
    ),
    Kind(
        "dependent_stale", STATE, WARN,
        "Since a task was frozen or run, something that it `needs` has changed, or the task that gave it was dropped "
        "or deleted.",
        "The task was built or tested against an interface that no longer stands.",
        "Read the new text, adapt the task, and run its checks again. If the other task is gone, change `needs`.",
    ),
    Kind(
        "compiled_stale", STATE, WARN,
        "A tracked index.md, log.md or graph.json differs from what `add-git sync` would write.",
        "People and agents read these files instead of the nodes.",
        "Run `add-git sync` and commit the result.",
    ),
    Kind(
        "conflict_markers", STATE, ERROR,
        "A bundle file has conflict markers or, in `land`, any file gains them. Those in a code fence do not count.",
        "The file has both sides' text, and no reader can tell which is right.",
        "Keep what is right of each side, and remove the markers.",
    ),
    Kind(
        "dependency_cycle", STATE, ERROR,
        "Nodes wait for each other in a circle, through `depends_on` and `needs`.",
        "None of them can go first. Two branches that are each fine can make one together.",
        "Remove one of the references.",
    ),
    Kind(
        "duplicate_lesson_id", STATE, ERROR,
        "Two lessons of one spec have the same id.",
        "A citation of that id could mean either.",
        "Give the newer one the next free id, and raise the spec's counter, `delta_seq`, to match.",
    ),
    Kind(
        "done_without_gate", STATE, ERROR,
        "A task says `status: done`, but has no gate that closes it. A gate does not count if a reopen or a changed "
        "seal came after it. An override makes this a warning. A commit-sealed task needs a closing verdict under "
        "EVIDENCE instead.",
        "Anyone can type `status: done`. A gate records who decided that, and on what evidence.",
        "`add-git finish` the task, or set its status back.",
    ),
    Kind(
        "contract_drift", STATE, ERROR,
        "The contract has changed since its latest freeze. With a base, it is also reported if the scope or needs "
        "were narrowed since that freeze, the sensitivity or depth was lowered, or the kind was changed to `explore`.",
        "What was approved is no longer what is being built.",
        "Undo the edit, or freeze again. A done task then needs `add-git finish`. A formatter's changes count "
        "as edits. `add-git init` keeps Prettier off the bundle.",
    ),
    Kind(
        "receipt_missing", STATE, ERROR,
        "A stamp cites a receipt that is not there.",
        "Deleting the evidence must not pass where corrupting it would fail.",
        "Commit the receipt, or restore it from history.",
    ),
    Kind(
        "evidence_untracked", STATE, WARN,
        "The base's `.gitignore` ignores receipts. This is reported once, in place of a `receipt_missing` for each.",
        "Every check that reads a receipt is skipped, so a PASS rests on its stamp alone.",
        "Stop ignoring the receipts, and commit them.",
    ),
    Kind(
        "receipt_mismatch", STATE, ERROR,
        "A run stamp's outcome contradicts its receipt, or the receipt is another task's.",
        "The stamp claims something that the run did not show.",
        "Restore the stamp and the receipt to what the run recorded. If the base has the same mismatch, add a waiver.",
    ),
    Kind(
        "gate_unproven", STATE, ERROR,
        "A done task's PASS has no run, cites a failed run, or was given after a later run failed; or a rule has no "
        "passing check (at quick depth, the goal or a `gives` entry that a check covers). With a base, it is also "
        "reported if a new PASS cites a run that is older than the contract or has no stamp; if an explore task "
        "passes with no run and no FINDINGS; if a new HARD-STOP or RISK-ACCEPTED has no reason; or if a new gate "
        "closes a milestone that was dropped, or has an unmet criterion or an open task.",
        "`add-git gate` refuses each of these. A stamp that is typed by hand must meet the same rule.",
        "Supply what the message names, then `add-git finish`.",
    ),
    Kind(
        "check_unreported", STATE, WARN,
        "One of a task's checks did not pass, or is absent, in the receipt that its gate cites, though other checks "
        "prove the same rules.",
        "It may have been skipped or renamed.",
        "`add-git finish`, with a command that runs all of the checks.",
    ),
    Kind(
        "covers_coarse", STATE, INFO,
        "A quick task's PASS rests on an exit code alone.",
        "Nothing shows which tests ran.",
        "Give `add-git finish` the test runner itself, or name a JUnit report with `--junit`.",
    ),
    Kind(
        "stamp_removed", CHANGE, ERROR,
        "A stamp was edited, reordered or deleted, or its node was deleted; or a HARD-STOP from any commit of the "
        "range is gone by its end. It is allowed to rename a task, to renumber a receipt, and to delete a task that "
        "nothing needs and that the base has as dropped or archived.",
        "Stamps are the record. If they could be removed, a failure could be hidden.",
        "Put the stamps back. After a revert, one printed command restores the record and reopens or drops each task.",
    ),
    Kind(
        "receipt_edited", CHANGE, ERROR,
        "A receipt that the base has, or an interview record of the ADD tool, was changed or deleted. It may be "
        "renumbered, if the stamps that cite it are changed to match.",
        "A receipt records what one run saw, which cannot change afterwards.",
        "Restore it, and run again for a new one.",
    ),
    Kind(
        "scope_widened", CHANGE, WARN,
        "The scope has grown since the commit that recorded the latest freeze.",
        "The task may now change files that nobody approved.",
        "Freeze again.",
    ),
    Kind(
        "gate_stale", CHANGE, ERROR,
        "A new PASS cites a receipt whose files differ from the scope's, both in the commit that adds the gate and in "
        "each later commit of the range. It is only a warning once the trunk's remote branch has that commit. A "
        "squash brings this about if the branch changed its code after the gate; `policy: required` prevents that.",
        "No test saw the code that was passed.",
        "`add-git finish`, which commits the code with its gate.",
    ),
    Kind(
        "changed_after_gate", CHANGE, WARN,
        "A task has a new PASS, and a file in its scope has changed since the run, on the trunk or later in the "
        "range. A shared file does not count, nor does a change that another task has tested or is making.",
        "What is merged is not what was tested.",
        "Merge the trunk if it changed the file, then `add-git finish`.",
        required=ERROR,
    ),
    Kind(
        "risk_accepted", CHANGE, WARN,
        "The change closes a task with RISK-ACCEPTED.",
        "The task is done without a passing run, so a reviewer should see the reason.",
        "Agree to it in review, or earn a PASS.",
    ),
    Kind(
        "gate_unscoped", CHANGE, WARN,
        "A new gate closes a task that has no file in its scope; or it closes an explore task without a run, "
        "though that task lists checks and a file in its scope has changed.",
        "Its evidence is tied to no code, so it can never go stale.",
        "List the files under `scope`, freeze again, then `add-git finish`.",
    ),
    Kind(
        "gate_unsealed", CHANGE, ERROR,
        "A new gate closes a task that was never frozen, or was dropped or sent back to direction since its freeze.",
        "There was no approved contract to pass.",
        "Freeze it, then `add-git finish`.",
    ),
    Kind(
        "gate_below_floor", CHANGE, ERROR,
        "A new freeze or closing gate claims less authority than the task's floor, or claims more than process "
        "authority without a name; or a task or milestone at the human floor is closed by RISK-ACCEPTED or an "
        "override. If the change alters the floor, the higher one counts. Under `policy: required`, RISK-ACCEPTED "
        "and an override need human authority, which a commit-sealed task's verdict cannot claim.",
        "Sensitive work needs the approval that its sensitivity calls for.",
        "Have it frozen or gated again at that authority.",
    ),
    Kind(
        "stamp_unsigned", CHANGE, ERROR,
        "The base lists `signers`, and a new stamp claims more than process authority without a valid signature from "
        "the signer that it names. This applies to a task's last freeze, its closing gate, and the drop of a done "
        "task. A copied signature does not count. `verify --history` goes by the signers that the trunk listed just "
        "before the stamp reached it.",
        "Anyone can type a name and an authority.",
        "Have a signer with that authority stamp it again, with `--key` or git's `user.signingkey`.",
    ),
    Kind(
        "never_red", CHANGE, INFO,
        "A task has a new PASS, and one of its checks failed in none of its earlier receipts. Only `verify` and "
        "`land` report this.",
        "The record does not show that the check can fail. `prove` can show that instead.",
        "None is needed.",
    ),
    Kind(
        "gate_on_stale_needs", CHANGE, ERROR,
        "A task has a new PASS, but something that it `needs` has changed since the run.",
        "The tests ran against the old interface.",
        "`add-git finish` the task again.",
    ),
    Kind(
        "dependent_unverified", CHANGE, ERROR,
        "The change alters something that a done task `needs`. In a commit hook this is a warning.",
        "The task stays done on evidence for an interface that is gone.",
        "`add-git finish` it again, or reopen it.",
    ),
    Kind(
        "base_unknown", CHANGE, WARN,
        "A CI job has no base to judge from, or its base already contains the commit to be judged.",
        "No check of the change has run, so a pass says little.",
        "Give `verify` a `--base`.",
    ),
    Kind(
        "branch_unknown", CHANGE, WARN,
        "A CI job has a detached HEAD, and nothing names its branch.",
        "The branch's name tells which task's scope and rails apply to the change.",
        "Give `verify` a `--branch` or a `--task`.",
    ),
    Kind(
        "criterion_removed", CHANGE, WARN,
        "An EXIT criterion was deleted from a milestone that is frozen or has a `ratified` key.",
        "A milestone could be closed by deleting the criteria that it has not met.",
        "Put it back, struck through and dated.",
    ),
    Kind(
        "undeclared_sensitive", CHANGE, ERROR,
        "The change alters one of the base's `sensitive_paths`, and no task covers it. To cover it, a task must have "
        "it in a scope that was frozen at human authority, and must be open or have been gated in the range.",
        "Sensitive code changed with no person's approval on record.",
        "Put it in a task's scope and have a person freeze that. For a bot's lock file, land a waiver first.",
    ),
    Kind(
        "citation_moved", CHANGE, ERROR,
        "A node cites a lesson by an id that now belongs to a different lesson.",
        "Two branches gave out the same id, and one of the lessons was renumbered when they merged.",
        "Cite the id that the lesson has now.",
    ),
    Kind(
        "seal_broken", CHANGE, ERROR,
        "A commit-sealed task became done with no freeze commit; or its contract or check files changed after that "
        "commit; or that commit lacks a file that a check names. It is only a warning for an open task, for a check "
        "that names no file, and in a commit hook.",
        "The checks that passed are not the ones that were approved.",
        "Commit as `refreeze(<slug>)`, then `add-git finish`.",
    ),
    Kind(
        "task_unfinished", POLICY, INFO,
        "The change leaves the active task neither done nor dropped.",
        "Its code would reach the trunk with no verdict.",
        "`add-git finish` it, or drop it. A change that only plans belongs on a branch that names no task.",
        required=ERROR,
    ),
    Kind(
        "unowned_change", POLICY, INFO,
        "The change closes a task, and also alters a path that is under that task's rails, or outside the scopes of "
        "all the tasks that it works on. Shared files do not count as outside, nor does the work of a task that one "
        "of them waits for, within that task's scope. Under `policy: required`, also code that the change brings "
        "in the scope of a task that it drops, archives, deletes, leaves open or closes without a run, unless it "
        "gates another task that owns the file.",
        "The path would be merged on the strength of a PASS that says nothing of it.",
        "Undo that part and propose it separately; or widen the scope, freeze again, then `add-git finish`.",
        required=ERROR,
    ),
    Kind(
        "sensitive_ungated", POLICY, INFO,
        "The change alters a sensitive path that is in a frozen scope, but does not close that task.",
        "A person approved the plan, but not this change.",
        "Finish that task in this change, with a person's gate; or undo the change to the path.",
        required=ERROR,
    ),
    Kind(
        "contract_changed", POLICY, INFO,
        "A rule, check, `gives` entry or rail that the base had frozen is gone or reworded; a task that the base had "
        "only planned loses a rule, a check or a rail, or has a rule reworded; a task's `kind` changes, or its depth "
        "becomes quick; or a task that is done in the base no longer is. "
        "Dropping an open task is an info, unless the change also writes a new one.",
        "The change is held to less than was agreed.",
        "Have a reviewer agree to it, or put the text back and freeze again.",
        required=WARN,
    ),
    Kind(
        "check_removed", POLICY, INFO,
        "The test of a done task's check was deleted, and the task stays done or is archived. A test that only moved, "
        "or has the same body under a new name, does not count. For a commit-sealed task this is at most a warning. "
        "Outside Python, JavaScript and TypeScript, it is seen only if the check names a file that was deleted.",
        "The task still claims a rule that nothing tests.",
        "Put the test back; or, if its feature is being removed, drop the task.",
        required=ERROR,
    ),
    Kind(
        "drop_below_floor", POLICY, INFO,
        "A task that the base has as done is dropped or archived with less authority than its floor.",
        "A drop takes back the gate, and lets the task's checks be deleted.",
        "Have someone with that authority run `add-git drop`.",
        required=ERROR,
    ),
    Kind(
        "check_refuted", PROOF, ERROR,
        "A check of a task that `prove` judges fails, is skipped or is missing from the report.",
        "The task's PASS is not true of this code.",
        "Mend the code or write the test. If another job runs it, give this job's folders with `--only`.",
    ),
    Kind(
        "done_broken", PROOF, ERROR,
        "A done task's check passes on the base, and now fails, is skipped or is gone.",
        "The change breaks a rule that an earlier task promised.",
        "Make the check pass again; or drop the task, if its feature is being removed.",
    ),
    Kind(
        "tests_failed", PROOF, ERROR,
        "Any other test, or the command itself, fails, and does not fail on the base.",
        "`prove` can stand in for the test step, so no failure may pass it.",
        "Mend the code or the test.",
    ),
    Kind(
        "red_on_base", PROOF, ERROR,
        "A test fails, and fails on the base too. A check of a judged task is `check_refuted` instead.",
        "The change may not be to blame, but a new dependency or a dead service looks the same.",
        "Mend it on the trunk, or lower this code under `severity`.",
    ),
    Kind(
        "check_flaky", PROOF, ERROR,
        "A check gives two results on the same code.",
        "Neither its passing nor its failing proves anything.",
        "Make it independent of time, chance, other tests and earlier runs.",
    ),
    Kind(
        "check_rewritten", PROOF, WARN,
        "The base's version of a done task's check fails on the new code, and the task was not gated again. For a "
        "commit-sealed task it is at most a warning.",
        "The test was changed to fit the code, so the old promise may be broken.",
        "Keep the old behaviour, or `add-git finish` the task again.",
        required=ERROR,
    ),
    Kind(
        "checks_hollow", PROOF, ERROR,
        "`prove` broke the task's code, emptying at least one function, and none of the task's checks noticed. "
        "Or the task changed code, and all its checks plainly assert nothing. "
        "A task of kind `refactor` is spared if another test notices.",
        "Checks that cannot fail prove nothing.",
        "Have a check call the changed code and assert its result.",
    ),
    Kind(
        "checks_weak", PROOF, ERROR,
        "Every assertion of the task's checks is of a weak kind: not null, a type, a length above zero, or no error. "
        "And they noticed none of the wrong values that `prove` put into the task's changed lines.",
        "Such checks pass over code that returns the wrong answer.",
        "Have a check compare a result with the value that it should be.",
    ),
    Kind(
        "check_asserts_nothing", PROOF, WARN,
        "A check has no assertion, in its own body or in a function that it calls, or asserts only constants.",
        "It passes whatever the code returns.",
        "Have it assert what the code returns or does.",
    ),
    Kind(
        "checks_not_reached", PROOF, WARN,
        "On broken code or on the base's code, another test's failure or hang ended the run before the task's checks, "
        "and add-git could not leave that test out.",
        "The checks did not run, so they may be unable to fail.",
        "Have the command run every test, as with `--maxfail=0`, or put the checks in a file of their own.",
        required=ERROR,
    ),
    Kind(
        "checks_never_red", PROOF, ERROR,
        "A task is closed with a PASS, and all its checks pass on the base's code too. A check that cannot load there "
        "counts as failing. Tasks of kind `refactor`, `test`, `docs` or `explore` are exempt. So is a task that the "
        "base has as done, and, outside Rust, one whose checks lie in the file that they test. Under "
        "`policy: required`, if a task changes source and lists no test, the whole command must fail on the base.",
        "Nothing shows that the change does what the task says.",
        "Have a check that fails without the change. If no behaviour is meant to change, give the task such a kind.",
    ),
    Kind(
        "test_lost", PROOF, WARN,
        "The change deletes, skips or empties a test that passed on the base, and the base's version of it fails on "
        "the new code. A test does not count if it uses a name, an option or a file that the change removes.",
        "The change breaks what the test held, and hides that.",
        "Put the test back, and mend the code. If the new behaviour is meant, edit the test and keep its name.",
        required=ERROR,
    ),
    Kind(
        "code_untested", PROOF, WARN,
        "No test noticed that a changed function was emptied, or no test loads a changed file. It is also given for "
        "faults that went untried, if this code would block or if the command passed no test.",
        "That code could do nothing at all, and the tests would pass.",
        "Add a test that calls it and asserts what it does.",
    ),
    Kind(
        "fault_unnoticed", PROOF, INFO,
        "No test noticed a small fault in a changed line. It is shown even without `-v`. It is also given, and then "
        "never blocks, where only tests that the change wrote with weak assertions noticed a function's faults. "
        "If you have made this code block, it is given for untried faults too.",
        "That line could be wrong. Nearly half of honest commits have one, so it blocks only if you raise it.",
        "Assert what the line does. If no test should, mark it with the comment `add-git: no fault`.",
    ),
    Kind(
        "rule_unchallenged", PROOF, INFO,
        "No check of this rule noticed when `prove` broke the code, or there was no code to break.",
        "The rule's checks were not seen to fail. That is normal for a guard against regressions.",
        "None, if the rule guards behaviour that the task did not change.",
    ),
    Kind(
        "out_of_scope", LANES, ERROR,
        "A changed path is outside the active task's scope, as it was frozen. The bundle, shared files and "
        "`.add-git.yaml` are always allowed. So are the changes that a lane has taken from a task that it waits for, "
        "within that task's scope, as long as the clone has that task's branch. Both ends of a rename count.",
        "Another lane may be changing the same file, and no receipt of this task covers it.",
        "Undo the change, or widen the scope and freeze again.",
    ),
    Kind(
        "rail_touched", LANES, ERROR,
        "A path under a rail was changed, moved, deleted or given another mode. Rails win over scope.",
        "Rails are what the work is measured against, such as its tests.",
        "Undo the change. To lift a rail, land that on the trunk first.",
    ),
    Kind(
        "active_conflict", LANES, ERROR,
        "`--task`, `ADD_TASK`, the branch's name and a ticket store's own setting do not agree on the active task.",
        "A guess could hold the change to the wrong scope.",
        "Unset the source that is wrong.",
    ),
    Kind(
        "scope_overlap", LANES, ERROR,
        "In `preflight`: two open tasks could change the same path, and neither waits for the other. Two lanes that "
        "both have committed work are judged by merging them instead. After 5,000 pairs of globs, every task that "
        "overlaps is still named, but perhaps not every path.",
        "Their lanes would conflict, or make each other's receipts stale.",
        "Narrow a scope, or make one depend on the other. A scope entry that does not exist yet is taken for a file "
        "if it has an extension; end it with `/` to mean a folder.",
    ),
    Kind(
        "lane_conflict", LANES, WARN,
        "In `preflight`: two lanes, or a lane and the trunk, have a conflict that `resolve` cannot settle.",
        "The sooner it is known, the less there is to redo.",
        "Land one, then merge the trunk into the other.",
    ),
    Kind(
        "import_broken", LANES, ERROR,
        "In `preflight` and `land`: an import works on its own branch, and is sure to fail after the merge.",
        "If one branch renames something and another starts to use the old name, git sees no conflict and both "
        "receipts stay fresh.",
        "Merge the trunk into the lane. Then change the import, or keep the old name. To waive it, give the "
        "importing file as the waiver's `path`.",
    ),
    Kind(
        "undeclared_need", LANES, INFO,
        "In `preflight`: a lane imports a file in another open task's scope, and neither waits for the other.",
        "That task may change the file while the lane builds on it.",
        "Make one depend on the other.",
    ),
    Kind(
        "ticket_invalid", STORES, ERROR,
        "An ADLC ticket is not JSON, has an invalid field, repeats an id, or refers to a ticket that is missing or "
        "archived.",
        "ADLC refuses the whole store, and the ticket's rails protect nothing.",
        "Correct what is named.",
    ),
    Kind(
        "ticket_store_invalid", STORES, ERROR,
        "`.adlc/` has both `tickets.json` and `tickets/`, a wrong marker, a misnamed or stray file, or a lock file.",
        "ADLC allows only the files that it knows there, and refuses the store.",
        "Rename or remove the file.",
    ),
    Kind(
        "ticket_changed", STORES, ERROR,
        "A ticket that the base has was changed or removed. One may be completed or archived if that lifts no rail.",
        "A change must not rewrite the ticket that it is judged by.",
        "Restore it. To change it on purpose, add a waiver with the reason.",
    ),
    Kind(
        "trust_root_changed", STORES, ERROR,
        "ADLC's `config.json` or a store's `.store.json` differs from the base's.",
        "They decide how every ticket is judged.",
        "Restore it. To change it on purpose, add a waiver with the reason.",
    ),
    Kind(
        "active_invalid", STORES, ERROR,
        "ADLC's `current-ticket.json` cannot be read, or has an old hash of its ticket; or that file or `ADLC_TICKET` "
        "names a ticket that is not there.",
        "With no sure active ticket, no scope would be checked.",
        "Point it at the ticket again, or remove it.",
    ),
    Kind(
        "ledger_malformed", STORES, ERROR,
        "A line of an ADLC ledger or of `findings.jsonl` is not a JSON object.",
        "What it recorded cannot be read.",
        "Restore the line from history.",
    ),
    Kind(
        "ledger_broken", STORES, ERROR,
        "A ledger's `seq`, `prev` or anchor does not follow from the lines before it.",
        "A line was edited, dropped or moved, or two chains were merged as text.",
        "Restore the ledger. After a conflict, `add-git resolve` appends one side's unsigned entries to the other's.",
    ),
    Kind(
        "ledger_signature", STORES, ERROR,
        "With `ADLC_MANIFEST_KEY` set: a signature is wrong, or an unsigned entry follows a signed one.",
        "The entry was not written by a holder of the key.",
        "Check the key. If it is right, take the entry out and record it again.",
    ),
    Kind(
        "ledger_rewritten", STORES, ERROR,
        "A ledger no longer starts with what the base has, or a root ledger has grown after it was split into "
        "segments.",
        "Ledgers only grow. If the last lines are dropped, the chain itself still looks valid.",
        "Restore it, and record the new entries again.",
    ),
    Kind(
        "plan_invalid", STORES, ERROR,
        "An agb plan breaks one of its rules. Every fault is listed.",
        "agb refuses the plan.",
        "Correct what is named.",
    ),
    Kind(
        "record_malformed", STORES, ERROR,
        "A line of ADE's records, its `ade.toml` or its code map cannot be read.",
        "A card's paths or the protected paths may be missing.",
        "Correct the line.",
    ),
    Kind(
        "card_drift", STORES, WARN,
        "The trunk has changed the active ADE card's paths since the card was written.",
        "The card describes code that has moved on.",
        "Read the changes, and probe the card again.",
    ),
    Kind(
        "code_map_stale", STORES, WARN,
        "ADE's code map names a file that the tree lacks. Where only its imports differ from the code, it is an info.",
        "Agents plan by that map.",
        "Run `ade graph`, and commit the result.",
    ),
]  # fmt: skip

CATALOG = {kind.code: kind for kind in _TABLE}
