import pytest

CONFIG = ".add-git.yaml"
TASK = ".add/tasks/price.md"
BASE = ("--base", "main")
WAIVER = f"waivers:\n  - code: done_without_gate\n    path: {TASK}\n    reason: imported from the old tracker\n"


def false_done(repo):
    repo.task("price")
    repo.type_done("price")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("trunk: main\nbundels: [ .add ]\n", ":2: unknown key `bundels`; did you mean `bundles`?"),
        ("severity:\n  gate_stail: warn\n", ":2: unknown code `gate_stail`; did you mean `gate_stale`?"),
        ("severity:\n  gate_stale: warning\n", "did you mean `warn`?"),
        (f"waivers:\n  - code: gate_stale\n    path: {TASK}\n", ":2: this waiver has no reason"),
        ("bundles: [ ../other ]\n", "not a path below"),
        ("compiled: [\n", "not valid YAML"),
        pytest.param(f"trunk: {'[' * 600}{']' * 600}\n", "nested too deep", id="deep"),
        ("trunk: a\ntrunk: b\n", ":2: `trunk` is given twice"),
        ("- a list\n", "must be a map"),
    ],
)
def test_a_fault_is_named_with_its_line(repo, text, said):
    repo.write(CONFIG, text)
    result = repo.add_git("verify")
    assert result.code == 2, result.stderr
    assert said in result.stderr, result.stderr


@pytest.mark.parametrize(("level", "shown"), [("warn", ["warn"]), ("info", ["info"]), ("off", [])])
def test_the_base_sets_severities(repo, level, shown):
    repo.write(CONFIG, f"\ufeffSeverity:  \r\n  done_without_gate: {level.upper()}")
    repo.land()
    false_done(repo)
    assert [each["severity"] for each in repo.findings(*BASE) if each["code"] == "done_without_gate"] == shown


def test_a_team_that_squashes_can_raise_a_warning_and_the_hook_follows(installed):
    installed.write(CONFIG, "severity: { changed_after_gate: error }\n")
    installed.land()
    installed.done_task("price")
    installed.commit()
    installed.append("src/price/code.py", "LATER = 1\n")
    assert "error[changed_after_gate]" in installed.commit(check=False).stderr


def test_a_waiver_that_the_change_adds_is_a_warning_with_its_reason(repo):
    repo.land()
    false_done(repo)
    repo.write(CONFIG, WAIVER)
    found = repo.finding("done_without_gate", *BASE)
    assert found["severity"] == "warn"
    assert "imported from the old tracker" in found["message"]


def test_a_standing_waiver_lets_a_bot_update_a_sensitive_lock_file(repo):
    repo.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ '*.lock' ]")
    repo.write(CONFIG, "waivers: [ { code: undeclared_sensitive, path: uv.lock, reason: a bot updates it } ]\n")
    repo.land()
    repo.write("uv.lock", "new\n")
    assert repo.add_git("verify", *BASE, "--strict").code == 0
    repo.write("other.lock", "new\n")
    assert repo.errors(*BASE) == ["undeclared_sensitive"]


def test_a_change_can_mend_a_broken_file_in_its_base(repo):
    repo.write(CONFIG, "bundels: [ .add ]\n")
    repo.switch("main")
    repo.commit()
    repo.switch("work", "main")
    repo.write(CONFIG, "bundles: [ .add ]\n")
    result = repo.add_git("verify", *BASE)
    assert result.code == 0
    assert "in the base, this was left out" in result.stdout


def test_ignored_markdown_is_no_node(repo):
    repo.write(".add/notes/todo.md", "No frontmatter.\n")
    repo.write(CONFIG, "ignore: [ notes/ ]\n")
    assert repo.errors() == []


def test_each_bundle_of_a_monorepo_has_its_own_scopes(repo):
    shop = type(repo)(repo.path / "apps/my shop")
    shop.write(".add/index.md", repo.read(".add/index.md"))
    shop.write(".add/PROJECT.md", repo.read(".add/PROJECT.md"))
    repo.write(CONFIG, "bundles: [ .add, apps/my shop/.add ]\n")
    repo.add_git("install")
    repo.land()
    shop.done_task("price")
    repo.commit()
    assert repo.errors(*BASE) == []
    assert "tasks/price.md" in repo.show("apps/my shop/.add/index.md")

    shop.done_task("tax")
    shop.append("src/tax/code.py", "UNTESTED = 1\n")
    assert repo.finding("gate_stale", *BASE)["path"] == "apps/my shop/.add/tasks/tax.md"


def test_the_trunk_may_have_any_name(installed):
    installed.git("branch", "-m", "stable")
    installed.write(CONFIG, "trunk: stable\n")
    installed.done_task("price")
    installed.commit()
    installed.switch("work", "stable")
    installed.remove(TASK)
    assert "stamp_removed" in installed.commit(check=False).stderr
