"""`{tests}` in run, renew and land."""

import shutil
import sys

import pytest
from support import proved
from support.code import write_all
from support.process import execute
from support.repo import Repo

from add_git.suite.process import CannotStart

PRICE = "tests/test_price.py"
TAX = "tests/test_tax.py"
SMOKE = "tests/smoke/test_smoke.py"
PYTEST = [*proved.PYTEST, "{tests}", proved.REPORT]
# It prints the files that it is given.
ECHO = ["sh", "-c", 'echo given: "$@"', "sh", "{tests}"]


def given(repo, *runner, cwd="."):
    command = ECHO
    if runner:
        command = [*ECHO[:3], *runner, "{tests}"]
    printed = repo.sh("add-git", "run", "price", "--", *command, cwd=cwd).stdout
    return printed.splitlines()[0].split()[1:]


def land_files(repo, files):
    write_all(repo, files)
    repo.commit()
    repo.git("branch", "-f", "main")


@pytest.fixture
def built(project):
    land_files(project, {SMOKE: "def test_smoke():\n    assert __name__\n"})
    write_all(project, {"price.py": proved.PRICE, PRICE: proved.PRICE_TESTS})
    return project


def test_pytest_runs_the_checks_alone_and_the_receipt_keeps_the_word(built):
    built.write(".gitignore", "__pycache__/\n")
    land_files(built, {})
    built.write("report.xml", "<testsuites/>")

    assert "2 of 2 tests passed" in built.ok("run", "price", "--", *PYTEST).stdout
    built.append("price.py", "MORE = 1\n")
    assert "'{tests}' --junitxml" in built.ok("status", "price").stdout


def test_renew_fails_on_a_done_tasks_check_that_the_change_breaks(built):
    built.write("tax.py", "def tax(cents):\n    return 7\n")

    result = built.add_git("renew", "price", "--", *PYTEST)

    assert "2 of 4 tests passed" in result.stdout
    assert result.code == 1


def test_land_runs_the_whole_suite_on_the_merged_tree(project, capfd):
    project.switch("main")
    lane = Repo(project.ok("lane", "price").stdout.partition("next: cd ")[2].strip())
    proved.build_price(lane)
    project.write("tests/test_cart.py", "def test_cart():\n    from price import price\n    assert price(2) == 2\n")
    project.commit()

    capfd.readouterr()

    project.ok("land", "price", "--", *PYTEST)

    # Two tests of price, the trunk's new one, and two of tax, which the lane does not reach.
    assert "5 passed" in capfd.readouterr().out


def test_on_the_trunk_committed_work_still_selects_its_tests(built):
    land_files(built, {"tests/test_cart.py": "import price\n"})
    built.switch("main")

    assert given(built, cwd="tests") == ["test_cart.py", "test_price.py"]


def test_an_unreached_file_selects_the_bases_critical_tests_or_all(built):
    built.write(".add-git.yaml", "critical_tests: [tests/smoke/]\n")
    assert given(built) == [SMOKE, PRICE, TAX]

    land_files(built, {})
    built.write("rates.csv", "1\n")
    assert given(built) == [SMOKE, PRICE]


@pytest.mark.parametrize("entry", ["tests/smok", "../tests", f"{TAX}::test_tax_rounds", "[a]"])
def test_a_bad_critical_test_is_an_error_with_its_line(built, entry):
    land_files(built, {".add-git.yaml": f"critical_tests:\n  - {TAX}\n  - {entry}\n"})

    assert ".add-git.yaml:3: " in built.add_git("run", "price", "--", *ECHO).stderr


def test_a_change_may_move_the_critical_tests(built):
    land_files(built, {".add-git.yaml": f"critical_tests: [{SMOKE}]\n"})
    built.git("mv", SMOKE, "tests/test_smoke.py")
    built.write(".add-git.yaml", "critical_tests: [tests/test_smoke.py]\n")

    assert given(built) == [PRICE, "tests/test_smoke.py", TAX]


def test_each_runner_gets_the_files_of_its_language(built):
    land_files(built, {"app/[id]/a.test.ts": "", "spec/a_spec.rb": "", "spec/spec_helper.rb": ""})
    built.append("price.py", "MORE = 1\n")
    assert given(built) == ["spec/a_spec.rb", PRICE]

    built.write("rates.csv", "1\n")
    assert given(built, "pytest") == [SMOKE, PRICE, TAX]
    assert given(built, "jest") == [r"app/\[id\]/a.test.ts"]


def test_with_no_file_nothing_is_run_and_the_cure_runs_the_suite(built):
    built.task("note", source=False, depth="quick")
    built.drop_lines(".add/tasks/note.md", "covers:")
    land_files(built, {})

    refused = built.add_git("run", "note", "--", *PYTEST)

    assert "stands for no file that pytest can run" in refused.stderr
    assert not (built.path / "report.xml").exists()
    built.cure(refused.stderr.partition("fix: ")[2].strip())
    assert "test_smoke" in built.read("report.xml")


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["sh", "-c", "pytest {tests}"], "longer argument"),
        (["go", "test", "{tests}"], "does not select tests by their files"),
        (["timeout", "600", "cargo", "test", "{tests}"], "cargo does not select"),
        (["sh", "-c", 'cargo test "$@"', "sh", "{tests}"], "cargo does not select"),
        (["{tests}"], "not run as programs"),
    ],
)
def test_a_place_where_files_cannot_go_is_refused(frozen, command, why):
    assert why in frozen.add_git("run", "price", "--", *command).stderr


def test_a_variable_of_the_shell_is_left_alone(frozen):
    assert frozen.add_git("run", "price", "--", "sh", "-c", "tests=3; exit ${tests}").code == 3


def test_a_list_that_is_too_long_gets_a_clear_answer():
    with pytest.raises(CannotStart, match="40,000 arguments are too long"):
        execute([sys.executable, *["x" * 200] * 40_000])


@pytest.mark.skipif(not shutil.which("vitest"), reason="vitest is not on PATH; .ci/run installs it")
def test_vitest_runs_the_checks_and_what_the_change_reaches(built):
    land_files(
        built,
        {
            ".gitignore": "node_modules\nreport.xml\n",
            "cart.ts": "export const n = 1\n",
            "app/[id]/cart.test.ts": "import { n } from '../../cart'\ntest('counts', () => expect(n).toBe(2))\n",
            "other.test.ts": "test('fails', () => expect(1).toBe(2))\n",
        },
    )
    built.write("cart.ts", "export const n = 2\n")
    vitest = ["vitest", "run", "{tests}", "--globals", "--no-cache", "--reporter=junit", "--outputFile=report.xml"]

    assert "exit 0, 1 of 1 test passed" in built.ok("run", "price", "--", *vitest).stdout
