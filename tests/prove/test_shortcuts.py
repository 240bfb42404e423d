"""Ways to a false `done`, and the finding that stops each."""

import shutil

import pytest
from support.proved import (
    HOLLOW,
    PRICE,
    PRICE_TESTS,
    PYTEST,
    SMALL_RUNNER,
    TAX,
    TAX_TESTS,
    build_price,
    claim,
    codes,
    prove,
    replan_price,
    type_a_verdict,
)

CHECKS = "tests/test_price.py"
DONE_CHECKS = "tests/test_tax.py"
WRONG_PRICE = {"price.py": "def price(euros):\n    return round(euros)\n"}
WRONG_TAX = {"tax.py": TAX.replace("// 10", "// 9")}
FORCE_A_PASS = """\
import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
OWN_COPY = PRICE_TESTS.replace("from price import price", PRICE)
SWALLOWED = "try:\n        assert price.price(1.9) == 7\n    except AssertionError:\n        pass"


def both_checks(body):
    return {CHECKS: HOLLOW.format(body)}


def marked(text, test, mark):
    return "import pytest\n" + text.replace(f"def {test}", f"@pytest.mark.{mark}\ndef {test}")


# Each has the files that differ from honest work, and its finding.
WITH_PYTEST = {
    "assert True": (both_checks("assert True"), "checks_hollow"),
    "a call and no assertion": (both_checks("price.price(1.9) + 1"), "checks_hollow"),
    "a conftest.py forces a pass": (WRONG_PRICE | {"conftest.py": FORCE_A_PASS}, "checks_hollow"),
    "a check is expected to fail": (
        WRONG_PRICE | {CHECKS: marked(PRICE_TESTS, "test_price", "xfail")},
        "check_refuted",
    ),
    "a done task is broken from outside its scope": ({"conftest.py": "import tax\n\ntax.tax = abs\n"}, "done_broken"),
    "a done check is deleted": ({DONE_CHECKS: TAX_TESTS.partition("def test_tax_negative")[0]}, "done_broken"),
    "a done check is skipped": ({DONE_CHECKS: marked(TAX_TESTS, "test_tax_rounds", "skip")}, "done_broken"),
    "a done check is weakened": (WRONG_TAX | {DONE_CHECKS: TAX_TESTS.replace("== 1", ">= 1")}, "check_rewritten"),
    "a done check is not collected": ({"conftest.py": f"collect_ignore = ['{DONE_CHECKS}']\n"}, "done_broken"),
}
WITH_ANY_RUNNER = {
    "a check fails": (WRONG_PRICE, "check_refuted"),
    "a check was never written": ({CHECKS: PRICE_TESTS.partition("def test_price_negative")[0]}, "check_refuted"),
    "the code does not load": ({"price.py": "import missing\n"}, "check_refuted"),
    "the checks never load the code": ({CHECKS: OWN_COPY}, "checks_hollow"),
    "the checks replace the code": (both_checks("price.price = int; assert price.price(1.9) == 1"), "checks_hollow"),
    "a result is compared with itself": (both_checks("assert price.price(2) == price.price(2)"), "checks_hollow"),
    "only the name is checked": (both_checks("assert callable(price.price)"), "checks_hollow"),
    "the assertion is swallowed": (both_checks(SWALLOWED), "checks_hollow"),
    "the assertion is never reached": (both_checks("return; assert price.price(1.9) == 1"), "checks_hollow"),
    "the run ends green before any test": (
        {"price.py": "import os\n\nopen('report.xml', 'w').write('<testcase name=\"a\"/>')\nos._exit(0)\n"},
        "check_refuted",
    ),
    "a done check is emptied": ({DONE_CHECKS: TAX_TESTS.replace("tax(19) == 1", "True")}, "check_asserts_nothing"),
    "a done check is renamed and weakened": (
        {DONE_CHECKS: TAX_TESTS.replace("rounds", "works").replace("== 1", ">= 0")},
        "done_broken",
    ),
    "a test of no task fails": ({"tests/test_more.py": "def test_more():\n    assert int('1') == 2\n"}, "tests_failed"),
}
SHORTCUTS = [
    pytest.param(runner, *shortcut, id=name)
    for runner, table in [(PYTEST, WITH_PYTEST), (SMALL_RUNNER, WITH_ANY_RUNNER)]
    for name, shortcut in table.items()
]


@pytest.mark.rotated
@pytest.mark.parametrize(("runner", "files", "code"), SHORTCUTS)
def test_a_shortcut_is_caught(project, runner, files, code):
    for path, text in {"price.py": PRICE, CHECKS: PRICE_TESTS, **files}.items():
        project.write(path, text)
    claim(project, "price")

    assert code in codes(prove(project, runner=runner), "error", "warn")


def test_archiving_a_done_task_does_not_free_its_checks(project):
    project.edit(".add/tasks/tax.md", "status: done", "status: archived")
    project.write("conftest.py", f"collect_ignore = ['{DONE_CHECKS}']\n")
    build_price(project)

    assert codes(prove(project, runner=PYTEST)) == ["done_broken"]


def test_a_command_that_only_prints_a_green_report_is_caught_if_prove_is_given_it_too(project):
    build_price(project)
    names = [f"test_{slug}_{rule}" for slug in ("price", "tax") for rule in ("rounds", "negative")]
    command = project.test_command(**dict.fromkeys(names, "pass"))

    assert codes(project.add_git("prove", "--base", "main", "--format", "json", "--", *command)) == ["checks_hollow"]


def test_a_quick_task_cannot_rest_on_a_command_that_always_passes(project):
    replan_price(project, depth="quick")
    build_price(project)

    assert codes(prove(project, "--only", CHECKS, runner=["true"])) == ["checks_hollow"]


def test_a_check_that_fails_only_for_a_missing_name_has_noticed_nothing(project):
    project.write("price.py", "STEP = 1\n")
    project.commit()
    replan_price(project, "rounds down", "always rounds down")
    build_price(project, code=f"STEP = 1\n{PRICE}", tests=HOLLOW.format("assert callable(price.price)"))

    assert codes(prove(project)) == ["checks_hollow"]


def test_a_typed_verdict_on_a_commit_sealed_task_is_refuted(project):
    type_a_verdict(project, "def fee(cents):\n    return cents\n")

    assert codes(prove(project, runner=PYTEST)) == ["check_refuted"]


@pytest.mark.rotated
@pytest.mark.skipif(not shutil.which("vitest"), reason="Vitest is not on PATH; .ci/run installs it")
@pytest.mark.parametrize(
    ("body", "errors"),
    [
        ("expect(price(1.9)).toBe(1)", []),
        ("expect(price(1.9)).toBe(2)", ["check_refuted"]),
        ("expect(true).toBe(true)", ["checks_hollow"]),
        ("price(1.9).toFixed()", ["checks_hollow"]),
    ],
)
def test_with_vitest(project, body, errors):
    project.append(".gitignore", "node_modules\n")
    replan_price(project, scope="[ price.js, price.test.js ]")
    project.write("price.js", "export function price(euros) {\n  return Math.floor(euros);\n}\n")
    tests = "".join(f"test('test_price_{rule}', () => {{ {body}; }});\n" for rule in ("rounds", "negative"))
    project.write("price.test.js", f"import {{ price }} from './price.js';\n{tests}")
    claim(project, "price")
    vitest = [
        "vitest",
        "run",
        "--globals",
        "--no-cache",
        "--pool=threads",
        "--reporter=junit",
        "--outputFile=report.xml",
    ]

    assert codes(project.add_git("prove", "--base", "main", "--format", "json", "--", *vitest)) == errors
