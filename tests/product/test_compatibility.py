"""Today's add-git keeps the release's interface, and works on what the release stored.

What is expected comes from running the release. Additions are allowed.
"""

import re

import pytest
import yaml
from support.paths import PROJECT
from support.release import Shop, describe_cli, extract_release, git_setup, key_paths
from support.repo import Repo

from add_git import __version__

pytestmark = pytest.mark.xdist_group("compatibility")

# Only ADE's records fill the `decisions` of `affected`.
ADE_DECISION = '{"type": "decision", "id": "d1", "text": "Use cents", "paths": ["src/*"], "at": "2026-01-01"}\n'


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    extract_release(folder)
    return folder


@pytest.fixture(scope="module")
def shop(release, tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("compatibility"), release)


@pytest.fixture
def upgraded(shop):
    return shop.upgraded()


@pytest.fixture(scope="module")
def released_cli(release):
    return describe_cli(release)


@pytest.fixture(scope="module")
def todays_cli():
    return describe_cli(PROJECT)


@pytest.fixture(scope="module")
def hook_names(shop):
    """The release lists its hooks when it is asked for one that it does not have."""
    refusal = shop.with_release().add_git("hook", "unknown")
    return re.search(r"use one of (.*)", refusal.stderr)[1].split(", ")


@pytest.fixture(scope="module")
def then(shop, hook_names):
    """What the release answers."""
    repo = shop.with_release()
    return answers(repo, repo, hook_names)


@pytest.fixture(scope="module")
def now(shop, hook_names):
    """What today's add-git answers in the same repository."""
    repo = shop.upgraded()
    return answers(Repo(repo.path), repo, hook_names)


def answers(repo, as_process, hook_names):
    """The result of each call, by its label, as the repository goes from sound to damaged to conflicted."""
    results = {}

    def ask(state, *calls, runner=repo):
        for call in calls:
            results[f"{state}: {call}"] = runner.add_git(*call.split())

    def ask_for_json(state, *calls):
        ask(state, *(f"{call} --format json" for call in calls))

    ask("sound", "--version", *(f"hook {name}" for name in hook_names), runner=as_process)
    ask_for_json("sound", "verify --strict", "verify --history", "fresh price tax", "hash price", "sync --check")
    ask_for_json("sound", "status", "status price", "graph", "lane --list", "explain", "explain gate_stale")
    ask("usage", "verify --no-such-flag", "verify --base nowhere", "hash nothing", "fresh gift", "hook unknown")
    ask("refused", "gate gift PASS", "run ship -- false", "land gift", "new task price")

    repo.edit(".add/tasks/price.md", "returns cents", "returns euros")
    repo.task("wrap", scope="[ src/ship ]", source=False)
    repo.write(".add/tasks/broken.md", "No frontmatter.\n")
    repo.write("src/price/rounding.py", "STEP = 5\n")
    repo.remove(".git/hooks/pre-push")
    ask_for_json("damaged", "check", "verify", "stale", "fresh price", "sync --check", "preflight", "doctor")
    repo.write(".ade/records.jsonl", ADE_DECISION)
    ask_for_json("damaged", "affected src/price/code.py src/money.py")

    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-qfd")
    stop_a_merge(repo)
    ask_for_json("conflicted", "resolve")
    repo.git("checkout", "--ours", ".add/tasks/gift.md")
    repo.git("add", ".add/tasks/gift.md")
    ask_for_json("settled", "resolve")
    return results


def stop_a_merge(repo):
    """Both sides change one task's title, which only a person can settle."""
    start = repo.rev()
    for branch in ("left", "right"):
        repo.switch(branch, start)
        repo.edit(".add/tasks/gift.md", "title: The gift", f"title: The {branch} gift")
        repo.commit(branch, hooks=False)
    repo.git("merge", "left", check=False)


def verdict(result):
    findings = result.json["findings"]
    return result.code, sorted((found["path"] or "", found["code"], found["severity"]) for found in findings)


def read_yaml(path):
    return yaml.safe_load(path.read_text("utf-8"))


# Stored data


def test_the_recorded_program_is_the_release_and_then_todays(shop, upgraded, then, now):
    assert upgraded.git("config", "add-git.executable").stdout.strip() == str(shop.program)
    assert then["sound: --version"].stdout == "add-git 0.1.0\n"
    assert now["sound: --version"].stdout == f"add-git {__version__}\n"


def test_the_commit_hook_stops_a_broken_seal_with_the_old_cache_in_place(upgraded):
    assert list(upgraded.path.glob(".git/add-git/*.json"))
    upgraded.edit(".add/tasks/ship.md", "returns cents", "returns euros")

    result = upgraded.commit(check=False)

    assert result.code == 1
    assert re.search(r"ship\.md.*error\[", result.output)


def test_the_commit_hook_passes_honest_work_and_compiles_it(upgraded):
    upgraded.task("coupon")

    result = upgraded.commit()

    assert "the team hook ran" in result.stderr
    assert "coupon" in upgraded.show(".add/index.md")


def test_the_configured_severity_and_waiver_hold(upgraded):
    upgraded.task("coupon", colour="blue")

    findings = upgraded.findings()

    severities = {found["path"]: found["severity"] for found in findings if found["code"] == "unknown_key"}
    assert severities == {".add/tasks/coupon.md": "error", ".add/tasks/gift.md": "info"}


def test_the_driver_merges_what_git_alone_cannot(upgraded):
    for branch in ("coupon", "credit"):
        upgraded.switch(branch, "main")
        upgraded.task(branch)
        upgraded.commit()
    without_driver = upgraded.git("-c", "merge.add-git.driver=false", "merge-tree", "coupon", "credit", check=False)
    assert without_driver.code == 1

    upgraded.git("merge", "coupon")

    assert upgraded.dirty == ""
    assert upgraded.add_git("sync", "--check").code == 0


def test_doctor_is_content(upgraded):
    result = upgraded.add_git("doctor")

    assert result.code == 0, result.output


@pytest.mark.parametrize("flag", ["--strict", "--history"])
def test_verify_gives_the_same_verdict(then, now, flag):
    call = f"sound: verify {flag} --format json"

    assert then[call].code == 0, then[call].output
    assert verdict(now[call]) == verdict(then[call])


def test_no_compiled_file_is_behind(now):
    assert now["sound: sync --check --format json"].json["behind"] == []


@pytest.mark.parametrize(
    ("call", "states"), [("sound: fresh price tax", ["fresh", "fresh"]), ("damaged: fresh price", ["stale"])]
)
def test_fresh_agrees(then, now, call, states):
    for results in (then, now):
        tasks = results[f"{call} --format json"].json["tasks"]
        assert [task["state"] for task in tasks] == states


def test_the_open_lane_lands(upgraded):
    upgraded.task("coupon")
    upgraded.commit()

    upgraded.ok("land", "ship", "--", *upgraded.test_command())

    assert "status: done" in upgraded.show(".add/tasks/ship.md", "main")
    assert upgraded.errors("--history") == []


def test_uninstall_undoes_exactly_what_the_release_installed(shop, upgraded):
    upgraded.ok("uninstall")

    left = git_setup(upgraded)
    # Opening a lane is no part of installing, and the lane is still open.
    left["config"] = re.sub(rb'\[branch "[^"]*"\]\n(\t.*\n)*', b"", left["config"])
    assert left == shop.setup_before_install


# The interface


def test_every_command_flag_and_choice_is_still_accepted(released_cli, todays_cli):
    assert "verify --format sarif" in released_cli["accepted"]
    assert set(released_cli["accepted"]) - set(todays_cli["accepted"]) == set()


def test_no_released_command_requires_more(released_cli, todays_cli):
    newly_required = set(todays_cli["required"]) - set(released_cli["required"])

    assert [name for name in newly_required if name.split()[0] in released_cli["accepted"]] == []


def test_every_call_and_every_hook_exits_as_it_did(then, now):
    released = {call: result.code for call, result in then.items()}

    assert set(released.values()) == {0, 1, 2}
    assert {call: result.code for call, result in now.items()} == released


def test_every_finding_code_keeps_its_default_severity(then, now):
    call = "sound: explain --format json"
    released = {(kind["code"], kind["severity"]) for kind in then[call].json["codes"]}
    todays = {(kind["code"], kind["severity"]) for kind in now[call].json["codes"]}

    assert released - todays == set()


def test_every_command_that_prints_json_is_compared(released_cli, then):
    offering = {use.split()[0] for use in released_cli["accepted"] if use.endswith(" --format json")}
    compared = {call.split()[1] for call in then if call.endswith(" --format json")}

    assert compared == offering


@pytest.mark.parametrize("path", [".decisions[].text", ".rails[].rail", ".settled[].how", ".left[].reason"])
def test_the_comparison_reaches_keys_that_are_seldom_printed(then, path):
    documents = [result.json for call, result in then.items() if call.endswith(" --format json")]

    assert any(path in key_paths(document) for document in documents)


def test_every_json_key_is_still_there(then, now):
    missing = []
    for call in then:
        if call.endswith(" --format json"):
            lost = key_paths(then[call].json) - key_paths(now[call].json)
            # A list may be empty today, as long as no key is lost with its members.
            missing += [f"{call} {path}" for path in sorted(lost) if not path.endswith("[]")]

    assert missing == []


def test_every_hook_id_still_runs_at_its_stages(release):
    todays = {hook["id"]: hook["stages"] for hook in read_yaml(PROJECT / ".pre-commit-hooks.yaml")}

    for hook in read_yaml(release / ".pre-commit-hooks.yaml"):
        assert set(hook["stages"]) <= set(todays.get(hook["id"], [])), hook["id"]


def test_every_input_of_the_action_keeps_its_default(release):
    todays = read_yaml(PROJECT / "action.yml")["inputs"]

    for name, released in read_yaml(release / "action.yml")["inputs"].items():
        assert name in todays
        assert todays[name].get("default") == released.get("default"), name
