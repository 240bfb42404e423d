"""`resolve` is killed before each of its writes, and git's `--abort` follows it."""

import shutil
from itertools import count

import pytest
from support.branches import TASK, cited, diverge, run_as
from support.killing import is_killed_before
from support.repo import Repo

GIT_WRITES = ["--index-info", "--cacheinfo"]


@pytest.fixture
def stopped(repo):
    """A pick that has stopped at two runs of one name, with a gate still to come. No hook or driver is installed."""
    repo.task("price")
    repo.freeze("price")
    diverge(repo, lambda: run_as(repo, "ours"), lambda: run_as(repo, "trunk"))
    repo.gate("price")
    repo.commit("gate")
    repo.switch("main")
    repo.git("cherry-pick", "main..work", check=False)
    return repo


def copy_of(repo, name):
    copy = Repo(shutil.copytree(repo.path, repo.path.with_name(name)))
    copy.git("update-index", "-q", "--unmerged", "--refresh")
    return copy


def state(repo):
    files = {path.relative_to(repo.path): path.read_bytes() for path in (repo.path / ".add").rglob("*.md*")}
    return files, repo.git("ls-files", "--stage").stdout, repo.read(".git/sequencer/todo"), repo.dirty


def kill_once_marked(repo):
    for write in count(1):
        copy = copy_of(repo, f"killed-{write}")
        assert is_killed_before(copy, write, ["resolve"], GIT_WRITES)
        if "runs/2.md" in copy.git("ls-files", "--unmerged").stdout:
            return copy
    raise AssertionError


@pytest.mark.rotated
def test_a_second_call_ends_as_an_unbroken_one_would(stopped):
    unbroken = copy_of(stopped, "unbroken")
    said = unbroken.ok("resolve").stdout
    expected = state(unbroken)

    for write in count(1):
        copy = copy_of(stopped, f"killed-{write}")
        if not is_killed_before(copy, write, ["resolve"], GIT_WRITES):
            break
        assert copy.git("commit", "-m", "too early", check=False).code
        assert copy.ok("resolve").stdout == said
        assert state(copy) == expected
    assert write > 7


@pytest.mark.rotated
def test_a_kill_then_an_edit_or_an_abort(stopped):
    killed = kill_once_marked(stopped)
    killed.append(TASK, "My own words.\n")

    assert "was not overwritten" in killed.refused("resolve")

    killed.git("cherry-pick", "--abort")
    assert killed.ok("resolve").stdout == "nothing to resolve\n"
    assert killed.dirty == ""


def test_abort_works_after_resolve_and_keeps_an_unrelated_edit(stopped):
    stopped.append("src/price/code.py", "MINE = 1\n")
    stopped.ok("resolve")

    stopped.git("cherry-pick", "--abort")

    assert stopped.dirty == " M src/price/code.py\n"
    assert cited(stopped) == [("run", "trunk")]
