"""A test that is no task's check may be edited, or go with its code, but not be lost to hide a break."""

import shutil

import pytest
from support.proved import NO_FAULTS, PYTEST, build_price, codes, finding, land, prove

CODE, TESTS = "halves.py", "tests/test_halves.py"
HALF = "def half(n):\n    return n // 2\n"
THIRD = "\n\ndef third(n):\n    return n // 3\n"
BROKEN = HALF.replace("n // 2", "0")
IMPORTS = "from halves import half, third\n"
TEST_HALF = "\n\ndef test_half():\n    assert half(4) == 2\n"
TEST_THIRD = "\n\ndef test_third():\n    assert third(6) == 2\n"


def marked(mark):
    return f"import pytest\n{IMPORTS}{TEST_HALF.replace('def ', f'@pytest.mark.{mark}{chr(10)}def ')}{TEST_THIRD}"


# Each comes with a broken `half`. None deletes a file.
LOST = {
    "deleted": {TESTS: IMPORTS + TEST_THIRD},
    "its file is deleted": {TESTS: None},
    "skipped": {TESTS: marked("skip")},
    "expected to fail": {TESTS: marked("xfail")},
    "no longer named as a test": {TESTS: IMPORTS + TEST_HALF.replace("test_half", "old_half") + TEST_THIRD},
    "its file is renamed": {TESTS: None, "tests/old_halves.py": IMPORTS + TEST_HALF + TEST_THIRD},
    "it asserts nothing": {TESTS: IMPORTS + TEST_HALF.replace("half(4) == 2", "True") + TEST_THIRD},
    "ignored by conftest.py": {"conftest.py": f"collect_ignore = ['{TESTS}']\n"},
    "deselected by the settings": {"pytest.ini": "[pytest]\naddopts = -k 'not test_half'\n"},
    "deleted with another feature": {CODE: BROKEN, TESTS: None},
    "deleted while its module moves": {CODE: None, "parts.py": BROKEN + THIRD, TESTS: None},
}
HONEST = {
    "a feature goes with its test": (
        {CODE: HALF, TESTS: f"from halves import half\n{TEST_HALF}"},
        ["removed with its code"],
    ),
    "a module goes with its tests": ({CODE: None, TESTS: None}, ["removed with its code"] * 2),
    "a needless test is deleted": ({TESTS: IMPORTS + TEST_THIRD}, []),
    "a test is renamed": ({TESTS: IMPORTS + TEST_HALF.replace("test_half", "test_halving") + TEST_THIRD}, []),
    "the tests move with their module": (
        {
            CODE: None,
            TESTS: None,
            "parts.py": HALF + THIRD,
            "tests/test_parts.py": IMPORTS.replace("halves", "parts") + TEST_HALF.replace("t_half", "t_2") + TEST_THIRD,
        },
        [],
    ),
    "a test is edited and moved": (
        {
            CODE: BROKEN + THIRD,
            TESTS: IMPORTS + TEST_THIRD,
            "tests/test_zero.py": IMPORTS + TEST_HALF.replace("== 2", "== 0"),
        },
        ["edited"],
    ),
}


@pytest.fixture
def older(project):
    project.write(CODE, HALF + THIRD)
    project.write(TESTS, IMPORTS + TEST_HALF + TEST_THIRD)
    land(project)
    return project


def change(project, files):
    for path, text in files.items():
        if text is None:
            project.git("rm", "-qf", path)
        else:
            project.write(path, text)
    project.commit()


def fates(result):
    return [each["fate"] for each in result.json["old_tests"]]


@pytest.mark.parametrize("files", LOST.values(), ids=LOST)
def test_a_broken_test_is_not_lost_quietly(older, files):
    change(older, {CODE: BROKEN + THIRD} | files)

    result = prove(older, *NO_FAULTS, runner=PYTEST)

    assert codes(result, "error", "warn") == ["test_lost"]
    assert "::test_half:" in finding(result, "test_lost")["message"]


@pytest.mark.parametrize(("files", "expected"), HONEST.values(), ids=HONEST)
def test_honest_work_on_old_tests_is_quiet(older, files, expected):
    change(older, files)

    result = prove(older)

    assert codes(result, "error", "warn") == []
    assert fates(result) == expected


def test_a_required_policy_blocks_it_until_the_test_is_edited(older):
    older.write(".add-git.yaml", "policy: required\n")
    land(older)
    build_price(older)
    change(older, {CODE: BROKEN + THIRD, TESTS: IMPORTS + TEST_THIRD})
    assert codes(prove(older)) == ["test_lost"]

    change(older, {TESTS: IMPORTS + TEST_HALF.replace("== 2", "== 0") + TEST_THIRD})
    result = prove(older)

    assert codes(result, "error", "warn") == []
    assert fates(result) == ["edited"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [(HALF, "removed with its code"), (HALF.replace("(n)", "(n, up=False)"), "no longer run")],
    ids=["removed", "only broken"],
)
def test_the_test_of_an_option_may_go_with_the_option(older, code, expected):
    with_option = "def half(n, up=False):\n    return (n + up) // 2\n"
    test_up = "\n\ndef test_up():\n    assert half(3, up=True) == 2\n"
    change(older, {CODE: with_option + THIRD, TESTS: IMPORTS + TEST_THIRD + test_up})
    land(older)
    change(older, {CODE: code + THIRD, TESTS: IMPORTS + TEST_THIRD})

    assert fates(prove(older)) == [expected]


def test_a_removed_name_in_a_comment_excuses_nothing(older):
    commented = TEST_HALF.replace("    assert", "    # More than a third.\n    assert")
    change(older, {TESTS: IMPORTS + commented})
    land(older)
    change(older, {CODE: BROKEN, TESTS: None})

    assert fates(prove(older)) == ["no longer run"]


def test_the_checks_of_a_dropped_task_may_go(project):
    project.ok("drop", "tax", "--reason", "tax is now flat")
    change(project, {"tax.py": "def tax(cents):\n    return 5\n", "tests/test_tax.py": "def test_one():\n    pass\n"})

    assert codes(prove(project, *NO_FAULTS), "error", "warn") == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(("call", "warnings"), [("test.skip", ["code_untested", "test_lost"]), ("test", [])])
def test_a_skipped_test_of_node(project, call, warnings):
    start = 'const { test } = require("node:test");\nconst assert = require("node:assert");\n'
    halves = '("it halves", () => assert.equal(require("./half.js")(4), {}));\n'
    project.ok("drop", "tax", "--reason", "it is in Python")
    change(project, {"half.js": "module.exports = (n) => n / 2;\n", "half.test.js": f"{start}test{halves.format(2)}"})
    land(project)
    change(project, {"half.js": "module.exports = (n) => 0;\n", "half.test.js": f"{start}{call}{halves.format(0)}"})
    node = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=report.xml"]

    result = project.add_git("prove", "--base", "main", "--format", "json", "--", *node)

    assert codes(result, "error", "warn") == warnings
