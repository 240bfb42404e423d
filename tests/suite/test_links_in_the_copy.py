"""Broken code does not reach the user's data through a link that leads out of the worktree."""

import sys

import pytest
from support.proved import SMALL_RUNNER, build_price, noticed, prove

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs sh and symbolic links")


@pytest.mark.parametrize("ignored", ["data\nfile\n", ""])
def test_the_copy_has_its_own_of_what_a_link_leads_to(project, tmp_path, ignored):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "keep").write_text("mine\n")
    (outside / "loop").symlink_to(".")
    project.append(".gitignore", ignored)
    (project.path / "data").symlink_to(outside)
    (project.path / "file").symlink_to(outside / "keep")
    build_price(project)
    script = 'grep -q mine data/keep || exit 9; grep -q max price.py || { echo lost > file; rm data/keep; }; exec "$@"'

    result = prove(project, runner=["sh", "-c", script, "sh", *SMALL_RUNNER])

    assert noticed(result) == ["emptying price in price.py"] * 2
    assert (outside / "keep").read_text() == "mine\n"
