"""Which reported tests a check's name means."""

import pytest

from add_git.source.test_ids import ABSENT, FAILED, PASSED, Reported

# A reported id, and a name that a person may give it.
NAMES = [
    ("tests.test_a.TestA::test_x[a::b]", "test_x"),
    ("tests.test_a.TestA::test_x[a b]", "test_x[a_b]"),
    ("tests.test_a.TestA::test_x", "tests/test_a.py::TestA::test_x"),
    ("tests.test_a.TestA::test_x", "TestA.test_x"),
    ("price rounds down::price rounds down", "rounds down"),
    ("price returns [] for none::price returns [] for none", "returns_[]_for_none"),
    ("app/[id]/page.test.mjs::renders", "renders"),
    ("a.test.ts::shop > price > rounds down", "rounds down"),
    ("a.test.ts::shop > price > rounds down", "price > rounds down"),
    ("a.test.ts::shop > price > rounds down", "a.test.ts > rounds down"),
    ("rounds down::price rounds down", "rounds down"),
    ("test::says &quot;hi&quot;", 'says "hi"'),
    ("example.com/shop::TestPrice/rounds_down", "rounds down"),
    ("example.com/shop::TestPrice/rounds_down", "TestPrice/rounds_down"),
    ("com.shop.PriceTest::roundsDown()", "roundsDown"),
    ("com.shop.PriceTest::roundsDown(String)[1]", "PriceTest#roundsDown"),
    ("Tests.PriceTest::testRounds with data set #0", "testRounds"),
    ("Shop.PriceTests::Shop.PriceTests.Rounds(x: 1.5)", "Rounds"),
    ("shop::price::tests::rounds", "rounds"),
]
OTHER_NAMES = [
    ("tests.test_a::test_x_more", "test_x"),
    ("tests.test_a::test_x[1]", "test_x[2]"),
    ("tests.test_a.TestA::test_x", "TestB::test_x"),
    ("tests.test_a.TestA::test_x", "TestA"),
    ("a.test.ts::price > never rounds down", "rounds down"),
    ("a.test.ts::rounds[1]", "rounds"),
    ("never rounds down::price never rounds down", "rounds down"),
    ("test::never rounds down", "rounds down"),
]


@pytest.mark.parametrize(("reported", "name"), NAMES)
def test_a_test_is_named_as_a_person_would(reported, name):
    assert Reported({reported: True}).outcome(name) == PASSED


@pytest.mark.parametrize(("reported", "name"), OTHER_NAMES)
def test_a_name_does_not_mean_another_test(reported, name):
    assert Reported({reported: True}).outcome(name) == ABSENT


def test_a_title_from_the_source_tells_where_jests_describe_ends():
    reported = Reported({"price never rounds::price never rounds": True}, ["never rounds"])

    assert reported.outcome("never rounds") == PASSED
    assert reported.outcome("rounds") == ABSENT


@pytest.mark.parametrize(("second_passed", "outcome"), [(True, PASSED), (False, FAILED)])
def test_every_test_with_the_name_must_pass(second_passed, outcome):
    assert Reported({"t.TestA::test_x": True, "t.TestB::test_x": second_passed}).outcome("test_x") == outcome


def test_the_nearest_name_comes_first():
    reported = Reported(dict.fromkeys(["t::test_tax", "t::test_rounds_down", "t::test_fee"], True))

    assert reported.nearest("test_round_down")[0] == "t::test_rounds_down"
