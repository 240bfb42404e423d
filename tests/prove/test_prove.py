import shlex

import pytest
from support.proved import (
    HOLLOW,
    PRICE_TESTS,
    PYTEST,
    TAX,
    build_price,
    codes,
    finding,
    land,
    prove,
    replan_price,
    runs_for_price,
)


@pytest.mark.parametrize("tests", [(), ("{tests}",)])
def test_an_honest_task_takes_one_sabotage_and_one_run_on_the_base(project, tests):
    build_price(project)

    result = prove(project, tests=tests, runner=PYTEST)

    assert codes(result, "error", "warn", "info") == []
    assert [row["noticed"] for row in result.json["rules"]] == ["emptying price in price.py"] * 2
    assert runs_for_price(result) == 2
    assert project.dirty == ""
    assert 'failures="0"' in project.read("report.xml")


def test_a_check_that_fails_is_refuted_whatever_the_receipt_says(project):
    build_price(project, code="def price(euros):\n    return round(euros)\n")

    assert codes(prove(project)) == ["check_refuted"]


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("price.py", "def price(euros):\n    return round(euros)\n", "check_refuted"),
        ("tax.py", TAX.replace("// 10", "// 9"), "done_broken"),
        ("tests/test_other.py", "def test_other():\n    assert 1 == 2\n", "tests_failed"),
    ],
)
def test_a_change_cannot_waive_its_own_failing_test(project, path, text, code):
    build_price(project)
    project.write(path, text)
    project.write(".add-git.yaml", f"waivers: [{{ code: {code}, path: '**', reason: trust me }}]\n")
    project.commit()

    assert codes(prove(project)) == [code]


EXCUSES = ["waivers: [{ code: checks_hollow, path: '**', reason: fine }]\n", "severity: { checks_hollow: info }\n"]


@pytest.mark.parametrize("excuse", EXCUSES)
def test_only_the_base_excuses_a_hollow_check(project, excuse):
    build_price(project, tests=HOLLOW.format("assert True"))
    project.write(".add-git.yaml", excuse)
    project.commit()

    assert codes(prove(project)) == ["checks_hollow"]

    project.git("switch", "-q", "main")
    project.write(".add-git.yaml", excuse)
    project.commit()
    project.git("switch", "-q", "work")

    assert codes(prove(project)) == []


@pytest.mark.parametrize("excuse", EXCUSES)
def test_the_change_that_brings_the_bundle_cannot_excuse_a_hollow_check(project, excuse):
    project.git("rm", "-rq", ".add")
    project.commit(hooks=False)
    project.git("branch", "-f", "main", "HEAD")
    project.git("checkout", "HEAD~", "--", ".add")
    build_price(project, tests=HOLLOW.format("assert True"))
    project.write(".add-git.yaml", excuse)
    project.commit()

    assert "checks_hollow" in codes(prove(project))


@pytest.mark.parametrize("body", ["assert True", "price.price(1.9) + 1"])
def test_checks_that_assert_nothing_are_hollow(project, body):
    build_price(project, tests=HOLLOW.format(body))

    result = prove(project)

    assert codes(result) == ["checks_hollow"]
    assert "check_asserts_nothing" in codes(result, "warn")


def test_it_says_so_if_the_checks_never_load_the_code(project):
    own_copy = PRICE_TESTS.replace("from price import price", "def price(euros):\n    return max(int(euros), 0)")
    build_price(project, tests=own_copy)

    assert "never load" in finding(prove(project), "checks_hollow")["message"]


def test_a_broken_promise_is_quoted(project):
    project.write("tax.py", TAX.replace("// 10", "// 9"))
    build_price(project)

    result = prove(project)

    assert codes(result) == ["done_broken"]
    assert "M1 tax rounds down" in result.json["findings"][0]["message"]
    assert project.dirty == ""


def test_a_check_that_was_rewritten_to_fit_the_code_is_named(project):
    project.write("tax.py", TAX.replace("// 10", "// 9"))
    project.edit("tests/test_tax.py", "tax(19) == 1", "tax(19) == 2")
    project.commit()

    assert codes(prove(project), "error", "warn") == ["check_rewritten"]


def test_a_done_check_may_take_another_name(project):
    project.edit("tests/test_tax.py", "test_tax_rounds", "test_rounding")
    project.commit()

    assert codes(prove(project), "error", "warn") == []


@pytest.mark.parametrize(("is_on_base", "code"), [(False, "tests_failed"), (True, "red_on_base")])
def test_any_other_failure_is_tried_on_the_base(project, is_on_base, code):
    project.write("tests/test_other.py", "def test_other():\n    assert 1 == 2\n")
    project.commit()
    if is_on_base:
        project.git("branch", "-f", "main")
    build_price(project)

    assert codes(prove(project)) == [code]


def test_a_check_that_passes_only_the_first_time_is_flaky(project):
    ran = str(project.path.with_name("ran"))
    first_time = f"    assert not os.path.exists({ran!r})\n    open({ran!r}, 'w').close()\n"
    build_price(project, tests=f"import os\n{PRICE_TESTS}{first_time}")

    assert codes(prove(project)) == ["check_flaky"]


def test_a_command_that_writes_no_report_proves_nothing(project):
    build_price(project)

    result = project.add_git("prove", "--base", "main", "--", "true")

    assert result.code == 2
    assert "reported no test" in result.stderr


def test_uncommitted_code_is_proven_as_it_stands(project):
    build_price(project)
    project.write("tests/test_price.py", HOLLOW.format("assert callable(price.price)"))

    assert codes(prove(project)) == ["checks_hollow"]


def test_a_command_that_changes_what_it_tests_is_not_green(project):
    build_price(project)
    formatting = ["sh", "-c", 'echo "# tidy" >> tax.py; exec "$@"', "sh", *PYTEST]

    assert codes(prove(project, runner=formatting)) == ["tests_failed"]


def test_the_first_run_leaves_out_no_test_on_a_guess(project):
    unseen = "import os\n\n\ndef test_few():\n    assert not os.path.exists('pri' + 'ce.py')\n"
    project.write("tests/test_unseen.py", unseen)
    land(project)
    build_price(project)

    assert codes(prove(project, tests=["{tests}"])) == ["tests_failed"]


def test_a_guard_is_unchallenged_and_the_table_says_so(project):
    build_price(project, tests=PRICE_TESTS.replace("price(-1) == 0", "callable(price)"))

    result = project.add_git("prove", "--base", "main", "-v", "--", *PYTEST, "--junitxml=report.xml")

    assert result.code == 0
    assert "info[rule_unchallenged] R:NEGATIVE" in result.stdout
    assert "test_price_negative  passed, and noticed no sabotage" in result.stdout


def test_the_table_quotes_a_quick_task_as_status_does(project):
    replan_price(project, depth="quick")
    build_price(project)
    in_status = project.ok("status", "price", "--format", "json").json["rules"]

    rows = prove(project).json["rules"]

    assert {row["rule"]: row["text"] for row in rows}["goal"] == {rule["id"]: rule["text"] for rule in in_status}[
        "goal"
    ]


def test_a_file_that_no_longer_loads_is_not_taken_for_a_check_of_its_name(project):
    tests = HOLLOW.format("assert price.price(1) == price.price(1)").replace("test_price_rounds", "test_price")
    replan_price(project, "test_price_rounds", "test_price", scope="[ price.py, test_price.py ]")
    project.write(
        "price.py", "def rate():\n    return 2\n\n\nRATE = rate() * 9\n\n\ndef price(euros):\n    return RATE\n"
    )
    project.write("test_price.py", tests)
    project.commit()

    assert codes(prove(project, "price", runner=PYTEST)) == ["checks_hollow"]


def test_another_test_cannot_stop_the_run_before_the_checks(project):
    smoke = "import price\n\n\ndef test_smoke():\n    price.price(1) + 1\n"
    build_price(project, tests=smoke + HOLLOW.format("assert price.price(1) == price.price(1)"))

    assert codes(prove(project, runner=[*PYTEST, "-x"]), "error", "warn") == ["checks_hollow"]


def test_a_run_that_stops_at_a_test_which_no_reader_finds_is_a_warning(project, tmp_path):
    smoke = "import price\n\ntest_smoke = lambda: [price.price(1) + 1] and None\n"
    build_price(project, tests=smoke + HOLLOW.format("assert price.price(1) == price.price(1)"))

    # Behind a script, the runner is not known, and so cannot be given the checks by name.
    (tmp_path / "check.sh").write_text(f'exec {shlex.join(PYTEST)} -x "$@"')
    script = ["sh", str(tmp_path / "check.sh")]

    assert codes(prove(project, runner=script), "error", "warn") == ["checks_not_reached"]
    assert codes(prove(project, runner=[*script, "--maxfail=0"]), "error", "warn") == ["checks_hollow"]
    assert codes(prove(project, runner=[*PYTEST, "-x"]), "error", "warn") == ["checks_hollow"]
