import pytest
from support.policy import BASE, PERSON, REQUIRED, finish, join, plan, trunk_edits

LOG = "CHANGELOG.md"
SHARED = REQUIRED + f"shared: [{LOG}, '**/*.lock']\n"
WITH_LOG = {"scope": f"[ src/price, {LOG} ]"}


@pytest.fixture
def repo(repo):
    repo.write(LOG, "# Changes\n")
    return repo


def test_a_shared_file_is_in_every_lanes_scope(repo):
    plan(repo, SHARED, price={})
    repo.switch("task/price", "main")
    repo.append(LOG, "- price\n")
    repo.write("api/uv.lock", "a = 1\n")
    finish(repo, "price")

    assert repo.codes(*BASE) == []


def test_it_is_left_out_when_a_receipt_is_compared(repo):
    plan(repo, SHARED, price=WITH_LOG)
    repo.ok("run", "price", "--", *repo.test_command())
    repo.append(LOG, "- price\n")

    assert repo.add_git("fresh", "price").code == 0
    assert repo.add_git("gate", "price", "PASS").code == 0


def test_that_holds_for_a_receipt_that_is_older_than_the_setting(repo):
    plan(repo, price=WITH_LOG)
    finish(repo, "price")
    repo.switch("main")
    repo.write(".add-git.yaml", SHARED)
    repo.commit()
    repo.switch("work")
    trunk_edits(repo, LOG)
    join(repo, "squash")

    assert repo.codes(*BASE) == []


def test_a_change_cannot_share_a_file_for_itself(repo):
    plan(repo, price=WITH_LOG)
    finish(repo, "price")
    repo.write(".add-git.yaml", SHARED)
    repo.append(LOG, "- price\n")

    assert repo.add_git("fresh", "price").code == 1
    assert repo.errors(*BASE) == ["changed_after_gate"]


def test_a_rail_wins(repo):
    plan(repo, SHARED, price={"rails": f"[ {LOG} ]"})
    repo.switch("task/price", "main")
    repo.append(LOG, "- price\n")

    assert "rail_touched" in repo.errors(*BASE)


def test_a_run_that_rewrites_a_shared_file_under_its_rails_says_that_it_is_stale(repo):
    plan(repo, SHARED, price={**WITH_LOG, "rails": f"[ {LOG} ]"})

    said = repo.ok("run", "price", "--", "sh", "-c", f"echo more >> {LOG}").stdout

    assert "changed its own scope" in said
    assert repo.add_git("fresh", "price").code == 1


def test_a_sensitive_path_wins(repo):
    repo.edit(".add/index.md", "sensitive_paths: []", f"sensitive_paths: [ {LOG} ]")
    plan(repo, SHARED, price=WITH_LOG, tax={})
    finish(repo, "price", *PERSON)
    repo.append(LOG, "- unseen\n")

    assert repo.add_git("fresh", "price").code == 1
    assert "out_of_scope" in repo.errors(*BASE, "--task", "tax")


@pytest.mark.parametrize(("path", "is_suggested"), [(LOG, True), ("web/package-lock.json", True), ("clock.py", False)])
def test_a_changelog_or_a_lock_file_out_of_scope_suggests_the_key(repo, path, is_suggested):
    plan(repo, price={})
    repo.write(path, "more\n")
    repo.git("add", path)

    fix = repo.finding("out_of_scope", *BASE, "--task", "price")["fix"]

    assert (f"shared: [{path}]" in fix) == is_suggested


@pytest.mark.parametrize(("settings", "codes"), [("", ["scope_overlap"]), (SHARED, [])])
def test_a_shared_file_makes_no_overlap(repo, settings, codes):
    plan(repo, settings, price=WITH_LOG, tax={"scope": "[ src/tax, CHANGE*.md ]"})

    assert repo.codes(command="preflight") == codes


def test_an_overlap_on_a_changelog_suggests_the_key(repo):
    plan(repo, price=WITH_LOG, tax={"scope": f"[ src/tax, {LOG} ]"})

    assert f"shared: [{LOG}]" in repo.finding("scope_overlap", command="preflight")["fix"]
