"""`severity` and the waivers hold wherever a finding is reported."""

import pytest

CONFIG = ".add-git.yaml"
TASK = ".add/tasks/price.md"
PROVIDER = ".add/tasks/tax.md"


def leave_on(code, path):
    return "severity: {}\n"


def lower(code, path):
    return f"severity: {{ {code}: warn }}\n"


def turn_off(code, path):
    return f"severity: {{ {code}: off }}\n"


def waive(code, path):
    return f"waivers: [ {{ code: {code}, path: {path}, reason: agreed }} ]\n"


def waive_elsewhere(code, path):
    return waive(code, ".add/tasks/other.md")


is_reported = pytest.mark.parametrize(
    ("setting", "reported"), [(leave_on, True), (waive_elsewhere, True), (turn_off, False), (waive, False)]
)


def start_with_a_dependent(repo, settings):
    repo.write(CONFIG, settings)
    repo.task("tax")
    repo.task("price", needs="[ /tasks/tax.md#gives ]")
    repo.ok("freeze", "price")
    repo.record_run("price")
    repo.land()


def change_the_provider(repo):
    repo.edit(PROVIDER, "returns cents", "returns euros")
    repo.commit(hooks=False)


@is_reported
def test_stale(repo, setting, reported):
    start_with_a_dependent(repo, setting("dependent_stale", TASK))
    change_the_provider(repo)

    assert repo.add_git("stale").code == int(reported)


@is_reported
def test_freezing_a_provider(repo, setting, reported):
    start_with_a_dependent(repo, setting("dependent_stale", TASK))
    change_the_provider(repo)

    assert ("stale: price" in repo.ok("freeze", "tax").stdout) == reported


@is_reported
def test_post_merge(installed, setting, reported):
    start_with_a_dependent(installed, setting("dependent_stale", TASK))
    change_the_provider(installed)
    installed.switch("main")

    assert ("dependent_stale" in installed.git("merge", "work").output) == reported


@pytest.mark.rotated
@is_reported
def test_post_rewrite(installed, setting, reported):
    start_with_a_dependent(installed, setting("receipt_stale", TASK))
    installed.record_run("price")
    installed.commit(hooks=False)
    installed.switch("main")
    installed.write("src/price/more.py", "")
    installed.commit(hooks=False)

    assert ("receipt_stale" in installed.git("rebase", "main", "work").output) == reported


@is_reported
def test_preflight(repo, setting, reported):
    repo.task("price")
    repo.task("tax", scope="[ src/price ]")
    path = repo.finding("scope_overlap", command="preflight")["path"]
    repo.write(CONFIG, setting("scope_overlap", path))

    assert repo.add_git("preflight").code == int(reported)


@pytest.fixture
def land_settings(frozen):
    def land(settings):
        frozen.write(CONFIG, settings)
        frozen.land()
        frozen.record_run("price")

    return land


@is_reported
def test_gate(frozen, land_settings, setting, reported):
    land_settings(setting("gate_stale", TASK))
    frozen.write("src/price/more.py", "")

    assert frozen.add_git("gate", "price", "PASS").code == int(reported)


def test_gate_warns_of_what_was_lowered_to_a_warning(frozen, land_settings):
    land_settings(lower("gate_stale", TASK))
    frozen.write("src/price/more.py", "")

    assert "warning: runs/1.md did not see this code" in frozen.ok("gate", "price", "PASS").stdout


def test_a_branch_cannot_turn_a_refusal_off_for_itself(frozen, land_settings):
    land_settings("")
    frozen.write(CONFIG, turn_off("gate_stale", TASK))
    frozen.write("src/price/more.py", "")

    assert "did not see this code" in frozen.refused("gate", "price", "PASS")


def test_excusing_one_objection_does_not_excuse_the_next(frozen, land_settings):
    land_settings(turn_off("gate_stale", TASK))
    frozen.record_run("price", test_rounds="skip")
    frozen.write("src/price/more.py", "")

    assert "gate_unproven" in frozen.refused("gate", "price", "PASS")


@is_reported
def test_the_floor(repo, setting, reported):
    repo.write(CONFIG, setting("gate_below_floor", TASK))
    repo.task("price", sensitivity="security")
    repo.land()

    assert repo.add_git("freeze", "price").code == int(reported)
