import pytest
from support.policy import BASE, PERSON, REQUIRED, finish, plan


def severity_of(repo, code, *args):
    return repo.finding(code, *BASE, "-v", *args)["severity"]


def test_an_honest_change_has_nothing_to_answer_for(repo):
    plan(repo, price={"rails": "[ spec/ ]"})
    repo.append("src/price/code.py", "BUILT = 1\n")
    finish(repo, "price")

    found = repo.codes(*BASE, "-v", "--task", "price", severity=["error", "warn", "info"])

    assert not {"task_unfinished", "unowned_change", "sensitive_ungated", "changed_after_gate"} & set(found)
    assert repo.ok("verify", *BASE, "--strict")


def test_a_hotfix_needs_no_task(repo):
    plan(repo, price={"rails": "[ spec/ ]"})
    repo.write("spec/price.txt", "corrected\n")
    repo.commit()

    assert repo.codes(*BASE) == []


@pytest.mark.parametrize(
    ("settings", "severity"),
    [("", "info"), (REQUIRED, "error"), (REQUIRED + "severity: { task_unfinished: warn }\n", "warn")],
)
def test_an_open_task_on_its_own_branch(repo, settings, severity):
    plan(repo, settings, price={})
    repo.switch("task/price", "main")
    repo.append("src/price/code.py", "BUILT = 1\n")
    repo.commit()

    assert severity_of(repo, "task_unfinished") == severity


def test_finishing_the_task_cures_it(repo):
    plan(repo, price={})
    repo.switch("task/price", "main")
    repo.append("src/price/code.py", "BUILT = 1\n")

    repo.cure(repo.finding("task_unfinished", *BASE)["fix"])

    assert repo.errors(*BASE) == []


def test_a_dropped_task_is_finished(repo):
    plan(repo, price={})
    repo.switch("task/price", "main")
    repo.ok("drop", "price", "--reason", "not needed")

    assert repo.lacks("task_unfinished", *BASE, "-v")


def test_a_change_cannot_turn_the_policy_off(repo):
    plan(repo, price={})
    repo.switch("task/price", "main")
    repo.write(".add-git.yaml", "policy: advisory\n")

    assert repo.errors(*BASE) == ["task_unfinished"]


def test_no_hook_applies_the_policy(installed):
    plan(installed, price={})
    installed.with_origin()
    installed.switch("task/price", "main")
    installed.append("src/price/code.py", "HALF = 1\n")
    installed.commit()

    assert installed.git("push", "-q", "origin", "task/price").stderr == ""


@pytest.mark.parametrize("args", [("--base", "main~"), ("--history",)])
def test_the_trunks_own_commits_are_not_held_to_it(repo, args):
    plan(repo, price={})
    repo.switch("main")
    repo.write("README", "a hotfix\n")
    finish(repo, "price")

    result = repo.ok("verify", *args)

    assert "`policy: required` was not applied" in result.output


@pytest.mark.parametrize("path", ["spec/price.txt", "README"])
def test_a_change_that_closes_a_task_keeps_to_its_bounds_on_any_branch(repo, path):
    repo.write(path, "as agreed\n")
    plan(repo, price={"rails": "[ spec/ ]"})
    repo.write(path, "weakened\n")
    finish(repo, "price")

    found = repo.finding("unowned_change", *BASE)
    assert found["path"] == path
    assert found["severity"] == "error"

    repo.cure(found["fix"].partition("; or ")[0])
    assert repo.errors(*BASE) == []


def test_widening_the_scope_on_the_record_cures_an_unowned_path(repo):
    plan(repo, price={})
    repo.write("README", "how to price\n")
    repo.append("src/price/code.py", "BUILT = 1\n")
    finish(repo, "price")
    fix = repo.finding("unowned_change", *BASE)["fix"]

    repo.edit(".add/tasks/price.md", "scope: [ src/price ]", "scope: [ src/price, README ]")
    repo.cure(fix)

    assert repo.errors(*BASE) == []


def test_a_change_cannot_lift_the_rail_or_waive_the_finding(repo):
    plan(repo, price={"rails": "[ spec/ ]", "scope": "[ src/price, spec/ ]"})
    repo.drop_lines(".add/tasks/price.md", "rails: [")
    repo.ok("freeze", "price", *PERSON)
    repo.write("spec/price.txt", "weakened\n")
    repo.append(".add-git.yaml", "waivers: [{ code: unowned_change, path: 'spec/*', reason: trust me }]\n")
    finish(repo, "price")

    assert repo.errors(*BASE) == ["unowned_change"]


def test_on_the_tasks_own_branch_a_path_is_reported_once(repo):
    plan(repo, price={})
    repo.switch("task/price", "main")
    repo.write("README", "stray\n")
    finish(repo, "price")

    assert repo.errors(*BASE) == ["out_of_scope"]


@pytest.mark.parametrize(("edits_the_rail", "errors"), [(False, []), (True, ["changed_after_gate", "unowned_change"])])
def test_a_predecessors_own_work_is_exempt(repo, edits_the_rail, errors):
    plan(repo, spec={}, price={"rails": "[ src/spec ]", "depends_on": "[ /tasks/spec.md ]"})
    repo.append("src/spec/code.py", "AGREED = 1\n")
    finish(repo, "spec")
    if edits_the_rail:
        repo.append("src/spec/code.py", "AGREED = 0\n")
    finish(repo, "price")

    assert repo.errors(*BASE) == errors


@pytest.fixture
def sensitive(repo):
    repo.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ src/auth/ ]")
    return repo


def test_a_sensitive_change_cannot_ride_on_an_open_task(sensitive):
    plan(sensitive, auth={})
    sensitive.append("src/auth/code.py", "OPEN = True\n")
    sensitive.commit()

    found = sensitive.finding("sensitive_ungated", *BASE)
    assert found["severity"] == "error"

    sensitive.cure(found["fix"].partition("; or ")[0])
    assert sensitive.errors(*BASE) == []


def test_a_glob_waives_a_bots_files_even_while_a_task_lists_them(sensitive):
    waiver = "waivers: [{ code: undeclared_sensitive, path: 'src/auth/*.txt', reason: a bot }]\n"
    plan(sensitive, REQUIRED + waiver, auth={})
    sensitive.write("src/auth/requirements.txt", "a==2\n")
    sensitive.write("src/auth/deeper/requirements.txt", "a==2\n")

    errors = [found["path"] for found in sensitive.findings(*BASE) if found["severity"] == "error"]

    assert errors == ["src/auth/deeper/requirements.txt"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("policy: strict", "unknown policy `strict`"),
        *((f"shared: [CHANGELOG.md, '{entry}']", "matches every path") for entry in ["**", "**/*", ".", "/", "*"]),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(repo, text, cause):
    repo.write(".add-git.yaml", f"trunk: main\n{text}\n")

    result = repo.add_git("verify")

    assert result.code == 2
    assert ".add-git.yaml:2: " in result.stderr
    assert cause in result.stderr
