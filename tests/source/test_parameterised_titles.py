"""The title of a parameterised test, or its `describe`, stands for all its cases."""

import pytest

from add_git.source.test_ids import Reported

IDS = {
    "vitest": "a.test.js::doubling > turns {0} into {1}",
    "jest": "doubling turns {0} into {1}::doubling turns {0} into {1}",
    "mocha": "doubling::turns {0} into {1}",
}


@pytest.mark.parametrize("runner", IDS)
@pytest.mark.parametrize("name", ["turns %i into %i", "turns $n into $twice", "turns ${n} into ${2 * n}", "doubling"])
def test_name_stands_for_all_cases(runner, name):
    cases = {IDS[runner].format(1, 2): True, IDS[runner].format(2, 4): False}

    assert Reported({**cases, "a.test.js::other": True}).matching(name) == list(cases)


@pytest.mark.parametrize("runner", IDS)
@pytest.mark.parametrize("name", ["%s", "%i %i", "halves %i into %i", "doub"])
def test_other_name_stands_for_none(runner, name):
    assert not Reported({IDS[runner].format(1, 2): True}).matching(name)
