import pytest
from support import week


@pytest.fixture(scope="module")
def planned(isolated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planned") / "team"
    week.start(folder)
    return folder


@pytest.mark.rotated
@pytest.mark.parametrize("seed", range(2))
def test_an_honest_week_has_no_wrong_block_and_no_cure_that_fails(planned, tmp_path, seed):
    figures, fault = week.play(planned, tmp_path / "week", seed)

    assert fault is None
    assert figures["tasks"] == len(week.LANES)
    assert figures["blocks"] >= 3
