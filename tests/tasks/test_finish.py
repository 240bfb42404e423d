"""`finish`, and the whole way from `start` to the trunk."""

import json
import shlex
import shutil
import subprocess

import pytest
from support import sealed_task
from support.daily import CODE, RULE, SCOPE, TASK, TESTS, build, finish, never_seen, start, subjects
from support.proved import FEE_CHECK, PYTEST
from support.repo import Repo


@pytest.fixture
def shop(empty):
    return never_seen(empty)


@pytest.fixture
def lane(shop):
    return start(shop, *SCOPE, *RULE)


def passes(repo):
    return [line for line in repo.read(TASK).splitlines() if "act: gate" in line]


def assert_finishes(lane, *options):
    result = finish(lane, *options)
    assert result.code == 0, result.output
    assert lane.git("status", "--porcelain", "--untracked-files=no").stdout == ""
    return result


VITEST = 'import { price } from "./price.js";\nit("rounds", () => expect(price(201)).toBe(2));\n'
RUST = """\
pub fn price(cents: u32) -> u32 {
    cents / 100
}

#[test]
fn rounds() {
    assert_eq!(price(200), 2);
}
"""
CARGO = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": ""}
SCRIPT = "export function price(cents) {\n  return Math.floor(cents / 100);\n}\n"


@pytest.mark.parametrize(
    ("command", "before", "work"),
    [
        (PYTEST, {}, {"price.py": CODE, "test_price.py": TESTS.replace("test_rounds", "test_it")}),
        pytest.param(
            ["vitest", "--globals"],
            {"package.json": '{"type": "module"}'},
            {"price.js": SCRIPT, "price.test.js": VITEST.replace("rounds", "test_it")},
            marks=pytest.mark.rotated,
        ),
        pytest.param(
            ["cargo", "test", "--offline"],
            CARGO,
            {"src/lib.rs": RUST.replace("rounds", "test_it")},
            marks=pytest.mark.rotated,
        ),
    ],
    ids=["pytest", "vitest", "cargo"],
)
def test_three_commands_put_a_proven_task_on_the_trunk(shop, command, before, work):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    for path, text in before.items():
        shop.write(path, text)
    shop.commit()

    lane = start(shop, *(f"--scope={path}" for path in work), "--rule", "it rounds down => test_it")
    for path, text in work.items():
        lane.write(path, text)
    finished = lane.ok("finish", "--", *command)
    shop.ok("land", "price", "--", *command)

    assert "tests noticed 2 of 2 faults" in finished.stdout
    assert "1 of 1 test passed" in finished.stdout
    assert "other done tasks" not in finished.stdout
    files = shop.git("ls-files").stdout.split()
    assert {path for path in files if not path.startswith(".add/")} == {"README.md", *before, *work}
    assert shop.dirty == ""
    assert not lane.path.exists()
    assert shop.errors("--history") == []
    assert "status: done" in shop.read(TASK)
    assert "error" not in shop.engine("doctor").stdout


@pytest.mark.rotated
def test_two_lanes_that_each_bring_the_bundle_land_with_one_run(shop):
    for slug in ("price", "fee"):
        lane = start(shop, "--scope", f"*{slug}.py", "--rule", f"it rounds => test_{slug}", slug=slug)
        lane.write(f"{slug}.py", CODE)
        lane.write(f"test_{slug}.py", TESTS.replace("from price", f"from {slug}").replace("rounds", slug))
        assert_finishes(lane)

    landing = shop.ok("land", "--all", "--format", "json", "--", *PYTEST).json

    assert (sorted(landing["landed"]), landing["runs"]) == (["fee", "price"], 1)
    assert shop.add_git("sync", "--check").code == 0


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        (TESTS.replace("[1, 2]", "[2, 2]"), "test_price::test_rounds"),
        (TESTS.replace("[1, 2]", "[price(199), price(200)]"), "checks_hollow"),
        (TESTS.replace("[price(199), price(200)] == [1, 2]", "price(199) is not None"), "checks_weak"),
        (TESTS.replace("test_rounds", "test_other"), "check_refuted"),
    ],
    ids=["red", "hollow", "weak", "absent"],
)
def test_it_refuses_without_a_pass_or_a_commit_until_the_test_is_mended(lane, tests, said):
    result = finish(build(lane, tests=tests))

    assert result.code == 1
    assert said in result.output
    assert "outcome: PASS" not in lane.read(TASK)
    assert subjects(lane) == ["Plan price"]

    assert_finishes(build(lane), "-m", "Round prices down")
    assert subjects(lane) == ["Plan price", "Round prices down"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_edit_outside_the_scope_stops_it_before_any_test(lane, is_committed):
    build(lane).append("README.md", "More.\n")
    if is_committed:
        lane.commit(hooks=False)

    result = finish(lane, "--format", "json", command=["touch", "ran"])

    assert [(each["code"], each["path"]) for each in result.json["findings"]] == [("out_of_scope", "README.md")]
    assert not (lane.path / "ran").exists()

    lane.edit(TASK, "  - price.py\n", "  - price.py\n  - README.md\n")
    lane.ok("freeze", "price")
    assert_finishes(lane)


def test_a_task_with_no_scope_commits_nothing_of_the_users(shop):
    lane = start(shop, *RULE)
    build(lane).write(".env", "SECRET=1\n")

    assert ".env" in lane.refused("finish", "--", *PYTEST)


@pytest.mark.rotated
def test_again_it_renews_only_after_a_change(lane):
    assert_finishes(build(lane))
    assert "proven already" in assert_finishes(lane).stdout
    assert len(passes(lane)) == 1

    lane.append("price.py", "# Whole euros.\n")
    assert_finishes(lane)

    assert subjects(lane) == ["Plan price", "Price", "Renew price"]
    assert len(passes(lane)) == 2


@pytest.mark.rotated
def test_again_it_tries_faults_only_where_the_syntax_or_a_test_has_changed(lane):
    fee = "\n\ndef fee(cents):\n    return cents + 5\n"
    tests = TESTS.replace("import price", "import fee, price") + "\n\ndef test_fee():\n    assert fee(1)\n"
    assert "trying 4 faults" in assert_finishes(build(lane, CODE + fee, tests)).stderr

    lane.edit("price.py", "cents + 5", "(cents+5)  # Flat.")
    reformatted = assert_finishes(lane)
    assert "trying" not in reformatted.stderr
    assert "tests noticed 3 of 4 faults" in reformatted.stdout

    lane.edit("test_price.py", "fee(1)", "fee(1) == 6")
    mended = assert_finishes(lane)
    assert "trying 2 faults" in mended.stderr
    assert "tests noticed 4 of 4 faults" in mended.stdout


@pytest.mark.rotated
def test_a_hook_that_reformats_and_refuses_leaves_the_work_and_no_pass(shop, lane):
    shop.script(".git/hooks/commit-msg", "grep -q formatted price.py || { echo '# formatted' >> price.py; exit 1; }")

    result = finish(build(lane))

    assert result.code == 1
    assert passes(lane) == []
    assert lane.read("price.py") == f"{CODE}# formatted\n"

    assert_finishes(lane)
    assert lane.errors("--base", "main") == []


def test_an_interrupted_run_leaves_no_record(lane):
    result = finish(build(lane), command=["sh", "-c", "kill -INT $PPID; sleep 5"])

    assert result.code == 130
    assert "act: run" not in lane.read(TASK)


@pytest.mark.rotated
def test_above_the_process_floor_it_stops_before_the_gate(shop):
    lane = start(shop, *SCOPE, *RULE, "--sensitivity", "security", "--by", "ann", "--authority", "human")

    fix = finish(build(lane), "--format", "json").json["fix"]

    assert fix.startswith("a person must run: add-git finish --format json --by <name> --authority human -- ")
    assert (passes(lane), subjects(lane)) == ([], ["Plan price"])
    lane.cure(fix)
    assert "authority: human" in passes(lane)[0]
    assert subjects(lane) == ["Plan price", "Price"]


def test_a_hard_stop_is_not_lifted(lane):
    lane.ok("gate", "price", "HARD-STOP", "--reason", "the law changed")

    assert "the law changed" in build(lane).refused("finish", "--", *PYTEST)


@pytest.mark.parametrize("task", [["price"], []], ids=["named", "not named"])
def test_on_the_trunk_it_points_to_the_lane(shop, lane, task):
    assert f"cd {lane.path}" in shop.add_git("finish", *task, "--", *PYTEST).stderr


def test_on_a_trunk_with_a_bundle_it_lists_the_lanes(repo):
    lanes = [start(repo, *SCOPE, *RULE, slug=slug) for slug in ("price", "fee")]

    refusal = finish(repo).stderr

    assert [lane for lane in lanes if str(lane.path) not in refusal] == []


def test_a_file_outside_the_scope_is_told_where_the_scope_is(shop):
    lane = build(start(shop, "--scope", "price.py", *RULE))

    assert f"add it to `scope:` in {TASK}, then add-git freeze price" in finish(lane).stderr


def test_the_cure_of_a_misnamed_test_includes_the_new_freeze(lane):
    build(lane, tests=TESTS.replace("test_rounds", "test_round"))

    assert "or correct its name on this line, then add-git freeze price\n" in finish(lane).stdout


@pytest.mark.rotated
def test_a_report_that_the_run_makes_is_neither_committed_nor_left(lane):
    result = finish(build(lane), command=[*PYTEST, "--junitxml=report.xml"])

    assert result.code == 0, result.output
    assert "report.xml" not in lane.dirty + lane.git("ls-files").stdout


def test_a_task_of_add_4_gets_its_commits_and_its_verdict(repo):
    repo.write(sealed_task.TASK, sealed_task.TEXT)
    repo.write(sealed_task.CHECK, FEE_CHECK)
    repo.write("conftest.py", "")
    repo.commit("freeze(fee): a flat fee")
    lane = start(repo, slug="fee")
    lane.write(sealed_task.CODE, "def fee(cents):\n    return 5\n")
    assert_finishes(lane)
    assert subjects(lane) == ["build(fee): The fee", "verify(fee): PASS"]
    assert lane.errors("--base", "main") == []

    lane.append(sealed_task.CODE, "# Flat.\n")
    assert_finishes(lane)
    tip = lane.rev()
    assert_finishes(lane)

    assert lane.rev() == tip
    assert subjects(lane)[-1] == "verify(fee): PASS"
    assert lane.errors("--base", "main") == []


@pytest.mark.parametrize(("rails", "is_completed"), [([], True), (["golden/**"], False)])
def test_a_ticket_is_completed_unless_that_would_lift_its_rails(shop, rails, is_completed):
    ticket = {"id": "T1", "title": "Prices", "scope": ["*price.py"], "rails": rails}
    shop.write(".adlc/tickets.json", json.dumps({"tickets": [ticket]}, indent=2) + "\n")
    shop.commit()
    lane = start(shop, slug="T1")

    assert_finishes(build(lane))
    shop.ok("land", "T1", "--", *PYTEST)

    assert json.loads(shop.read(".adlc/tickets.json"))["tickets"][0].get("completed", False) == is_completed
    assert shop.read("price.py") == CODE


@pytest.mark.rotated
def test_a_card_is_committed_and_its_records_are_left_alone(shop):
    records = json.dumps({"type": "card", "id": "c1", "title": "Prices", "paths": ["*price.py"], "status": "open"})
    shop.write(".ade/records.jsonl", f"{records}\n")
    shop.commit()
    lane = start(shop, slug="c1")

    assert_finishes(build(lane))

    assert subjects(lane) == ["Prices"]
    assert lane.git("diff", "--name-only", "main").stdout.split() == ["price.py", "test_price.py"]


def test_a_proof_that_judged_no_task_does_not_stand_for_this_one(shop):
    shop.ok("init")
    shop.ok("new", "task", "price", *SCOPE, *RULE)
    shop.ok("freeze", "price")
    shop.commit()
    lane = build(start(shop), tests=TESTS.replace("[1, 2]", "[price(199), price(200)]"))
    lane.ok("prove", "--max-time", "0", "--", *PYTEST)

    assert "checks_hollow" in finish(lane).output


@pytest.mark.rotated
def test_a_file_that_a_hook_slips_into_the_commit_is_named(shop, lane):
    shop.script(".git/hooks/post-commit", "[ -f extra.py ] || { touch extra.py; git add extra.py; git commit -qnm x; }")

    result = finish(build(lane))

    assert result.code == 1
    assert "extra.py was not committed as it was tested" in result.stderr


def test_a_hook_that_reformats_a_staged_file_and_stages_it_again_is_noticed(shop, lane):
    reformat = "grep -q formatted price.py || { echo '# formatted' >> price.py; git add price.py; }"
    shop.script(".git/hooks/pre-commit", reformat)
    build(lane).git("add", "price.py")

    result = finish(lane)

    assert result.code == 1
    assert "price.py was not committed as it was tested" in result.output
    assert_finishes(lane)
    assert lane.errors("--base", "main") == []


SYNC_HOOK = """\
repos:
- repo: local
  hooks:
  - {id: sync, name: sync, entry: add-git hook add-git-sync, language: system, always_run: true, pass_filenames: false}
"""


@pytest.mark.rotated
def test_the_frameworks_sync_hook_stops_neither_start_nor_finish(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "framework"))
    shop.ok("init")
    shop.write(".pre-commit-config.yaml", SYNC_HOOK)
    shop.commit()
    subprocess.run(["pre-commit", "install"], cwd=shop.path, check=True, capture_output=True)

    lane = start(shop, *SCOPE, *RULE)
    assert lane.dirty == ""

    assert_finishes(build(lane))
    lane.ok("sync", "--check")


@pytest.mark.rotated
def test_a_new_data_file_is_part_of_the_proof_so_that_land_does_not_repeat_it(shop):
    lane = build(start(shop, *SCOPE, "--scope", "rates.json", *RULE))
    lane.write("rates.json", "{}\n")
    assert_finishes(lane)

    assert "emptying" not in shop.ok("land", "price", "--", *PYTEST).output


@pytest.mark.rotated
def test_from_a_subfolder_it_prints_a_landing_that_works(shop):
    lane = start(shop, "--scope", "api/", *RULE)
    lane.write("api/price.py", CODE)
    lane.write("api/test_price.py", TESTS)

    finished = finish(Repo(lane.path / "api"), "--format", "json", command=[*PYTEST, "test_price.py"])

    assert finished.json["next"] in shop.ok("status").stdout
    landed = shop.ok(*shlex.split(finished.json["next"])[1:])
    assert "status: done" in shop.read(TASK)
    assert "emptying" not in landed.output
