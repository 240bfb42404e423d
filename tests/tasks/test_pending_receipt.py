"""A run that is killed while it writes leaves nothing that the next run does not put right."""

import shutil
import sys

import pytest

from add_git.bundle.node import Node

KILLER = """
import os, sys
from add_git.cli.main import main

left = int(sys.argv[1])

def watch(event, args):
    global left
    is_ours = event in ("os.rename", "os.remove") and os.path.exists(args[0])
    if is_ours and (".add/" in str(args[0]) or "pending-receipt" in str(args[0])):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), 9)

sys.addaudithook(watch)
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.rotated
def test_a_run_that_is_killed_before_any_write_resumes(frozen):
    saved = shutil.copytree(frozen.path, f"{frozen.path}.saved")
    run = ["run", "price", "--", *frozen.test_command()]

    write = 1
    while frozen.sh(sys.executable, "-c", KILLER, str(write), *run, check=False).code == -9:
        frozen.ok(*run)
        stamps = Node("", frozen.read(".add/tasks/price.md")).stamps
        cited = {frozen.path / f".add{stamp.text('receipt')}" for stamp in stamps if stamp.act == "run"}
        assert set(frozen.path.glob(".add/tasks/price.d/runs/*")) == cited
        assert list(frozen.path.rglob("*.add-git-tmp")) == []
        frozen.ok("gate", "price", "PASS")
        shutil.rmtree(frozen.path)
        shutil.copytree(saved, frozen.path)
        write += 1

    assert write > 4
