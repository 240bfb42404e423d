"""The findings that need a base."""

import pytest

TASK = ".add/tasks/price.md"
RECEIPT = ".add/tasks/price.d/runs/1.md"
CODE = "src/price/code.py"
MILESTONE = ".add/milestones/launch.md"
SPEC = ".add/specs/domain.md"
BASE = ("--base", "main")


def cured(repo, code, by_hand=None):
    """Commit, see the finding, follow its fix, and see it go."""
    repo.commit()
    found = repo.finding(code, *BASE)
    if by_hand:
        by_hand()
    if not by_hand or "; then add" in found["fix"]:
        repo.cure(found["fix"])
    repo.commit()
    assert repo.lacks(code, *BASE)
    assert repo.errors(*BASE) == []
    return found


@pytest.fixture
def done(repo):
    repo.done_task("price")
    repo.land()
    return repo


@pytest.fixture
def frozen(repo):
    repo.task("price", scope="[ src/price, lib ]", sensitivity="data", depth="deep", needs="[ /PROJECT.md#card ]")
    repo.freeze("price")
    repo.land()
    return repo


def test_a_task_taken_to_done_on_a_branch_is_quiet(repo):
    repo.land()
    for step in (repo.task, repo.freeze, repo.run, repo.gate):
        step("price")
        repo.add_git("sync")
        repo.commit()
        assert repo.codes(*BASE) == []


def test_stamp_removed(done):
    before = done.read(TASK)
    done.drop_lines(TASK, "act: brief")
    assert "act: brief" in cured(done, "stamp_removed", lambda: done.write(TASK, before))["message"]


def test_a_deleted_task_comes_back_by_the_printed_command(done):
    done.remove(TASK)
    done.remove(".add/tasks/price.d")
    assert "the node is gone" in cured(done, "stamp_removed")["message"]


def test_a_task_that_the_base_has_as_dropped_may_be_deleted(frozen):
    frozen.switch("main")
    frozen.engine("drop", "price", "--reason", "not wanted")
    frozen.land()
    frozen.remove(TASK)
    frozen.commit()
    assert frozen.errors(*BASE) == frozen.errors("--history") == []


def test_receipt_edited(done):
    done.edit(RECEIPT, "kind: test-ids", "kind: command-exit")
    assert cured(done, "receipt_edited")["path"] == RECEIPT


def test_a_receipt_saved_with_other_line_ends_is_not_edited(done):
    done.edit(RECEIPT, "\n", "\r\n")
    done.commit()
    assert done.errors(*BASE) == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("src/price, lib", "src/price", "scope has lost lib"),
        ("needs: [ /PROJECT.md#card ]\n", "", "needs has lost"),
        ("sensitivity: data", "sensitivity: mechanical", "sensitivity was lowered"),
        ("depth: deep", "depth: standard", "depth was lowered"),
    ],
)
def test_contract_drift_since_the_freeze(frozen, old, new, said):
    frozen.edit(TASK, old, new)
    assert said in cured(frozen, "contract_drift")["message"]


def test_a_freeze_with_no_digest_is_held_to_its_commit(repo):
    repo.task("price")
    repo.stamp("price", "act: freeze, authority: plan")
    repo.land()
    repo.edit(TASK, "rounds down", "rounds somehow")
    assert "RULES changed" in cured(repo, "contract_drift")["message"]


def test_scope_widened(frozen):
    frozen.edit(TASK, "src/price, lib", "src, lib")
    assert cured(frozen, "scope_widened")["severity"] == "warn"


def test_a_scope_that_is_only_spelled_anew_is_quiet(frozen):
    frozen.edit(TASK, "[ src/price, lib ]", "\n  - lib/\n  - ./src/price/**")
    frozen.add_git("sync")
    frozen.commit()
    assert frozen.codes(*BASE) == []


@pytest.mark.parametrize("path", [CODE, "src/price/new.py"])
def test_gate_stale(repo, path):
    repo.land()
    repo.done_task("price")
    repo.write(path, "UNTESTED = 1\n")
    assert path in cured(repo, "gate_stale")["message"]


def test_a_gate_may_be_committed_before_its_code(repo):
    repo.land()
    repo.done_task("price")
    repo.git("add", ".add")
    repo.git("commit", "-qm", "gate")
    repo.commit("code")
    repo.append(CODE, "LATER = 1\n")
    repo.commit("later")
    assert repo.errors(*BASE) == []


def test_gate_stale_is_a_warning_once_the_trunks_remote_holds_it(repo):
    start = repo.rev()
    repo.done_task("price")
    repo.append(CODE, "UNTESTED = 1\n")
    repo.commit()
    assert repo.finding("gate_stale", "--base", start)["severity"] == "error"
    repo.with_origin()
    assert repo.finding("gate_stale", "--base", start)["severity"] == "warn"


def test_changed_after_gate(repo):
    repo.land()
    repo.done_task("price")
    repo.commit()
    repo.append(CODE, "LATER = 1\n")
    assert cured(repo, "changed_after_gate")["severity"] == "warn"


def test_risk_accepted(frozen):
    frozen.append(CODE, "BUILT = 1\n")
    frozen.run("price")
    frozen.gate("price", "RISK-ACCEPTED")
    found = cured(frozen, "risk_accepted")
    assert found["severity"] == "warn"
    assert "the rounding is in doubt" in found["message"]


def test_gate_unscoped(repo):
    repo.land()
    repo.done_task("price", scope="")
    cured(repo, "gate_unscoped", lambda: repo.edit(TASK, "gives:", "scope: [ src/price ]\ngives:"))


def test_gate_unsealed(repo):
    repo.land()
    repo.done_task("price")
    repo.drop_lines(TASK, "act: freeze")
    assert cured(repo, "gate_unsealed")["severity"] == "error"


@pytest.mark.parametrize("act", ["freeze", "gate"])
def test_gate_below_floor(repo, act):
    repo.land()
    repo.done_task("price", sensitivity="data")
    repo.edit(TASK, f"act: {act}, authority: plan", f"act: {act}, authority: process")
    assert "the floor is plan" in cured(repo, "gate_below_floor")["message"]


def sensitive(repo, paths="src/secret/**"):
    repo.edit(".add/index.md", "sensitive_paths: []", f"sensitive_paths: [ {paths} ]")


def test_a_wide_scope_does_not_hide_a_sensitive_file_from_the_floor(repo):
    sensitive(repo)
    repo.land()
    repo.write("src/secret/key.py", "KEY = 1\n")
    repo.done_task("price", scope="[ src/**/*.py ]")
    repo.commit()
    assert repo.errors(*BASE) == ["gate_below_floor", "undeclared_sensitive"]


def test_a_wide_scope_that_leaves_sensitive_files_alone_stays_at_its_floor(repo):
    sensitive(repo)
    repo.write("src/secret/key.py", "KEY = 1\n")
    repo.land()
    repo.done_task("price", scope="[ src/**/*.py ]")
    repo.commit()
    assert repo.errors(*BASE) == []


def test_undeclared_sensitive(repo):
    sensitive(repo, "src/price/**")
    repo.land()
    repo.task("price")
    repo.commit()
    found = repo.finding("undeclared_sensitive", *BASE)
    assert found["path"] == CODE

    repo.cure(found["fix"].replace("<task>", "price"))
    repo.commit()
    assert repo.errors(*BASE) == []


def test_gate_on_stale_needs(repo):
    repo.task("tax")
    repo.land()
    repo.task("price", needs="[ /tasks/tax.md#gives ]")
    repo.freeze("price")
    repo.run("price")
    repo.commit()
    repo.edit(".add/tasks/tax.md", "returns cents", "returns euros")
    repo.commit()
    repo.stamp("price", "act: gate, authority: process, outcome: PASS, receipt: /tasks/price.d/runs/1.md")
    repo.type_done("price")
    assert "tax.md#gives" in cured(repo, "gate_on_stale_needs")["message"]


@pytest.fixture
def dependent(repo):
    repo.task("tax")
    repo.done_task("price", needs="[ /tasks/tax.md#gives ]")
    repo.land()
    return repo


def test_dependent_unverified(dependent):
    dependent.edit(".add/tasks/tax.md", "returns cents", "returns euros")
    assert cured(dependent, "dependent_unverified")["path"] == TASK


def test_a_provider_may_change_what_nobody_needs(dependent):
    dependent.edit(".add/tasks/tax.md", "rounds down", "rounds up")
    dependent.add_git("sync")
    dependent.commit()
    assert dependent.codes(*BASE) == []


@pytest.fixture
def milestone(repo):
    front = "type: Milestone\ntitle: Launch\nstatus: build\nverified:\n  - { by: ann, at: 2026-12-01, act: freeze }"
    repo.write(MILESTONE, f"---\n{front}\n---\n## EXIT\n- [ ] prices round (← price)\n- [ ] tax is due\n")
    repo.land()
    return repo


def test_criterion_removed(milestone):
    milestone.drop_lines(MILESTONE, "tax is due")
    fix = milestone.finding("criterion_removed", *BASE)["fix"]
    line = fix.partition(": ")[2].replace("<date>", "2026-12-25")
    cured(milestone, "criterion_removed", lambda: milestone.append(MILESTONE, line))


def test_a_criterion_may_be_ticked(milestone):
    milestone.engine("check", "launch", "1", "--section", "EXIT")
    assert milestone.lacks("criterion_removed", *BASE)


def test_citation_moved(repo):
    repo.land()
    repo.engine("learn", "ddd", "cents are integers", "--evidence", "/PROJECT.md")
    repo.task("price", relates_to="[ /specs/domain.md#D1 ]")
    repo.commit()
    assert repo.lacks("citation_moved", *BASE)

    repo.edit(SPEC, "· D1 ·", "· D2 ·")
    repo.append(SPEC, "- [DDD · D1 · open · 2026-12-25] tax is local (evidence: /PROJECT.md)\n")
    assert cured(repo, "citation_moved", lambda: repo.edit(TASK, "#D1", "#D2"))["fix"] == "cite D2 here"


def test_an_error_that_the_base_had_is_a_warning_but_not_in_an_audit(repo):
    repo.task("price")
    repo.type_done("price")
    repo.land()
    repo.commit()
    assert repo.finding("done_without_gate", *BASE)["severity"] == "warn"
    assert repo.add_git("verify", *BASE, "--strict").code == 1
    assert repo.errors("--history") == ["done_without_gate"]


def test_an_audit_finds_a_stamp_that_was_removed_long_ago(done):
    done.drop_lines(TASK, "act: brief")
    done.commit()
    done.commit("later")
    assert done.errors("--base", "HEAD~") == []
    assert done.errors("--history") == ["stamp_removed"]


def test_a_reverted_gate_comes_back_by_the_printed_commands(frozen):
    frozen.switch("main")
    frozen.freeze_run_gate("price", "--by", "bob", "--authority", "plan")
    frozen.land()
    frozen.git("revert", "--no-edit", "HEAD")
    for code in ("receipt_edited", "stamp_removed"):
        frozen.cure(frozen.finding(code, *BASE)["fix"])
    assert "status: build" in frozen.read(TASK)
    assert frozen.errors(*BASE) == []


def test_code_that_passes_as_exploration_is_pointed_out(repo):
    repo.land()
    repo.task("price", kind="explore")
    repo.append(TASK, "\n## FINDINGS\n- it is fine\n")
    repo.ok("freeze", "price")
    assert "rests on sources" in repo.ok("gate", "price", "PASS").stdout
    cured(repo, "gate_unscoped")
