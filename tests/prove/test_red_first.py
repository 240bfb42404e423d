"""A task's checks must fail on the base's code, and only a check that fails itself has noticed anything."""

import pytest
from support.proved import (
    HOLLOW,
    NO_FAULTS,
    PRICE,
    PRICE_TASK,
    PRICE_TESTS,
    PYTEST,
    REPORT,
    SMALL_RUNNER,
    build_price,
    claim,
    codes,
    finding,
    land,
    noticed,
    prove,
    replan_price,
)

SAME_BEHAVIOUR = "def price(euros):\n    return int(max(euros, 0))\n"
MAY_BE_NEGATIVE = "def price(euros):\n    return int(euros)\n"
WAITS = "\n\ndef test_waits():\n    while price.price(1) != 1:\n        pass\n"


def on_base(result):
    return [row["on_base"] for row in result.json["rules"]]


def with_code_on_main(project, code, **keys):
    project.write("price.py", code)
    project.commit()
    replan_price(project, "rounds down", "always rounds down", **keys)


def test_a_fix_names_the_check_that_was_red(project):
    with_code_on_main(project, MAY_BE_NEGATIVE)
    build_price(project)

    result = prove(project)

    assert codes(result, "error", "warn") == []
    assert on_base(result) == ["passed", "red"]


def test_a_check_that_cannot_load_on_the_base_is_red(project):
    build_price(project)

    assert on_base(prove(project)) == ["red, it did not load"] * 2


@pytest.mark.parametrize("code", [SAME_BEHAVIOUR, PRICE], ids=["reworded", "untouched"])
def test_a_fix_that_fixes_nothing_is_never_red(project, code):
    with_code_on_main(project, code)
    build_price(project)

    assert codes(prove(project)) == ["checks_never_red"]


def test_another_new_file_that_cannot_load_makes_no_check_red(project):
    with_code_on_main(project, SAME_BEHAVIOUR)
    project.write("tests/test_a.py", "from price import NEW\n\n\ndef test_new():\n    assert NEW\n")
    build_price(project, code=f"NEW = 1\n{PRICE}")

    assert codes(prove(project, runner=PYTEST)) == ["checks_never_red"]


def test_another_test_that_fails_first_makes_no_check_red(project):
    with_code_on_main(project, SAME_BEHAVIOUR)
    first = "import price as module\n\n\ndef test_new():\n    assert module.NEW\n\n\n"
    build_price(project, code=f"NEW = 1\n{PRICE}", tests=first + PRICE_TESTS)

    assert codes(prove(project, runner=[*PYTEST, "-x"])) == ["checks_never_red"]


@pytest.mark.parametrize("kind", ["refactor", "test"])
def test_the_kind_that_the_cure_names_clears_it(project, kind):
    project.write(".add-git.yaml", "policy: required\n")
    with_code_on_main(project, SAME_BEHAVIOUR)
    build_price(project)
    assert kind in finding(prove(project), "checks_never_red")["fix"]

    project.edit(PRICE_TASK, "type: Task\n", f"type: Task\nkind: {kind}\n")
    project.commit()
    result = prove(project)

    assert codes(result, "error", "warn") == []
    assert on_base(result) == [f"not asked, its kind is {kind}"] * 2
    assert project.add_git("verify", "--base", "main").code == 0


def test_a_renewed_task_is_not_asked_again(project):
    project.write("tax.py", "def tax(cents):\n    return int(cents / 10)\n")
    claim(project, "tax")

    assert codes(prove(project), "error", "warn") == []


def test_a_reopened_task_is_asked_again(project):
    project.ok("reopen", "tax", "--to", "build", "--reason", "it has a bug")
    project.write("tax.py", "def tax(cents):\n    return int(cents / 10)\n")
    claim(project, "tax")

    assert codes(prove(project)) == ["checks_never_red"]


def test_checks_that_lie_in_the_code_are_said_to_be_unasked(project):
    project.write("price.py", f"{PRICE}\n\n{PRICE_TESTS.partition('price')[2].partition('price')[2]}")
    claim(project, "price")

    result = prove(project, *NO_FAULTS, tests=["price.py", "tests/test_tax.py"])

    assert codes(result, "error", "warn") == []
    assert on_base(result) == ["not asked, its checks lie in the file that they test"] * 2


@pytest.mark.parametrize(("tests", "errors"), [("", ["checks_never_red"]), (PRICE_TESTS, [])])
def test_a_required_policy_asks_the_command_where_a_task_lists_no_check(project, tests, errors):
    project.write(".add-git.yaml", "policy: required\n")
    land(project)
    project.ok("new", "task", "quick", "--depth", "quick", "--goal", "prices", "--scope", "price.py")
    project.write("price.py", PRICE)
    project.write("tests/test_price.py", tests)
    project.commit()

    assert codes(prove(project, "quick")) == errors


def test_the_summary_and_the_page_show_the_red_check(project):
    with_code_on_main(project, MAY_BE_NEGATIVE)
    build_price(project)

    of_prove = project.ok("prove", "--base", "main", "--format", "markdown", "--", *SMALL_RUNNER, REPORT).stdout
    of_verify = project.ok("verify", "--base", "main", "--format", "markdown").stdout
    page = project.ok("status", "--format", "html").stdout

    for summary in (of_prove, of_verify):
        [red] = [line for line in summary.splitlines() if line.endswith("| red |")]
        assert "test_price_negative" in red
    [red] = [line for line in page.splitlines() if line.endswith(">red")]
    assert "test_price_negative" in red


def test_another_tests_hang_does_not_acquit_a_hollow_check(project):
    build_price(project, tests=HOLLOW.format("assert price") + WAITS)

    assert codes(prove(project)) == ["checks_hollow"]


def test_only_the_check_that_hangs_has_noticed(project):
    waits = HOLLOW.replace("{0}", "assert price", 1).format("while price.price(1) != 1: pass\n    assert price")
    build_price(project, tests=waits)

    assert noticed(prove(project, "--max-runs", "1")) == [None, "emptying price in price.py: the run hung"]


def test_a_run_that_is_slow_on_unbroken_code_too_shows_nothing(project, tmp_path):
    runs = tmp_path / "runs"
    slow_after_two = f'echo >> {runs}; [ "$(wc -l < {runs})" -le 2 ] || sleep 60; exec "$@"'
    replan_price(project, kind="refactor")
    build_price(project, tests=HOLLOW.format("assert price"))

    result = prove(project, *NO_FAULTS, runner=["sh", "-c", slow_after_two, "sh", *SMALL_RUNNER])

    assert noticed(result) == [None, None]
    assert codes(result, "warn") == ["checks_not_reached"]
