"""Codex's sandbox lets a command write a lane, but not `.git`. A private read-only mount stands in for it."""

import json
import shutil

import pytest
from support.agents import edit, event, stop
from support.repo import Repo

MOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
PYTEST = ["pytest", "-q", "-p", "no:cacheprovider"]
NEW = ["new", "task", "double", "--scope", "double.py", "--scope", "test_double.py", "--rule", "twice => test_double"]


@pytest.fixture
def boxed(repo):
    def run(worktree, *command, **options):
        return worktree.sh("unshare", "-rm", "sh", "-c", MOUNT, repo.path / ".git", *command, **options)

    if not shutil.which("unshare") or run(repo, "true", check=False).code:
        pytest.skip("unshare cannot make a private mount here")
    assert run(repo, "touch", ".git/written", check=False).code
    return run


@pytest.fixture
def lane(repo):
    repo.write(".gitignore", "__pycache__/\n")
    repo.ok(*NEW)
    repo.commit()
    lane = Repo(repo.ok("lane", "double", "--format", "json").json["path"])
    lane.write("double.py", "def double(n):\n    return 2 * n\n")
    lane.write("test_double.py", "from double import double\n\ndef test_double():\n    assert double(3) == 6\n")
    return lane


def ask(boxed, lane, sent):
    return boxed(lane, "add-git", "hook", "agent", input=json.dumps(sent)).stdout


def test_a_task_is_run_and_gated(lane, boxed):
    boxed(lane, "add-git", "freeze", "double")
    boxed(lane, "add-git", "run", "double", "--", *PYTEST)
    boxed(lane, "add-git", "gate", "double", "PASS")

    assert "status: done" in lane.read(".add/tasks/double.md")
    assert ask(boxed, lane, stop(lane)) == ""
    lane.edit("double.py", "2 * n", "n + n")
    assert '"block"' in ask(boxed, lane, stop(lane))


@pytest.mark.rotated
def test_the_other_commands_that_commit_nothing_work(lane, boxed):
    lane.ok("freeze", "double")

    assert "double" in boxed(lane, "add-git", "status").stdout
    assert "| task: double" in boxed(lane, "add-git", "brief").stdout
    boxed(lane, "add-git", "verify")
    boxed(lane, "add-git", "prove", "--", *PYTEST)
    boxed(lane, "add-git", "new", "task", "other")


@pytest.mark.rotated
def test_lanes_are_merged_in_memory(repo, lane, boxed):
    lane.ok("freeze", "double")
    lane.commit()
    repo.task("price")
    repo.commit()
    other = Repo(repo.ok("lane", "price", "--format", "json").json["path"])
    other.write("src/price/new.py", "ONE = 1\n")
    other.commit()

    assert boxed(repo, "add-git", "preflight").stdout == repo.ok("preflight").stdout


def test_the_agent_hook_guards_briefs_and_holds_a_stop_once(lane, boxed):
    lane.ok("freeze", "double")

    assert '"deny"' in ask(boxed, lane, edit(lane, "other.py"))
    assert "test_double.py" in ask(boxed, lane, edit(lane, "double.py"))
    assert '"block"' in ask(boxed, lane, stop(lane))
    assert ask(boxed, lane, stop(lane)) == ""
    assert "| task: double" in ask(boxed, lane, event(lane, "SessionStart", source="resume"))


@pytest.mark.parametrize(
    "command", ["lane --next", "lane --prune", "land double -- touch ran", "install", "start x", "finish -- touch ran"]
)
def test_a_command_that_must_write_there_says_so_first(lane, boxed, command):
    before = lane.dirty

    result = boxed(lane, "add-git", *command.split(), check=False)

    assert result.code == 2
    assert "outside the sandbox" in result.stderr
    assert lane.dirty == before
