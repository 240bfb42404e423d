"""The working tree is what the disk holds, whatever git was told to overlook."""

import os

import pytest

from add_git.git.hasher import Hasher
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree

CODE = "src/price/code.py"


def assume_unchanged(repo):
    repo.git("update-index", "--assume-unchanged", CODE)


def skip_worktree(repo):
    repo.git("update-index", "--skip-worktree", CODE)


def both_flags(repo):
    assume_unchanged(repo)
    skip_worktree(repo)


def ignore_stat(repo):
    repo.git("config", "core.ignoreStat", "true")
    repo.git("rm", "-q", "--cached", CODE)
    repo.git("add", CODE)


def silent_monitor(repo):
    repo.script(".git/monitor", r"printf 'token\0'")
    repo.git("config", "core.fsmonitor", repo.path / ".git/monitor")
    repo.git("update-index", "--fsmonitor")
    repo.git("status")


@pytest.fixture
def committed(repo):
    code = repo.write(CODE, "PRICE = 1\n")
    # Git looks again at a file that is as new as the index.
    os.utime(code, (1, 1))
    repo.commit()
    return repo


@pytest.fixture(params=[assume_unchanged, skip_worktree, both_flags, ignore_stat, silent_monitor])
def overlooked(request, committed):
    request.param(committed)
    return committed


def working_tree(repo):
    return WorkingTree(Repository(str(repo.path)))


def hashed(repo):
    tree = working_tree(repo)
    return Hasher(tree).blob(CODE)


def test_an_edit_is_seen(each_git, overlooked):
    overlooked.write(CODE, "PRICE = 22\n")
    assert overlooked.dirty == ""
    index = (overlooked.path / ".git/index").read_bytes()

    assert working_tree(overlooked).changed_since(overlooked.rev()) == {CODE}
    assert working_tree(overlooked).read(CODE) == b"PRICE = 22\n"
    assert hashed(overlooked) == overlooked.git("hash-object", CODE).stdout.strip()
    assert (overlooked.path / ".git/index").read_bytes() == index


def test_a_deletion_is_seen(overlooked):
    overlooked.remove(CODE)

    assert working_tree(overlooked).changed_since(overlooked.rev()) == {CODE}
    assert hashed(overlooked) is None


def test_a_flag_alone_is_no_change(overlooked):
    assert working_tree(overlooked).changed_since(overlooked.rev()) == set()
    assert hashed(overlooked) == overlooked.rev(f"HEAD:{CODE}")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_file_that_sparse_checkout_leaves_out_counts_only_once_it_is_written(each_git, committed, index):
    committed.git("sparse-checkout", "set", "--cone", index, ".add")
    committed.git("config", "sparse.expectFilesOutsideOfPatterns", "true")
    assert working_tree(committed).changed_since(committed.rev()) == set()
    assert hashed(committed) == committed.rev(f"HEAD:{CODE}")

    committed.write(CODE, "PRICE = 22\n")

    assert working_tree(committed).changed_since(committed.rev()) == {CODE}
    assert hashed(committed) == committed.git("hash-object", CODE).stdout.strip()
