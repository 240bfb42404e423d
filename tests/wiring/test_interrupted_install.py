"""`install` and `uninstall` are killed before each of their writes."""

import gc
import os
import shutil
import sys
from itertools import count

import pytest
from support.repo import Repo

KILLED = 99
FILE_EVENTS = ("os.rename", "os.remove", "os.symlink", "os.chmod", "os.rmdir")


def changes_something(event, args):
    if event == "open":
        return isinstance(args[0], str) and bool(args[2] & os.O_CREAT) and "__pycache__" not in args[0]
    if event == "subprocess.Popen":
        return "--replace-all" in args[1] or "--unset-all" in args[1]
    if event in ("os.remove", "os.rmdir"):
        return os.path.lexists(args[0])
    return event in FILE_EVENTS


def is_killed_at(repo, command, point):
    """Run the command in a child that ends, with no clean-up, just before that write."""
    child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == KILLED
    # Collecting the parent's git processes would wait for pipes that the parent holds open.
    gc.disable()
    writes = count()

    def watch(event, args):
        if changes_something(event, args) and next(writes) == point:
            os._exit(KILLED)

    sys.addaudithook(watch)
    try:
        repo.add_git(command)
    finally:
        os._exit(0)


def wiring(repo):
    found = {}
    for pattern in (".git/config", ".git/hooks*/*", ".git/info/*", ".git/add-git*/*", ".add/.gitattributes*"):
        for path in repo.path.glob(pattern):
            found[str(path.relative_to(repo.path))] = (path.read_bytes(), path.lstat().st_mode)
    return found


def killed_copies(repo, command):
    for point in count():
        copy = Repo(shutil.copytree(repo.path, repo.path.with_name(f"killed-{point}"), symlinks=True))
        if not is_killed_at(copy, command, point):
            assert point > 10
            return
        yield copy


@pytest.fixture
def with_own_hook(repo):
    repo.script(".git/hooks/pre-push", "true")
    repo.write(".git/hooks/helpers.sh", "true")
    repo.write(".git/info/attributes", "*.png binary")
    return repo


@pytest.mark.rotated
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_second_call_ends_as_an_unbroken_one(with_own_hook, command):
    repo = with_own_hook
    if command == "uninstall":
        repo.ok("install")
    unbroken = Repo(shutil.copytree(repo.path, repo.path.with_name("unbroken"), symlinks=True))
    unbroken.ok(command)

    for killed in killed_copies(repo, command):
        killed.ok(command)

        assert wiring(killed) == wiring(unbroken), killed.path.name


@pytest.mark.rotated
def test_uninstall_undoes_any_part_of_an_install(with_own_hook):
    for killed in killed_copies(with_own_hook, "install"):
        killed.ok("uninstall")

        assert wiring(killed) == wiring(with_own_hook), killed.path.name
