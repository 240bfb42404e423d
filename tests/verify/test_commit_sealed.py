"""Tasks of ADD 4.x, which commits seal."""

import pytest
from support.proved import REPORT, SMALL_RUNNER
from support.sealed_task import CHECK, CODE, STRICT, TASK, TEXT, build, seal, verify

BASE = ("--base", "main")


@pytest.fixture
def work(installed):
    installed.land()
    return installed


def test_the_honest_cycle_is_quiet_beside_an_engine_task(work):
    work.done_task("price")
    seal(work)
    build(work)
    verify(work)
    assert work.codes(*BASE) == work.codes("--history") == []


def test_a_bundle_of_add_4_gains_no_compiled_file(empty):
    empty.write(".add/PROJECT.md", "---\ntype: Project\ntitle: shop\ngoal: sell\n---\n")
    empty.add_git("install")
    empty.commit()
    empty.switch("work", "main")
    seal(empty)
    build(empty)
    verify(empty)
    empty.add_git("sync")
    assert empty.codes(*BASE) == []
    assert empty.dirty == ""


@pytest.mark.parametrize(("path", "old", "new"), [(CHECK, "==", ">="), (TASK, "is flat", "is small")])
def test_seal_broken(work, path, old, new):
    seal(work)
    work.edit(path, old, new)
    work.git("add", "--all")
    warned = work.git("commit", "-qm", "Weaken it")
    build(work)
    verify(work)
    found = work.finding("seal_broken", *BASE)
    assert found["severity"] == "error"
    assert "warn[seal_broken]" in warned.stderr

    work.cure(found["fix"], [*SMALL_RUNNER, REPORT])
    assert work.errors(*BASE) == []


def test_done_with_no_seal_commit(work):
    work.write(TASK, TEXT)
    work.commit("Plan the fee")
    build(work)
    verify(work)
    assert "no freeze(fee) commit" in work.finding("seal_broken", *BASE)["message"]


def test_a_scaffold_that_is_sealed_as_it_stands_is_pointed_out(work):
    work.write(TASK, TEXT.replace("the fee is flat", "<the rule that must hold>"))
    work.write(CHECK, "def test_flat(): assert fee(1) == fee(2)\n")
    work.commit("freeze(fee)")
    build(work)
    verify(work)
    assert "placeholder" in work.finding("seal_broken", *BASE)["message"]


def test_a_hard_stop_is_followed_by_a_refreeze_and_another_verify(work):
    seal(work)
    build(work)
    verify(work, "HARD-STOP")
    work.append(CHECK, "# A better check.\n")
    work.commit("refreeze(fee): a better check")
    work.commit("Correct")
    verify(work)
    assert work.errors(*BASE) == []


def test_done_with_no_closing_verdict(work):
    seal(work)
    work.edit(TASK, "status: build", "status: done")
    work.commit("verify(fee)", hooks=False)
    assert work.errors(*BASE) == ["done_without_gate"]


def test_a_head_that_is_not_the_verified_code_is_stale(work):
    seal(work)
    tested = work.rev()
    build(work)
    work.append(TASK, f"head: {tested}\nverdict: PASS\n")
    work.edit(TASK, "status: build", "status: done")
    work.commit("verify(fee)", hooks=False)
    assert CODE in work.finding("gate_stale", *BASE)["message"]


def test_a_rebase_keeps_the_seal_and_later_work_may_touch_the_checks(work):
    seal(work)
    build(work)
    verify(work)
    work.switch("main")
    work.write("other.txt", "x\n")
    work.commit()
    work.git("rebase", "main", "work")
    work.append(CHECK, "def test_more(): pass\n")
    work.commit()
    assert work.errors(*BASE) == []


def test_dropping_breaks_no_seal(work):
    seal(work)
    work.edit(TASK, "status: build", "status: dropped")
    work.commit()
    assert work.codes(*BASE) == []


def test_its_dependents_saw_what_stood_at_their_verify_commit(work):
    work.task("tax")
    work.write(TASK, TEXT.replace("gives:", "needs: [ tasks/tax.md#gives ]\ngives:"))
    work.write(CHECK, "")
    work.commit("freeze(fee)")
    build(work)
    verify(work)
    work.edit(".add/tasks/tax.md", "returns cents", "returns euros")
    assert work.errors(*BASE) == ["dependent_unverified"]


def seal_with(repo, test, files, plan="", scope="src/fee"):
    text = TEXT.replace(f"acceptance · {CHECK}::test_flat", test).replace("[ src/fee ]", f"[ {scope} ]")
    repo.write(TASK, text.replace("## CHECKS", f"## PLAN\ncheck: {plan}\n\n## CHECKS"))
    for path in files:
        repo.write(path, "strict\n")
    repo.commit("freeze(fee)", hooks=False)


@pytest.mark.parametrize(
    ("test", "files", "plan", "scope"),
    [
        (f"acceptance · {CHECK}::test_flat", [f"api/{CHECK}"], "", "src"),
        (f"acceptance · {CHECK}::test_flat", [f"api/{CHECK}", CHECK], "cd api && pytest", "src"),
        (f"acceptance · {CHECK}::test_flat", [f"api/{CHECK}", f"web/{CHECK}"], "", "api"),
        ("acceptance · fee.test.ts > is flat", ["web/src/fee.test.ts"], "", "src"),
        ("unit · FeeTest.java#flat", ["src/test/java/FeeTest.java"], "", "lib"),
        ("acceptance ·\n  spec/fee_spec.rb:12", ["spec/fee_spec.rb"], "", "src"),
        ("acceptance · tests/test_fee*.py", [CHECK], "", "src"),
        ("script · bin/check-fee --all", ["api/bin/check-fee"], "", "src"),
        ("acceptance · test_flat", [CHECK], f"pytest {CHECK}", "src"),
        ("acceptance · add/remove a fee", [CHECK], f"pytest {CHECK}", "src"),
    ],
)
def test_a_weakened_check_is_seen_however_its_file_is_named(repo, test, files, plan, scope):
    repo.land()
    seal_with(repo, test, files, plan, scope)
    repo.write(files[0], "weak\n")
    build(repo)
    verify(repo)
    assert repo.finding("seal_broken", *BASE)["message"].startswith(f"{files[0]} changed")


@pytest.mark.parametrize("files", [[], [f"api/{CHECK}", f"web/{CHECK}"]])
def test_a_check_file_that_cannot_be_found_is_an_error_until_a_refreeze_holds_it(work, files):
    seal_with(work, f"acceptance · {CHECK}::test_flat", files)
    build(work)
    verify(work)
    assert work.errors(*BASE) == ["seal_broken"]

    fix = work.finding("seal_broken", *BASE)["fix"]
    work.write(CHECK, STRICT)
    work.commit("refreeze(fee)")
    work.cure(fix, [*SMALL_RUNNER, REPORT])
    assert work.codes(*BASE) == []


@pytest.mark.parametrize("test", ["acceptance · TestFlat", "acceptance · shop/fee::TestFlat", "script · bin/check"])
def test_a_check_whose_file_is_not_known_is_a_warning(work, test):
    seal_with(work, test, [])
    build(work)
    verify(work)
    assert work.finding("seal_broken", *BASE)["severity"] == "warn"


@pytest.mark.parametrize(
    "test", ["rubric · Node.js users can follow it", "script · npm run lint", f"validator · ruff check {CODE}"]
)
def test_a_check_that_is_no_test_needs_no_file(work, test):
    seal_with(work, test, [])
    build(work)
    verify(work)
    assert work.codes(*BASE) == []


@pytest.mark.parametrize(
    ("path", "errors"),
    [(".add/specs/quality.md", []), (".add/tasks/fee.probes/probe.py", []), (".add/lint.py", ["gate_stale"])],
)
def test_notes_but_not_code_may_go_into_the_bundle_with_the_verdict(repo, path, errors):
    repo.land()
    seal_with(repo, f"acceptance · {CHECK}", [CHECK], scope="src, .add/")
    build(repo)
    repo.write(path, "---\ntype: Spec\nlens: quality\n---\n")
    repo.ok("sync")
    verify(repo)
    assert [code for code in repo.errors(*BASE) if code != "compiled_stale"] == errors


def test_a_refreeze_widens_the_scope_of_a_lane(work):
    seal(work)
    work.git("branch", "-f", "main")
    work.switch("task/fee", "main")
    work.write("docs/fee.md", "flat\n")
    assert work.errors(*BASE) == ["out_of_scope"]

    work.edit(TASK, "[ src/fee ]", "[ src/fee, docs ]")
    work.commit("refreeze(fee): it needs a page")
    assert work.codes(*BASE) == []
