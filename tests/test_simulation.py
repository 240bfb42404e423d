import pytest
import simulation


@pytest.fixture(scope="module")
def planned(sealed, tmp_path_factory):
    return simulation.start(tmp_path_factory.mktemp("planned"))


@pytest.mark.parametrize("seed", range(len(simulation.OPERATIONS)), ids=simulation.OPERATIONS)
def test_a_random_team_needs_no_person_and_loses_nothing(planned, tmp_path, each_git, seed):
    figures = simulation.play(planned, tmp_path / "round", seed)
    assert [figures[name] for name in ("integrations", "for a person", "losses", "errors")] == [1, 0, 0, 0]
