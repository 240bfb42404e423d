"""Today's add-git works on what each release wrote.

In each repository of `stored/`, `price` and `tax` are done, `fee` has a green run and no gate, `gift` is planned, and
`ship` is done in its lane. Where the release could sign, Ann has signed `price`.
"""

import re
import shutil
from pathlib import Path

import pytest
from support.paths import PROJECT

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(folder.name for folder in STORED.iterdir())
TEST_COMMAND = ("sh", "test_ship.sh", "--junitxml=report.xml")
JSON = ("--format", "json")


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def stored(release, empty):
    """The repository as it is after an upgrade: only the program is new."""
    folder = STORED / release
    empty.git("fast-import", "--quiet", input=(folder / "history.txt").read_text("utf-8"))
    empty.git("reset", "-q", "--hard")
    empty.git("worktree", "add", "-q", empty.path.with_name("ship"), "task/ship")
    empty.remove(".git/hooks")
    shutil.copytree(folder / "git", empty.path / ".git", dirs_exist_ok=True)
    shutil.copytree(folder / "ignored", empty.path, dirs_exist_ok=True)
    empty.git("config", "add-git.executable", shutil.which("add-git"))
    return empty


def freshness(repo, *tasks):
    return [task["state"] for task in repo.add_git("fresh", *tasks, *JSON).json["tasks"]]


def test_the_history_is_sound_and_no_compiled_file_is_behind(stored):
    assert stored.codes("--history", "--strict") == []
    assert stored.ok("sync", "--check", *JSON).json["behind"] == []


def test_status_knows_each_task_and_the_lane(stored):
    status = stored.ok("status", *JSON).json

    beats = {task["task"]: task["beat"] for task in status["tasks"]}
    assert beats == {"fee": "verify", "gift": "direction", "ship": "done"}
    assert [lane["branch"] for lane in status["lanes"]] == ["task/ship"]
    assert stored.ok("status", "price", *JSON).json["beat"] == "done"


def test_a_receipt_is_fresh_until_its_scope_changes(stored):
    assert freshness(stored, "price", "tax") == ["fresh", "fresh"]

    stored.append("src/price/code.py", "STEP = 5\n")

    assert freshness(stored, "price", "tax") == ["stale", "fresh"]


def test_a_stored_seal_and_receipt_earn_a_pass(stored):
    stored.ok("gate", "fee", "PASS")

    result = stored.commit()

    assert "the team hook ran" in result.stderr
    assert "status: done" in stored.show(".add/tasks/fee.md")
    assert stored.codes("--history") == []


def test_the_commit_hook_stops_a_broken_seal(stored):
    stored.edit(".add/tasks/fee.md", "returns cents", "returns euros")

    result = stored.commit(check=False)

    assert result.code == 1
    assert re.search(r"fee\.md.*error\[", result.output)


def test_the_configured_severity_and_waiver_hold(stored):
    stored.task("coupon", colour="blue")

    findings = stored.findings()

    severities = {found["path"]: found["severity"] for found in findings if found["code"] == "unknown_key"}
    assert severities == {".add/tasks/coupon.md": "error", ".add/tasks/gift.md": "info"}


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_signature_holds_until_its_stamp_is_changed(stored):
    before_the_stamps = ("--base", stored.rev("main~1"))
    assert stored.codes(*before_the_stamps) == []

    signed = stored.read(".add/tasks/price.md")
    stored.write(".add/tasks/price.md", re.sub(r"at: \d{4}", "at: 2020", signed))

    assert stored.errors(*before_the_stamps) == ["stamp_unsigned"]


@pytest.mark.rotated
def test_the_driver_merges_what_git_alone_cannot(stored):
    for branch in ("coupon", "credit"):
        stored.switch(branch, "main")
        stored.task(branch)
        stored.commit()
    without_driver = stored.git("-c", "merge.add-git.driver=false", "merge-tree", "coupon", "credit", check=False)
    assert without_driver.code == 1

    stored.git("merge", "coupon")

    assert stored.dirty == ""
    assert stored.add_git("sync", "--check").code == 0


def test_the_open_lane_lands(stored):
    stored.task("coupon")
    stored.commit()

    stored.ok("land", "ship", "--", *TEST_COMMAND)

    assert "status: done" in stored.show(".add/tasks/ship.md", "main")
    assert stored.errors("--history") == []


@pytest.mark.parametrize("cure", ["install", "doctor --fix"])
def test_doctor_reports_outdated_wiring_until_it_is_replaced(stored, cure):
    def has_todays_scripts():
        scripts = (stored.path / ".git/hooks").iterdir()
        return all(script.read_bytes() == (PROJECT / "hooks" / script.name).read_bytes() for script in scripts)

    before = stored.add_git("doctor")
    assert before.code == 1, before.output

    stored.ok(*cure.split())

    assert has_todays_scripts()
    if (stored.path / "CLAUDE.md").exists():
        assert "@AGENTS.md" in stored.read("CLAUDE.md")
        assert all("add-git finish" in stored.read(name) for name in ("CLAUDE.md", "AGENTS.md"))
        assert all('"Stop"' in stored.read(name) for name in (".claude/settings.json", ".codex/hooks.json"))
    stored.ok("doctor")
    assert "the team hook ran" in stored.commit().stderr


def test_uninstall_takes_away_all_that_the_release_installed(stored):
    stored.ok("uninstall")

    git_dir = stored.path / ".git"
    assert [hook.name for hook in (git_dir / "hooks").iterdir()] == ["pre-commit"]
    assert "the team hook ran" in stored.read(".git/hooks/pre-commit")
    assert list(git_dir.glob("*add-git*")) == []
    assert "add-git" not in stored.read(".git/config")
    assert not (git_dir / "info/attributes").exists()
