"""Honest work is never convicted."""

import json
import sys
import sysconfig
from xml.etree import ElementTree

import pytest
from support import sealed_task
from support.proved import (
    HOLLOW,
    PRICE,
    PRICE_TESTS,
    REPORT,
    SMALL_RUNNER,
    build_price,
    claim,
    codes,
    land,
    noticed,
    prove,
    replan_price,
    runs_for_price,
    type_a_verdict,
)
from support.repo import Repo

EMPTYING = ["emptying price in price.py"] * 2
PUTTING_BACK = ["putting back price.py"] * 2
NOTHING = [None] * 2
WITH_A_FLOOR = "FLOOR = {}\n\n\ndef price(euros):\n    return max(int(euros), FLOOR)\n"
OTHER_FUNCTIONS = "".join(f"def other_{number}():\n    return {number}\n\n\n" for number in range(5))
WITH_DOCSTRINGS = OTHER_FUNCTIONS.replace(":", ':\n    """A number."""')

# The code on the base, the code at the tip, and what the checks notice.
CHANGES = {
    "a refactoring": ("def price(euros):\n    return int(max(euros, 0))\n", PRICE, EMPTYING),
    "a changed constant": (WITH_A_FLOOR.format(5), WITH_A_FLOOR.format(0), PUTTING_BACK),
    "a changed constant beside a new function that no check calls": (
        WITH_A_FLOOR.format(5),
        WITH_A_FLOOR.format(0) + "\n\ndef describe():\n    return 'euros'\n",
        PUTTING_BACK,
    ),
    "only tests": (PRICE, PRICE, NOTHING),
    "only a comment": (PRICE, f"# In euros.\n{PRICE}", NOTHING),
    "only an abstract method": (
        PRICE,
        f"{PRICE}\n\nclass Rate:\n    def of(self):\n        raise NotImplementedError\n",
        NOTHING,
    ),
    "only a docstring": (
        OTHER_FUNCTIONS + PRICE,
        WITH_DOCSTRINGS + PRICE,
        NOTHING,
    ),
    "only annotations": (OTHER_FUNCTIONS + PRICE, OTHER_FUNCTIONS.replace(":", " -> int:") + PRICE, NOTHING),
}


@pytest.mark.parametrize(("before", "after", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_change_of_code_that_was_there(project, before, after, expected):
    project.write("price.py", before)
    project.commit()
    replan_price(project, "rounds down", "always rounds down", kind="refactor")
    build_price(project, code=after)

    result = prove(project)

    assert codes(result, "error", "warn") == ["code_untested"] * ("describe" in after)
    assert noticed(result) == expected


def test_a_guard_does_not_cost_a_run_for_each_function(project):
    guard = PRICE_TESTS.replace("price(-1) == 0", "callable(price)")
    build_price(project, code=OTHER_FUNCTIONS + PRICE, tests=guard)

    assert runs_for_price(prove(project)) == 3


def test_a_task_that_changes_only_docs(project):
    project.write("price.py", PRICE)
    project.write("tests/test_price.py", PRICE_TESTS)
    replan_price(project, scope="[ README.md ]", kind="docs")
    project.write("README.md", "Prices round down.\n")
    claim(project, "price")

    result = prove(project)

    assert codes(result, "error", "warn") == []
    assert result.json["runs"] == 1


def test_code_that_landed_before_its_gate(project):
    project.write("price.py", PRICE)
    land(project)
    build_price(project)

    assert noticed(prove(project)) == EMPTYING


def test_a_quick_task_on_an_exit_code(project):
    replan_price(project, depth="quick")
    build_price(project)
    project.ok("drop", "tax", "--reason", "its checks need a report")
    command = [sys.executable, "-Sc", "from price import price; assert price(1.9) == 1"]

    result = prove(project, runner=command)

    assert codes(result, "error", "warn") == []
    assert noticed(result) == EMPTYING


def test_a_language_without_a_reader_convicts_nobody(project):
    replan_price(project, scope="[ price.lua ]")
    project.write("price.lua", "function price(euros) return euros end\n")
    build_price(project)

    result = prove(project)

    assert codes(result, "error", "warn") == []
    assert any("whole files were put back and no more" in note for note in result.json["notes"])


def test_a_rubric_is_listed_as_unchecked(project, monkeypatch):
    rubric = "- C2 covers: M1 · rubric · it reads well · falsifier: a muddle\n\n## EVIDENCE"
    monkeypatch.setattr("support.sealed_task.TEXT", sealed_task.TEXT.replace("\n## EVIDENCE", rubric))
    type_a_verdict(project, "def fee(cents):\n    return 5\n")

    result = prove(project)

    assert codes(result, "error", "warn") == []
    assert [row["outcome"] for row in result.json["rules"]] == ["passed", "unchecked: it names no test"]


def test_checks_of_another_job_are_listed_as_unchecked(project):
    build_price(project)

    result = prove(project, "--only", "tests/test_tax.py", tests=["tests/test_tax.py"])

    assert codes(result, "error", "warn") == []
    assert {row["outcome"] for row in result.json["rules"]} == {"unchecked: it lies outside --only"}


@pytest.mark.parametrize(("tests", "errors"), [(PRICE_TESTS, []), (HOLLOW.format("assert price"), ["checks_hollow"])])
def test_a_task_may_change_more_functions_than_there_are_runs(project, tests, errors):
    build_price(project, code=OTHER_FUNCTIONS + PRICE, tests=tests)

    result = prove(project, "--max-runs", "2")

    assert codes(result) == errors
    assert errors or runs_for_price(result) == 2


@pytest.mark.parametrize(("code", "errors"), [(PRICE, []), (PRICE.replace("int", "round"), ["check_refuted"])])
def test_a_lowered_red_on_base_excuses_all_but_the_tasks_own_checks(project, code, errors):
    project.write(".add-git.yaml", "severity:\n  red_on_base: warn\n")
    project.write("tests/test_red.py", "def test_red():\n    assert int('1') == 2\n")
    project.write("price.py", "def price(euros):\n    return 7\n")
    project.write("tests/test_price.py", PRICE_TESTS)
    land(project)
    build_price(project, code=code)

    result = prove(project)

    assert codes(result) == errors
    assert codes(result, "warn") == ["red_on_base"]


def test_from_a_subfolder(project):
    build_price(project)
    from_the_root = ["sh", "-c", 'cd .. && exec "$@"', "sh", *SMALL_RUNNER]

    result = prove(project, "--junit", "../report.xml", "--only", ".", runner=from_the_root, cwd="tests")

    assert noticed(result) == EMPTYING


def test_a_bundle_in_a_subfolder(project):
    (project.path / "shop").mkdir()
    project.git("mv", ".add", "tests", "tax.py", "shop")
    project.write(".add-git.yaml", "bundles: [shop/.add]\n")
    land(project)
    shop = Repo(project.path / "shop")
    shop.write("price.py", PRICE)
    shop.write("tests/test_price.py", PRICE_TESTS)
    shop.ok("run", "price", "--", *SMALL_RUNNER, REPORT)
    shop.ok("gate", "price", "PASS")
    shop.commit()

    result = prove(shop, tests=["{tests}"])

    assert codes(result, "error", "warn") == []
    assert noticed(result) == ["emptying price in shop/price.py"] * 2


def test_an_editable_install_runs_the_sabotage_in_the_checkout_and_in_a_lane(project):
    """The .pth file is what `pip install -e` writes for a src/ layout."""
    venv = project.path.with_name("venv")
    project.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    site = sysconfig.get_path("purelib", "venv", {"base": str(venv)})
    project.write(f"{site}/__editable__.shop-1.pth", f"{project.path / 'src'}\n")
    replan_price(project, scope="[ src, tests/test_price.py ]")
    project.write("src/price.py", PRICE)
    project.write("tests/test_price.py", PRICE_TESTS)
    claim(project, "price")
    runner = [str(venv / "bin/python"), SMALL_RUNNER[-1]]

    assert noticed(prove(project, runner=runner)) == ["emptying price in src/price.py"] * 2
    assert noticed(prove(project.worktree("lane"), runner=runner)) == ["emptying price in src/price.py"] * 2


@pytest.mark.rotated
@pytest.mark.parametrize(
    ("name", "is_valid"),
    [
        ("json", json.loads),
        ("sarif", json.loads),
        ("junit", lambda text: len(ElementTree.fromstring(text))),
        ("markdown", lambda text: text.startswith("## add-git prove")),
        ("github", lambda text: text.startswith("::")),
    ],
)
def test_standard_output_holds_the_report_alone(project, name, is_valid):
    build_price(project, tests=HOLLOW.format("assert True"))

    result = project.sh("add-git", "prove", "--base=main", f"--format={name}", "--", *SMALL_RUNNER, REPORT, check=False)

    assert is_valid(result.stdout)
    assert "checks_hollow" in result.stdout
    assert "the runner's own output" not in result.stdout
