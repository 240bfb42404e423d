"""What one run or one lane leaves in the queue's worktree decides nothing for another."""

import sys
from pathlib import Path

import pytest
from support import queued
from support.queued import SUITE, gated_lanes, held, land_all

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs sh and symbolic links")


@pytest.fixture
def home(empty):
    queued.start(empty).append(".gitignore", "out/\n")
    return empty


def before_suite(script):
    return ["sh", "-c", f'{script}; exec "$@"', "sh", *SUITE]


def test_a_tree_that_is_green_only_on_what_a_run_left_does_not_land(home):
    gated_lanes(home, "a")

    result = land_all(home, command=before_suite("test -e out/é || { mkdir out; touch out/é; exit 1; }"))

    assert result.code == 1
    assert result.json["landed"] == []
    assert not Path(f"{home.path}.queue/out").exists()


def test_a_file_that_the_user_put_there_stays(home):
    gated_lanes(home, "a")
    land_all(home, command=["false"])
    mine = Path(f"{home.path}.queue/local/.env")
    mine.parent.mkdir()
    mine.write_text("mine\n")

    land_all(home, command=before_suite("touch local/untracked; exit 1"))

    assert mine.read_text() == "mine\n"


def test_a_copy_that_the_command_wrote_to_does_not_outlast_its_original(home):
    home.write(".worktreeinclude", ".env\n")
    home.write(".env", "secret\n")
    gated_lanes(home, "a")
    land_all(home, command=before_suite("echo more >> .env; exit 1"))
    (home.path / ".env").unlink()

    result = land_all(home, command=before_suite("test ! -e .env || exit 1"))

    assert result.json["landed"] == ["a"]


def test_a_lane_with_a_link_to_the_main_checkouts_code_holds_no_other(home):
    home.write("shared.py", "VALUE = 1\n")
    queued.plan(home, "b", also="linked.py")
    gated_lanes(home, "a")
    linking = queued.finish(queued.open_lane(home, "b"), "b")
    (linking.path / "linked.py").symlink_to(home.path / "shared.py")
    linking.commit(hooks=False)

    result = land_all(home)

    assert result.json["landed"] == ["a"]
    assert "linked.py leads to" in held(result)["b"]
