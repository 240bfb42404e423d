"""What could make `prove` call a fault noticed or unnoticed wrongly, or pass what it did not try."""

import sys

import pytest
from support.proved import PYTEST, codes, finding

PRICE = "def price(cents):\n    return cents + 5\n"
WEAK = "import shop\n\n\ndef test_price():\n    assert shop.price(2) is not None\n"
LOADS_NOTHING = [sys.executable, "-Sc", "pass"]
BLOCKS = "severity: { fault_unnoticed: error }\n"


def change(repo, settings=BLOCKS, **tests):
    repo.write(".gitignore", "__pycache__/\n")
    repo.write("conftest.py", "")
    repo.write(".add-git.yaml", settings)
    repo.commit()
    repo.switch("work", "main")
    repo.write("shop.py", PRICE)
    for name, text in tests.items():
        repo.write(f"tests/{name}.py", text)


def prove(repo, *options, command=PYTEST):
    return repo.add_git("prove", "--format", "json", "--jobs", "1", *options, "--", *command)


def outcomes(result):
    return [fault["outcome"] for fault in result.json["faults"]]


def test_a_fault_blocks_only_if_the_whole_suite_misses_it(empty):
    # Only the environment says what this test runs, so no import leads to it.
    script = "import os, subprocess, sys\n\n\ndef test_script():\n"
    script += "    subprocess.run([sys.executable, '-Sc', os.environ['CHECK']], check=True)\n"
    change(empty, test_price=WEAK, test_script=script)

    result = prove(empty, command=["env", "CHECK=import shop; assert shop.price(2) == 7", *PYTEST])

    assert outcomes(result) == ["noticed", "noticed"]
    assert result.code == 0


@pytest.mark.rotated
@pytest.mark.parametrize("fails", ["is_first", "True"], ids=["once", "from then on"])
def test_a_test_that_fails_by_chance_does_not_clear_a_fault_that_blocks(empty, tmp_path, fails):
    unreliable = f"""import pathlib


def test_unreliable():
    mark = pathlib.Path({str(tmp_path / "mark")!r})
    text = pathlib.Path("shop.py").read_text()
    if mark.exists() or ("cents " in text and "cents + 5" not in text):
        is_first = not mark.exists()
        mark.touch()
        assert not {fails}
"""
    change(empty, test_price=WEAK, test_unreliable=unreliable)

    result = prove(empty)

    assert outcomes(result) == ["noticed", "unnoticed"]
    assert result.code == 1


def test_a_waiver_for_one_file_does_not_excuse_the_untried_faults_of_another(empty):
    change(empty, BLOCKS + "waivers:\n  - { code: fault_unnoticed, path: made.py, reason: generated }\n")
    empty.write("made.py", PRICE)

    result = prove(empty, "--max-time", "0", command=LOADS_NOTHING)

    assert [each["path"] for each in result.json["findings"] if each["severity"] == "error"] == ["shop.py"]


def test_a_bound_does_not_pass_a_file_without_functions_that_no_test_loads(empty):
    change(empty, "")
    empty.write("shop.py", "def price(cents):\n    return cents\n")
    empty.write("tables.py", "RATE = 5\n")
    command = [sys.executable, "-Sc", "import shop; assert shop.price(2)"]

    result = prove(empty, "--strict", "--max-runs", "1", command=command)

    assert finding(result, "code_untested")["path"] == "tables.py"
    assert result.code == 1


def test_a_command_that_passes_no_test_leaves_the_code_untested(empty):
    change(empty, "", test_price="import pytest\n\n\ndef test_price():\n    pytest.skip()\n")

    assert codes(prove(empty), "warn") == ["code_untested"]


def test_a_command_that_reports_no_tests_is_not_called_tests(empty):
    change(empty, "")
    lint = [sys.executable, "-Sc", f"assert open('shop.py').read() == {PRICE!r}"]

    last_line = empty.ok("prove", "--", *lint).stdout.splitlines()[-1]

    assert last_line.startswith("the command failed on 2 of 2 faults")


def test_the_last_line_counts_what_was_left_to_others(empty):
    change(empty, "")
    empty.write("broken.py", "def (:\n")
    empty.write("Shop.java", "class Shop {}\n")

    last_line = empty.ok("prove", "--shard", "3/3", "--", *LOADS_NOTHING).stdout.splitlines()[-1]

    assert last_line == "no fault was tried; 2 left to other jobs; 2 changed files got none"


def test_a_marked_line_is_listed_in_the_formats_for_programs(empty):
    change(empty, "")
    empty.write("shop.py", "RATE = 5  # add-git: no fault\n")

    assert "shop.py:1 is marked `add-git: no fault`" in prove(empty, command=LOADS_NOTHING).json["notes"]


def counting(log, slow_run):
    """A test that notes each of its runs, and that outlasts `--max-time 3` in one of them."""
    return f"""import pathlib, time


def test_counting():
    log = pathlib.Path({str(log)!r})
    with log.open("a") as file:
        file.write("x")
    if len(log.read_text()) == {slow_run}:
        time.sleep(3)
    assert len(log.read_text()) == 1 or not pathlib.Path("fails_in_a_copy").exists()
"""


@pytest.mark.rotated
def test_no_run_on_unbroken_code_starts_once_the_time_is_up(empty, tmp_path):
    # A copy that fails is followed by a run of the whole suite.
    change(empty, "", test_counting=counting(tmp_path / "log", slow_run=2))
    empty.write("fails_in_a_copy", "")

    result = prove(empty, "--max-time", "3")

    assert result.json["runs"] == 2
    assert outcomes(result) == ["untried", "untried"]


@pytest.mark.rotated
def test_a_file_does_not_pass_because_no_time_was_left_to_see_whether_a_test_loads_it(empty, tmp_path):
    change(empty, "", test_counting=counting(tmp_path / "log", slow_run=3))
    empty.write("shop.py", "RATE = 5\n")

    result = prove(empty, "--strict", "--max-time", "3")

    assert result.json["runs"] <= 3
    assert "--max-time" in finding(result, "code_untested")["message"]
    assert result.code == 1
