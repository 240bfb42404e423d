import pytest
from support import team


@pytest.fixture(scope="module")
def planned(isolated, tmp_path_factory):
    return team.start(tmp_path_factory.mktemp("planned"))


@pytest.mark.rotated
@pytest.mark.parametrize("seed", range(len(team.OPERATIONS)), ids=team.OPERATIONS)
def test_a_random_team_needs_no_person_and_loses_nothing(planned, tmp_path, each_git, seed):
    figures = team.play(planned, tmp_path / "round", seed)
    assert figures["integrations"] == 1
    assert figures.keys() & {"for a person", "losses", "errors", "untrue, in silence"} == set()
