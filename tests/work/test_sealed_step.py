"""What `status` says of a commit-sealed task."""

import pytest
from support.sealed_task import CHECK, CODE, TASK, TEXT, build, seal, verify


@pytest.fixture
def work(installed):
    installed.land()
    return installed


def shown(repo):
    return repo.ok("status", "fee", "--format", "json").json


def paste(repo, cwd="."):
    repo.sh("sh", "-c", shown(repo)["next"], cwd=cwd)
    return repo.git("log", "-1", "--format=%s").stdout.strip()


def test_each_rule_is_shown_with_its_checks(repo):
    rules = "- M2 b\n- M3 c\n- R:FREE d\n\n## ASSUMPTIONS\n- A1 [when] now\n- A2 [who] n/a\n\n## CHECKS\n"
    checks = (
        "- C2 covers: M1-M2, A1 · rubric ·\n  it reads well · falsifier: covers: M3\n- C3 covers: R:FREE · script\n"
    )
    repo.write(TASK, TEXT.replace("\n## CHECKS\n", rules + checks).replace("\n", "\r\n"))

    tests = {}
    for rule in shown(repo)["rules"]:
        tests[rule["id"]] = [check["test"] for check in rule["checks"]]

    assert tests == {
        "M1": ["it reads well", f"{CHECK}::test_flat"],
        "M2": ["it reads well"],
        "M3": [],
        "R:FREE": ["script"],
        "A1": ["it reads well"],
    }
    assert shown(repo)["blockers"] == [
        "line 12: M3 is in no check",
        f"line 23: C1 names {CHECK}, which is not there",
    ]


def test_the_freeze_takes_any_name_from_any_folder_and_leaves_other_staged_work(work):
    odd = "tests/[id]/it's a fee_test.py"
    work.write(TASK, TEXT.replace(f"{CHECK}::test_flat", f"`{odd}::test_flat`").replace("The fee", "The $(fee)"))
    work.write(odd, "")
    work.write("other/notes.txt", "")
    work.git("add", "other")
    assert shown(work)["blockers"] == []

    assert paste(work, cwd="other") == "freeze(fee): The $(fee)"
    assert work.dirty.strip() == "A  other/notes.txt"


def test_an_edited_check_leads_to_a_refreeze(work):
    seal(work)
    work.append(CHECK, "# weaker\n")
    assert shown(work)["blockers"][0].startswith(f"{CHECK} changed since its seal")
    assert paste(work) == "refreeze(fee): The fee"
    assert shown(work)["beat"] == "build"


def test_a_hard_stop_is_committed_then_sealed_anew_and_needs_a_new_verdict(work):
    seal(work)
    work.append(TASK, "verdict: HARD-STOP\n")
    assert "has the verdict HARD-STOP" in work.refused("finish", "fee", "--", "true")
    assert paste(work) == "verify(fee): HARD-STOP"
    assert paste(work) == "refreeze(fee): The fee"
    assert shown(work)["next"] == "add-git finish fee -- <test command>"


def test_code_removed_after_the_verdict_must_be_tested(work):
    seal(work)
    build(work)
    work.append(TASK, f"head: {work.rev()}\nverdict: PASS\n")
    work.git("rm", "-q", CODE)
    assert "changed since the verdict" in shown(work)["blockers"][0]


def test_an_explore_task_is_sealed_by_a_commit_too(work):
    work.write(TASK, "---\ntype: Task\nstatus: build\nkind: explore\n---\n## QUESTIONS\n- Q1 why\n## BUDGET\na day\n")
    assert paste(work) == "freeze(fee): fee"
    work.append(TASK, "## FINDINGS\n- Q1 because\n## EVIDENCE\nverdict: PASS\n")
    work.edit(TASK, "status: build", "status: done")
    assert paste(work) == "verify(fee): PASS"
    assert work.codes("--base", "main") == []


def test_a_verified_task_is_not_listed_and_its_checks_show_the_verdict(work):
    seal(work)
    build(work)
    verify(work)
    assert "no task is open" in work.ok("status").stdout
    assert "test_flat: verdict PASS" in work.ok("status", "fee").stdout
