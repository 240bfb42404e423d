"""Where `checks_hollow` and `checks_weak` must stay quiet, and that a bound decides neither."""

import pytest
from support.proved import HOLLOW, NO_FAULTS, PRICE, PYTEST, build_price, codes, noticed, prove, replan_price

AT_IMPORT = 'def table():\n    return {"two": 2}\n\n\ndef label():\n    return "a"\n\n\nRATE = table()["two"]\n'
TWO_WAYS = "def price(n):\n    return n * 2\n\n\ndef slow_price(n):\n    return n + n\n\n\n"
UNUSED = "".join(f"def unused_{number}():\n    return {number}\n\n\n" for number in range(3))
OTHER_TEST = "\n\ndef test_other():\n    assert price.price(1.9) == 1\n"


@pytest.mark.parametrize(("body", "errors"), [("assert price.RATE == 2", []), ("assert price", ["checks_hollow"])])
def test_a_wrong_value_tries_the_checks_of_code_that_runs_at_import(project, body, errors):
    build_price(project, code=AT_IMPORT, tests=HOLLOW.format(body))

    assert codes(prove(project, "--max-runs", "1")) == errors


@pytest.mark.parametrize(
    ("kind", "other", "is_hollow"), [("refactor", OTHER_TEST, False), ("refactor", "", True), ("", OTHER_TEST, True)]
)
def test_only_a_refactoring_may_rest_on_other_tests(project, kind, other, is_hollow):
    replan_price(project, "rounds down", "always rounds down", kind=kind)
    build_price(project, tests=HOLLOW.format("assert price") + other)

    assert ("checks_hollow" in codes(prove(project))) == is_hollow


def test_source_that_is_named_like_a_test_is_sabotaged(project):
    replan_price(project, scope="[ testimony.py ]")
    project.write("testimony.py", PRICE)
    build_price(project, code="from testimony import price\n")

    assert noticed(prove(project)) == ["emptying price in testimony.py"] * 2


def test_a_weak_check_that_notices_a_wrong_value_is_quiet(project):
    code = "def price(n):\n    return {6: 'six'}.get(n * 2)\n"
    build_price(project, code=code, tests=HOLLOW.format("assert price.price(3) is not None"))

    assert codes(prove(project)) == []


def test_a_weak_check_is_quiet_where_no_wrong_value_could_be_tried(project):
    code = "def price(n):\n    return n * 2  # add-git: no fault\n"
    build_price(project, code=code, tests=HOLLOW.format("assert price.price(3) is not None"))

    assert "checks_weak" not in codes(prove(project))


@pytest.mark.parametrize("bound", [["--max-runs", "1"], NO_FAULTS, []])
@pytest.mark.parametrize(
    ("body", "errors"),
    [
        # With both functions emptied at once, this would pass.
        ("assert price.price(3) == price.slow_price(3)", []),
        ("assert price", ["checks_hollow"]),
        ("assert price.price(3) is not None", ["checks_weak"]),
    ],
)
def test_the_verdict_is_the_same_within_any_bound(project, bound, body, errors):
    build_price(project, code=UNUSED + TWO_WAYS, tests=HOLLOW.format(body))

    assert codes(prove(project, *bound)) == errors


def test_a_runner_of_the_table_gets_the_checks_by_name_and_their_file_whole(project):
    other = "\n\ndef test_other():\n    while price.price(1.9) is None:\n        pass\n"
    build_price(project, tests=HOLLOW.format("assert test_other and price.price(1.9) == 1") + other)

    result = prove(project, *NO_FAULTS, runner=PYTEST)

    assert noticed(result) == ["emptying price in price.py"] * 2
