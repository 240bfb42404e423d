"""`prove` in a repository that has never seen add-git."""

import json
import os
import sys
from xml.etree import ElementTree

import pytest
from support.proved import PYTEST, SMALL_RUNNER, codes, finding

CODE, TESTS = "shop.py", "tests/test_shop.py"
OLD_CODE = "def tax(cents):\n    return cents // 10\n"
OLD_TESTS = "import shop\n\n\ndef test_tax():\n    assert shop.tax(19) == 1\n"
PRICE = "\n\ndef price(cents):\n    if cents < 0:\n        raise ValueError(cents)\n    return cents + 5\n"
EXACT = "\n\ndef test_price():\n    assert shop.price(2) == 7\n"
WEAK = EXACT.replace("== 7", "is not None")
REFUSES = "\n\ndef test_negative():\n    import pytest\n\n    pytest.raises(ValueError, shop.price, -1)\n"


@pytest.fixture
def plain(empty):
    empty.write(".gitignore", "__pycache__/\nreport.xml\n")
    empty.write("conftest.py", "")
    empty.write(CODE, OLD_CODE)
    empty.write(TESTS, OLD_TESTS)
    empty.commit()
    empty.switch("work", "main")
    return empty


def add(repo, code=PRICE, tests=EXACT + REFUSES):
    repo.write(CODE, OLD_CODE + code)
    repo.write(TESTS, OLD_TESTS + tests)


def prove(repo, *options, command=PYTEST):
    return repo.add_git("prove", "--format", "json", *options, "--", *command)


def outcomes(result):
    return [(fault["line"], fault["outcome"]) for fault in result.json["faults"]]


def test_exact_tests_notice_every_fault_and_nothing_is_left_behind(plain):
    add(plain)
    plain.commit()

    result = plain.ok("prove", "--", *PYTEST)

    assert result.stdout.splitlines()[-1] == "tests noticed 4 of 4 faults in 4 changed lines"
    assert plain.dirty == ""


def test_a_weak_assertion_misses_a_wrong_value_in_uncommitted_work(plain):
    add(plain, tests=WEAK + REFUSES)

    result = plain.ok("prove", "--", *PYTEST)

    assert "shop.py:8: info[fault_unnoticed]" in result.stdout
    assert "    - return cents + 5\n    + return cents + 6\n" in result.stdout
    assert plain.read(CODE) == OLD_CODE + PRICE


def test_build_scripts_and_their_output_get_no_fault_and_are_named(plain):
    beside = ["benchmark.js", "dist/shop.py", "docs/conf.py", "setup.py"]
    for path in [*beside, "shipping/setup.py"]:
        plain.write(path, "YEAR = 2020\n")

    result = prove(plain)

    assert [fault["path"] for fault in result.json["faults"]] == ["shipping/setup.py"]
    assert any(note.endswith(", ".join(beside)) for note in result.json["notes"])


def test_generated_files_get_no_fault_unless_the_change_marks_an_old_one(plain):
    plain.write(".gitattributes", "tables.py linguist-generated\n")
    plain.commit()
    plain.write("tables.py", "YEAR = 2020\n")
    plain.write("made.py", "# Made by protoc. DO NOT EDIT.\nYEAR = 2020\n")
    plain.write(CODE, f"# @generated\n{OLD_CODE}YEAR = 2020\n")

    result = prove(plain, "--base", "HEAD", command=["true"])

    assert [fault["path"] for fault in result.json["faults"]] == [CODE]
    assert "generated files get no fault: made.py, tables.py" in result.json["notes"]


def test_faults_that_only_weak_tests_notice_are_told_until_a_test_is_exact(plain):
    plain.write(CODE, OLD_CODE + "PRICES = [7]\n")
    plain.commit()
    add(plain, code="PRICES = [7]\n\n\ndef price(cents):\n    return PRICES[0]\n", tests=WEAK)

    result = prove(plain, "--base", "HEAD", "--strict")

    assert {outcome for _, outcome in outcomes(result)} == {"noticed"}
    assert "assert only that a value is there" in finding(result, "fault_unnoticed")["message"]
    assert result.code == 0

    plain.write(TESTS, OLD_TESTS + EXACT)
    assert prove(plain, "--base", "HEAD").json["findings"] == []


def test_a_bound_tries_a_wrong_value_first(plain):
    add(plain, tests=WEAK + REFUSES)

    assert (8, "unnoticed") in outcomes(prove(plain, "--max-runs", "1"))


@pytest.mark.parametrize(
    ("settings", "runs"),
    [("[project]\nversion = '2'\n", 1), ("[tool.pytest.ini_options]\naddopts = '-q'\n", 3)],
    ids=["a version", "the runner's"],
)
def test_only_settings_that_a_runner_reads_have_the_base_run(plain, settings, runs):
    plain.write("pyproject.toml", settings)
    plain.commit()

    assert prove(plain).json["runs"] == runs


def test_an_old_test_may_be_the_one_that_notices(plain):
    plain.write(CODE, OLD_CODE.replace("cents // 10", "int(cents * 0.1)"))

    result = prove(plain)

    assert {fault["by"] for fault in result.json["faults"]} == {"tests.test_shop::test_tax"}


def test_a_function_that_no_test_calls_is_untested_until_one_does(plain):
    add(plain, tests="")
    assert codes(prove(plain), "error", "warn", "info") == ["code_untested"]

    add(plain)
    assert codes(prove(plain), "error", "warn", "info") == []


def test_a_file_that_no_test_loads_is_one_finding(plain):
    plain.write("other.py", PRICE + PRICE.replace("price", "fee"))

    result = prove(plain)

    assert [each["message"] for each in result.json["findings"]] == ["no test loads this file"]


def test_a_marked_line_gets_no_fault_and_is_listed(plain):
    add(plain, code=PRICE.replace("+ 5", "+ 5  # add-git: no fault"), tests=WEAK + REFUSES)

    result = plain.ok("prove", "--format", "markdown", "--", *PYTEST)

    assert "fault_unnoticed" not in result.stdout
    assert "- `shop.py:8`" in result.stdout


def test_a_failing_test_fails_the_proof_and_no_fault_is_tried(plain):
    add(plain, tests=EXACT.replace("7", "8"))

    result = prove(plain)

    assert codes(result) == ["tests_failed"]
    assert {outcome for _, outcome in outcomes(result)} == {"untried"}
    assert result.json["notes"][-1] == "no fault was tried; 4 not tried, since a test did not pass on the unbroken code"


def test_with_no_change_it_says_so_and_runs_nothing(plain):
    result = plain.add_git("prove", "--", "touch", "ran")

    assert result.code == 2
    assert "nothing to prove" in result.stderr
    assert plain.dirty == ""


def test_the_last_commit_is_offered_only_if_it_has_a_parent(plain):
    plain.git("switch", "-q", "main")
    assert "HEAD~" not in plain.add_git("prove", "--", "true").stderr

    add(plain)
    plain.commit()

    assert "--base HEAD~" in plain.add_git("prove", "--", "true").stderr
    assert outcomes(prove(plain, "--base", "HEAD~", command=["true"]))


def test_before_the_first_commit_all_the_code_is_the_change(empty):
    assert "no file yet" in empty.add_git("prove", "--", "true").stderr
    empty.write("conftest.py", "")
    empty.write(CODE, OLD_CODE)
    empty.write(TESTS, OLD_TESTS.replace("(19) == 1", "(200) == 20"))

    assert outcomes(prove(empty)) == [(1, "noticed"), (2, "noticed")]


def test_a_trunk_called_develop_is_found(plain):
    plain.git("branch", "-m", "main", "develop")
    add(plain)
    plain.commit()

    assert "judged the change from develop" in plain.ok("prove", "--", "true").stdout


def test_with_no_known_trunk_it_says_that_the_commits_were_left_out(plain):
    plain.git("branch", "-m", "main", "stable")
    assert "no branch is known as the trunk" in plain.add_git("prove", "--", "true").stderr

    add(plain)

    assert "judged only the uncommitted edits" in plain.ok("prove", "--", "true").stdout
    assert "judged the change from stable" in plain.ok("prove", "--base", "stable", "--", "true").stdout


def test_an_unknown_base_is_fetched_only_if_there_is_a_remote(plain):
    assert "git fetch" not in plain.add_git("prove", "--base", "stable", "--", "true").stderr

    plain.git("remote", "add", "origin", "../origin.git")

    assert "git fetch origin" in plain.add_git("prove", "--base", "stable", "--", "true").stderr


def test_a_command_in_quotes_is_told_to_drop_them(plain):
    add(plain)

    assert "no quotes" in plain.add_git("prove", "--", "pytest -q").stderr


def test_a_runner_that_finds_no_test_is_told_to_write_one(plain):
    add(plain)
    plain.remove(TESTS)

    assert "write a first test" in finding(prove(plain), "tests_failed")["fix"]


def test_a_change_of_prose_claims_no_fault(plain):
    plain.write("README.md", "A shop.\n")
    plain.commit()

    assert plain.ok("prove", "--", *PYTEST).stdout.splitlines()[-1].startswith("no fault was tried")


def test_a_moved_file_is_no_changed_code(plain):
    plain.git("mv", CODE, "store.py")
    plain.write(TESTS, OLD_TESTS.replace("shop", "store"))

    assert outcomes(prove(plain)) == []


@pytest.mark.parametrize(("bound", "tried"), [(["--max-runs", "2"], 2), (["--max-time", "0"], 0)])
def test_a_bound_leaves_faults_untried_and_cannot_pass_what_would_block(plain, bound, tried):
    plain.git("switch", "-q", "main")
    plain.write(".add-git.yaml", "severity: { fault_unnoticed: error }\n")
    plain.commit()
    plain.git("switch", "-qC", "work")
    add(plain)

    result = prove(plain, *bound)

    assert sum(outcome != "untried" for _, outcome in outcomes(result)) == tried
    assert bound[0] in finding(result, "fault_unnoticed")["message"]
    assert result.code == 1


def test_the_shards_together_are_the_whole(plain):
    add(plain)

    parts = [outcomes(prove(plain, "--shard", shard)) for shard in ("1/2", "2/2")]

    assert sorted(parts[0] + parts[1]) == [(line, "noticed") for line in (5, 6, 7, 8)]


def test_tests_that_cannot_run_side_by_side_take_turns(plain, tmp_path):
    lock = tmp_path / "lock"
    alone = f"\n\ndef test_alone():\n    import os, time\n\n    os.mkdir('{lock}')\n"
    alone += f"    time.sleep(1)\n    os.rmdir('{lock}')\n"
    add(plain, code="\n\ndef price(cents):\n    return cents + 5\n", tests=alone + WEAK)

    result = prove(plain, "--jobs", "2")

    assert outcomes(result) == [(5, "noticed"), (6, "unnoticed")]


def test_a_test_that_fails_only_in_the_copy_is_named_and_notices_nothing(plain):
    at_home = f"\n\ndef test_at_home():\n    import os\n\n    assert os.path.samefile('.', {str(plain.path)!r})\n"
    add(plain, code="\n\ndef price(cents):\n    return cents + 5\n", tests=at_home + WEAK)

    result = prove(plain)

    assert outcomes(result) == [(5, "noticed"), (6, "unnoticed")]
    assert any("left out" in note and "test_at_home" in note for note in result.json["notes"])


@pytest.mark.rotated
def test_a_fault_that_hangs_is_noticed(plain):
    counts = (
        "\n\ndef price(cents):\n    coins = []\n    while len(coins) < 7:\n        coins.append(cents)\n    return 7\n"
    )
    add(plain, code=counts, tests=EXACT)

    result = prove(plain)

    assert "a hang" in {fault["by"] for fault in result.json["faults"]}


def test_a_fault_that_stops_the_code_from_loading_counts_for_nothing(plain):
    table = '\n\ndef table():\n    return {"two": 2}\n\n\nRATE = table()["two"]\n'
    add(plain, code=table, tests="\n\ndef test_rate():\n    assert shop.RATE == 2\n")

    result = prove(plain)

    assert outcomes(result)[:2] == [(5, "unviable"), (6, "noticed")]


@pytest.mark.parametrize(
    "command", [[*SMALL_RUNNER, "--junitxml=report.xml"], [sys.executable, "-Sc", "import shop; assert shop.price(2)"]]
)
def test_a_command_that_is_not_in_the_table(plain, command):
    add(plain, tests=WEAK)

    assert outcomes(prove(plain, command=command)) == [
        (5, "noticed"),
        (6, "noticed"),
        (7, "unnoticed"),
        (8, "unnoticed"),
    ]


@pytest.mark.parametrize(
    ("name", "has_the_line"),
    [
        ("github", lambda text: "::notice file=shop.py,line=8,title=fault_unnoticed::" in text),
        (
            "sarif",
            lambda text: [each["ruleId"] for each in json.loads(text)["runs"][0]["results"]] == ["fault_unnoticed"],
        ),
        ("junit", lambda text: ElementTree.fromstring(text).find(".//*[@classname='fault_unnoticed']") is not None),
        ("markdown", lambda text: "| `shop.py:8` | `return cents + 5` | `return cents + 6` | unnoticed |" in text),
    ],
)
@pytest.mark.rotated
def test_each_format_shows_the_unnoticed_fault(plain, name, has_the_line):
    add(plain, tests=WEAK + REFUSES)

    assert has_the_line(plain.ok("prove", "--format", name, "--", *PYTEST).stdout)


def test_the_frameworks_hook_lets_the_trunks_first_push_through(plain, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")

    result = plain.sh("add-git", "hook", "add-git-prove", *PYTEST)

    assert "there is nothing to prove" in result.stderr


def test_the_frameworks_hook_lets_a_tag_of_an_older_commit_through(plain, monkeypatch):
    plain.git("tag", "v1")
    add(plain, tests=WEAK)
    plain.commit()
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "v1")
    monkeypatch.setenv("PRE_COMMIT_REMOTE_BRANCH", "refs/tags/v1")

    assert "a tag is not proven" in plain.sh("add-git", "hook", "add-git-prove", *PYTEST).stderr


def test_the_frameworks_hook_proves_what_is_checked_out(plain, monkeypatch):
    add(plain, tests=WEAK + REFUSES)
    plain.commit()
    monkeypatch.setenv("GIT_DIR", os.path.join(plain.path, ".git"))

    assert "fault_unnoticed" in plain.sh("add-git", "hook", "add-git-prove", *PYTEST).stdout

    monkeypatch.setenv("PRE_COMMIT_TO_REF", "main")
    assert "not checked out" in plain.sh("add-git", "hook", "add-git-prove", *PYTEST, check=False).stderr
