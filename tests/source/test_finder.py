import pytest

from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source.finder import TestFinder as Finder
from add_git.source.reader import Asserts

FILES = {
    "tests/test_price.py": "from helpers import same\nfrom price import price\n"
    "class TestPrice:\n    def test_rounds(self):\n        same(price(1.9), 1)\n\n"
    "def test_calls():\n    price(1)\n",
    "tests/helpers.py": "def same(one, other):\n    assert one == other\n",
    "src/price.py": "def price(x):\n    assert x > 0\n    return int(x)\n",
    "web/tax.test.ts": "describe('tax', () => { it('rounds up', () => { expect(tax(1)).toBe(2) }) })\n",
    "api/FeeTest.java": "class FeeTest { void testFee() {} }\n",
}
ROUNDS = "tests/test_price.py::TestPrice::test_rounds"
ROUNDS_UP = "web/tax.test.ts::tax > rounds up"


@pytest.fixture
def finder(empty):
    for path, text in FILES.items():
        empty.write(path, text)
    return Finder(WorkingTree(Repository(str(empty.path))))


def test_each_way_to_name_a_test_finds_it(finder):
    names = {
        ROUNDS: ["test_rounds", ROUNDS, "TestPrice.test_rounds", "tests.test_price.TestPrice::test_rounds[1.9]"],
        ROUNDS_UP: ["rounds up", "rounds_up", "tax > rounds up", "tax rounds up", "web/tax.test.ts"],
    }
    for test, spellings in names.items():
        for name in spellings:
            assert [found.id for found in finder.tests(name)] == [test], name


def test_a_language_without_a_reader_gives_only_the_file(finder):
    assert finder.tests("testFee") == []
    assert finder.files("testFee") == ["api/FeeTest.java"]
    assert finder.files("test_unwritten") == []


def test_a_helper_asserts_for_a_test_and_the_code_under_test_does_not(finder):
    assert finder.asserts(finder.tests("test_rounds")[0]) == Asserts.SOMETHING
    assert finder.asserts(finder.tests("test_calls")[0]) == Asserts.NOTHING
