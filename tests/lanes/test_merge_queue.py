"""`land --all`."""

import itertools
import json
import shlex
import shutil
import signal

import pytest
from support import lanes, queued, signers
from support.killing import is_killed_before
from support.proved import PYTEST, REPORT, SMALL_RUNNER
from support.queued import SUITE, finish, gated_lanes, held, land_all, open_lane, plan, red_positions
from support.repo import Repo

TWENTY = [f"t{number:02}" for number in range(20)]
OLD_FAILURE = "def test_old():\n    assert False\n"
FLAKY = """\
import os


def {name}():
    if ".queue" in os.getcwd() and not os.path.exists({mark!r}):
        os.mkdir({mark!r})
        raise TimeoutError
    assert os.getcwd()
"""


@pytest.fixture
def home(empty):
    return queued.start(empty)


def before_suite(script):
    return ["sh", "-c", f'{script}; exec "$@"', "sh", *SUITE]


def counted(tmp_path):
    """The suite, and a function that says how often it has started."""
    log = tmp_path / "starts"
    log.write_text("")
    return before_suite(f"echo >> {shlex.quote(str(log))}"), lambda: len(log.read_text())


def trunk_writes(home, path, text):
    home.write(path, text)
    home.commit(hooks=False)


@pytest.mark.rotated
def test_twenty_proven_lanes_take_one_run_and_one_culprit_among_them_at_most_twelve(home, tmp_path):
    command, starts = counted(tmp_path)
    made = gated_lanes(home, *TWENTY, t13="BROKEN = 1")
    for slug, lane in zip(TWENTY, made, strict=True):
        if slug != "t13":
            lane.ok("prove", "--", *command)
    start = home.rev("main")
    command, starts = counted(tmp_path)

    result = land_all(home, command=command)

    assert result.code == 1
    assert result.json["landed"] == [slug for slug in TWENTY if slug != "t13"]
    assert held(result) == {"t13": "merged with main, the command fails tests.test_weight::test_nothing_is_broken"}
    assert result.json["runs"] == starts() <= 12
    assert red_positions(home) == []

    # The same twenty again, with t13 mended.
    for merge in home.git("log", "--merges", "--format=%s %P", f"{start}..main").stdout.splitlines():
        _, branch, _, tip = merge.split()
        home.git("branch", branch, tip)
    home.git("reset", "-q", "--hard", start)
    made[13].drop_lines("src/t13.py", "BROKEN")
    made[13].ok("renew", "t13", "--", *command)
    made[13].commit(hooks=False)
    made[13].ok("prove", "--", *command)
    command, starts = counted(tmp_path)

    result = land_all(home, command=command)

    assert sorted(result.json["landed"]) == TWENTY
    assert starts() == 1
    assert home.codes("--history") == []


def test_a_proof_is_not_repeated_for_the_same_files_and_command(home, tmp_path):
    command, _ = counted(tmp_path)
    for lane in gated_lanes(home, "price", "tax"):
        lane.ok("prove", "--", *command)
    command, starts = counted(tmp_path)

    assert land_all(home, command=command).json["landed"] == ["price", "tax"]
    assert starts() == 1


@pytest.mark.parametrize("words", [["--all"], ["price"]])
def test_a_lane_whose_check_cannot_fail_is_held_although_an_earlier_version_was_proven(home, words):
    [lane] = gated_lanes(home, "price")
    lane.ok("prove", "--", *SUITE)
    lane.edit("tests/test_price.py", "VALUE == 1", "True")
    lane.ok("renew", "price", "--", *SUITE)
    lane.commit(hooks=False)

    assert "its proof fails" in home.add_git("land", *words, "--", *SUITE).output
    assert not (home.path / "src/price.py").exists()

    lane.edit("tests/test_price.py", "True", "VALUE == 1")
    lane.ok("renew", "price", "--", *SUITE)
    lane.commit(hooks=False)
    home.ok("land", *words, "--", *SUITE)


@pytest.mark.rotated
def test_lanes_that_each_learn_a_lesson_land_compiled_and_are_removed(shop):
    origin = shop.with_origin()
    built = [lanes.build(shop, slug) for slug in ("price", "tax", "tip")]

    result = built[0].add_git("land", "--all", "--push", "--", *shop.test_command())

    assert result.code == 0, result.output
    assert "3 landed, 0 held" in result.stdout
    assert origin.rev("main") == shop.rev("main")
    assert len({lesson["id"] for lesson in shop.ok("lessons", *queued.JSON).json["lessons"]}) == 3
    assert shop.add_git("sync", "--check").code == 0
    lanes.assert_landed(shop, "price", "tax", "tip")


def test_the_newer_of_two_lanes_that_are_red_together_is_held_with_what_waits_for_it(home, monkeypatch):
    for slug in ("older", "newer", "apart"):
        plan(home, slug)
    plan(home, "after", depends_on="[ /tasks/newer.md ]")
    home.commit(hooks=False)
    made = {}
    for day, (slug, code) in enumerate({"after": "", "older": "HEAVY = 1", "newer": "HEAVY = 1", "apart": ""}.items()):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2030-01-0{day + 1}T00:00:00Z")
        made[slug] = finish(open_lane(home, slug), slug, code=code)
    tip = made["newer"].rev()

    result = land_all(home)

    assert result.json["ok"] is False
    assert result.json["landed"] == ["older", "apart"]
    assert held(result) == {
        "newer": "merged with main, the command fails tests.test_weight::test_weight",
        "after": "it waits for newer, which is held",
    }
    assert made["newer"].rev() == tip
    assert red_positions(home) == []

    merge, _, finish_it, again = result.json["held"][0]["fix"].removeprefix("in the lane, ").split(", then ")
    made["newer"].cure(merge)
    made["newer"].drop_lines("src/newer.py", "HEAVY")
    made["newer"].cure(finish_it, SUITE)
    home.cure(again)
    assert home.git("log", "--first-parent", "-2", "--format=%s").stdout == "Land task/after\nLand task/newer\n"


def test_lanes_that_are_not_ready_do_not_keep_the_others_back(home):
    for slug in ("good", "unsaved", "stray", "clash", "stopped", "open"):
        plan(home, slug)
    plan(home, "early", depends_on="[ /tasks/open.md ]")
    home.commit(hooks=False)
    made = {slug: finish(open_lane(home, slug), slug) for slug in ("good", "unsaved", "stray", "clash", "early")}
    made["unsaved"].write("notes.txt", "mine\n")
    trunk_writes(made["stray"], "elsewhere.py", "")
    stopped = open_lane(home, "stopped")
    stopped.ok("gate", "stopped", "HARD-STOP", "--reason", "in doubt")
    stopped.commit(hooks=False)
    trunk_writes(open_lane(home, "open"), "src/open.py", "")
    trunk_writes(home, "src/clash.py", "VALUE = 2\n")

    result = land_all(home)

    assert result.json["landed"] == ["good"]
    assert held(result) == {
        "unsaved": f"task/unsaved has uncommitted work in {made['unsaved'].path}",
        "stray": "the merged tree does not verify",
        "clash": "task/clash conflicts with main",
        "stopped": "stopped has a HARD-STOP",
        "early": "it waits for open, still open",
    }
    assert [found["code"] for each in result.json["held"] for found in each["findings"]] == ["out_of_scope"]
    assert "not queued: task/open" in result.stderr
    assert made["unsaved"].read("notes.txt") == "mine\n"


def test_on_a_red_trunk_nothing_lands_and_no_lane_is_blamed(home):
    gated_lanes(home, "bad", "good", bad="BROKEN = 1")
    trunk_writes(home, "tests/test_old.py", OLD_FAILURE)

    result = land_all(home)

    assert result.code == 1
    assert result.json["red_on_trunk"] == ["tests.test_old::test_old"]
    assert result.json["landed"] == []
    assert result.json["held"] == []

    home.remove("tests/test_old.py")
    home.commit(hooks=False)
    assert land_all(home).json["landed"] == ["good"]


def test_a_lane_that_mends_the_trunk_lands_and_the_others_follow(home):
    home.write("tests/test_old.py", "def test_old():\n    open('src/mend.py')\n")
    gated_lanes(home, "bad", "good", "mend", bad="BROKEN = 1")

    result = land_all(home)

    assert result.json["landed"] == ["mend", "good"]
    assert list(held(result)) == ["bad"]


def with_flaky_test(tmp_path, name):
    """A test that fails the first time that a landing runs it."""
    return FLAKY.format(name=name, mark=str(tmp_path / "has-failed"))


def test_a_flaky_test_is_named_and_holds_no_lane(home, tmp_path):
    home.write("tests/test_shaky.py", with_flaky_test(tmp_path, "test_shaky"))
    gated_lanes(home, "price")

    result = land_all(home)

    assert result.json["landed"] == ["price"]
    assert result.json["flaky"] == ["tests.test_shaky::test_shaky"]


def test_a_lane_whose_own_check_is_flaky_is_held(home, tmp_path):
    shaky, _ = gated_lanes(home, "shaky", "price")
    shaky.append("tests/test_shaky.py", f"\n\n{with_flaky_test(tmp_path, 'test_shaky_rounds')}")
    shaky.ok("renew", "shaky", "--", *SUITE)
    shaky.commit(hooks=False)

    result = land_all(home)

    assert result.json["landed"] == ["price"]
    assert "its own check is flaky" in held(result)["shaky"]


def test_a_lane_whose_module_of_checks_is_skipped_in_the_queue_is_held(home):
    home.write("conftest.py", "")
    plan(home, "price")
    home.commit(hooks=False)
    lane = open_lane(home, "price")
    lane.write(".env", "")
    skip = "import os, pytest\nif not os.path.exists('.env'):\n    pytest.skip(allow_module_level=True)\n"
    for path, text in queued.files_of("price").items():
        lane.write(path, skip + text)
    lane.ok("run", "price", "--", *PYTEST, REPORT)
    lane.ok("gate", "price", "PASS")
    lane.commit(hooks=False)

    assert "was not reported" in held(land_all(home, command=[*PYTEST, REPORT]))["price"]
    Repo(f"{home.path}.queue").write(".env", "")
    assert land_all(home, command=[*PYTEST, REPORT]).json["landed"] == ["price"]


def test_a_single_landing_reads_the_report_too_where_a_pipe_hides_the_exit_code(home):
    gated_lanes(home, "bad", bad="BROKEN = 1")
    trunk_writes(home, "other.txt", "")
    start = home.rev()

    refusal = home.refused("land", "bad", "--", "sh", "-c", f"{shlex.join(SUITE)} | cat")

    assert "test_nothing_is_broken" in refusal
    assert home.rev() == start


def test_a_lane_whose_task_cannot_be_read_is_held(home):
    broken, _ = gated_lanes(home, "broken", "good")
    trunk_writes(broken, ".add/tasks/broken.md", "---\nstatus: [\n---\n")

    result = land_all(home)

    assert result.code == 1
    assert result.json["landed"] == ["good"]
    assert ".add/tasks/broken.md" in held(result)["broken"]


def test_an_included_file_follows_the_checkouts_unless_its_copy_was_edited(home):
    home.write(".worktreeinclude", ".env\n")
    home.write(".env", "KEY=1\n")
    plan(home, "tax")
    plan(home, "fee")
    gated_lanes(home, "price")
    queue = Repo(f"{home.path}.queue")
    land_all(home)

    home.write(".env", "KEY=22\n")
    finish(open_lane(home, "tax"), "tax")
    assert "differs" not in land_all(home).stderr
    assert queue.read(".env") == "KEY=22\n"

    queue.write(".env", "KEY=mine\n")
    home.write(".env", "KEY=333\n")
    finish(open_lane(home, "fee"), "fee")
    assert ".queue/.env differs" in land_all(home).stderr
    assert queue.read(".env") == "KEY=mine\n"


def test_the_queue_tests_the_whole_tree_of_a_sparse_checkout(home):
    home.write("far/rate.txt", "1")
    gated_lanes(home, "price")
    home.git("sparse-checkout", "set", ".add", "src", "tests")

    assert land_all(home, command=before_suite("test -f far/rate.txt || exit")).json["landed"] == ["price"]


def test_a_lane_whose_check_is_skipped_in_the_queue_is_held(home):
    gated_lanes(home, "bad", "good")
    skip = "sed -i 's|\"test_bad_rounds\">|&<skipped/>|' report.xml"

    result = land_all(home, command=["sh", "-c", f"{shlex.join(SUITE)} && {skip}"])

    assert result.json["landed"] == ["good"]
    assert "the check test_bad_rounds did not pass" in held(result)["bad"]


def test_a_hard_stop_that_is_recorded_during_the_run_holds_the_lane(home):
    [lane] = gated_lanes(home, "price")

    result = land_all(home, command=before_suite(f"(cd {lane.path} && add-git gate price HARD-STOP --reason leak)"))

    assert held(result) == {"price": ".add/tasks/price.md has changed in the lane meanwhile"}


def test_a_submodule_in_the_queues_worktree_follows_the_lane(home, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    home.commit(hooks=False)
    library = home.clone("library")
    home.git("submodule", "add", library.path, "lib")
    plan(home, "bump", also="lib")
    gated_lanes(home, "price")
    land_all(home)
    Repo(f"{home.path}.queue").git("submodule", "update", "--init")
    trunk_writes(library, "newer.txt", "")
    lane = open_lane(home, "bump")
    lane.git("submodule", "update", "--init", "--remote")
    lane.git("add", "lib")
    finish(lane, "bump")

    assert land_all(home, command=before_suite("test -f lib/newer.txt || exit")).json["landed"] == ["bump"]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["false"], "the command exited with 1"),
        (["no-such-program"], "cannot start `no-such-program`"),
        (["sh", "-c", "echo >> .gitignore"], "the command changed .gitignore, which it was testing"),
    ],
)
def test_a_command_that_fails_on_the_trunk_with_no_report_stops_the_queue_and_blames_nobody(home, command, said):
    gated_lanes(home, "price")

    result = land_all(home, command=command)

    assert result.code == 1
    assert f"on main alone {said}" in result.json["error"]
    assert result.json["landed"] == []
    assert result.json["held"] == []


def test_a_culprit_is_found_by_the_exit_code_alone(home):
    gated_lanes(home, "bad", "good")

    result = land_all(home, command=before_suite("test ! -f src/bad.py || exit"))

    assert result.json["landed"] == ["good"]
    assert held(result) == {"bad": "merged with main, the command exited with 1"}


def test_a_command_that_reports_no_check_lands_nothing_and_blames_nobody(home):
    gated_lanes(home, "price")

    result = land_all(home, command=["true"])

    assert "the command reported no test" in result.json["error"]
    assert result.json["held"] == []


def test_no_green_result_is_remembered(home, tmp_path):
    [lane] = gated_lanes(home, "price")
    start, tip = home.rev(), lane.rev()
    command = before_suite(f"test ! -f src/price.py -o ! -f {tmp_path}/outage || exit")
    land_all(home, command=command)
    home.git("reset", "-q", "--hard", start)
    home.git("branch", "task/price", tip)
    (tmp_path / "outage").touch()

    assert list(held(land_all(home, command=command))) == ["price"]


@pytest.mark.rotated
def test_after_a_kill_before_any_write_the_next_call_resumes(home, tmp_path):
    gated_lanes(home, "price")
    command = ["land", "--all", "--", *SUITE]
    git_writes = ["checkout", "--no-checkout", "--ff-only", "update-ref", "remove"]
    saved = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-saved"))

    for write in itertools.count(1):
        if not is_killed_before(home, write, command, git_writes):
            break
        assert "1 landed" in home.ok(*command).stdout
        assert home.git("log", "--merges", "--format=%s").stdout == "Land task/price\n"
        assert home.git("branch", "--list", "task/*").stdout == ""
        assert home.dirty == ""
        shutil.rmtree(tmp_path)
        shutil.copytree(saved, tmp_path)

    assert write > len(git_writes)


@pytest.mark.rotated
def test_a_kill_in_the_search_leaves_the_trunk_on_a_tested_tree(home, tmp_path):
    gated_lanes(home, "a", "b", "c", b="BROKEN = 1")
    once = shlex.quote(str(tmp_path / "once"))
    # This is the last run, of `c` on a trunk that has `a`.
    command = before_suite(f"test -f src/c.py -a ! -f src/b.py && mkdir {once} && kill -9 $PPID && exit")

    killed = home.sh("add-git", "land", "--all", "--", *command, check=False)

    assert killed.code == -signal.SIGKILL
    assert home.git("log", "--merges", "--format=%s").stdout == "Land task/a\n"
    resumed = land_all(home, command=command)
    assert resumed.json["landed"] == ["c"]
    assert list(held(resumed)) == ["b"]
    assert red_positions(home) == []


def test_the_trunk_never_moves_on_a_selection_of_tests(home):
    home.write("tests/test_other.py", "def test_other():\n    assert not __import__('os').path.exists('s' + 'rc')\n")
    gated_lanes(home, "price")

    result = land_all(home, command=[*SMALL_RUNNER, "{tests}", REPORT])

    assert held(result) == {"price": "merged with main, the command fails tests.test_other::test_other"}


def shares_a_file(home, *signing, **keys):
    """`price` has a file in its scope that the trunk changes after the gate. `tax` stays fresh."""
    home.write("rate.txt", "1")
    plan(home, "price", *signing, also="rate.txt", **keys)
    plan(home, "tax")
    home.commit(hooks=False)
    finish(open_lane(home, "price"), "price", *signing)
    finish(open_lane(home, "tax"), "tax")
    trunk_writes(home, "rate.txt", "2")


def test_a_stale_receipt_is_renewed_from_the_one_run(home):
    shares_a_file(home)
    start = home.rev()

    result = land_all(home)

    assert result.json["landed"] == ["price", "tax"]
    assert result.json["steps"][0]["receipt"] == ".add/tasks/price.d/runs/2.md"
    assert home.add_git("fresh", "price").code == 0
    assert home.errors("--base", start) == []
    assert home.codes("--history") == []


def test_a_lane_that_an_earlier_lane_of_the_batch_makes_stale_is_renewed(home):
    home.write("rates.txt", "a\n\n\n\nb\n")
    for slug in "ab":
        plan(home, slug, also="rates.txt")
    home.commit(hooks=False)
    start = home.rev()
    for slug in "ab":
        lane = open_lane(home, slug)
        lane.edit("rates.txt", slug, slug * 2)
        finish(lane, slug)

    result = land_all(home)

    assert result.json["landed"] == ["a", "b"]
    assert home.errors("--base", start) == []
    assert home.errors("--history") == []


def test_a_new_pass_above_process_is_never_assumed_and_is_signed_like_the_commits(home):
    trunk_writes(home, ".add-git.yaml", f"signers:\n{signers.entry(home, 'ann', 'human')}")
    shares_a_file(home, *signers.as_ann(home), sensitivity="security")
    start = home.rev()

    unsigned = land_all(home)

    assert unsigned.json["landed"] == ["tax"]
    assert "its floor is human" in held(unsigned)["price"]
    assert unsigned.json["steps"] == []

    home.git("config", "commit.gpgsign", "true")
    home.git("config", "gpg.format", "ssh")
    home.git("config", "user.signingkey", signers.key_of(home, "ann"))
    assert land_all(home, *signers.as_ann(home)).json["landed"] == ["price"]
    assert "runs/2.md, signed_as: price" in signers.stamp_line(home, "gate")
    assert home.errors("--base", start) == []
    assert "gpgsig" in home.git("cat-file", "commit", "main~").stdout


def test_a_lane_that_moves_during_the_run_waits_for_the_next_call(home):
    moving, _ = gated_lanes(home, "price", "tax")
    script = f"test -f src/price.py && git -C {moving.path} commit -q --no-verify --allow-empty -m more"

    result = land_all(home, command=before_suite(script))

    assert held(result) == {"price": "task/price has moved meanwhile"}
    assert result.json["landed"] == ["tax"]
    assert land_all(home).json["landed"] == ["price"]


def test_a_trunk_that_moves_during_the_run_is_left_where_it_is(home):
    gated_lanes(home, "price")

    result = land_all(home, command=before_suite(f"git -C {home.path} commit -q --no-verify --allow-empty -m mine"))

    assert "main has moved meanwhile" in result.json["error"]
    assert home.git("log", "-1", "--format=%s").stdout == "mine\n"
    home.cure(f"add-git land --all -- {shlex.join(SUITE)}")


def test_the_queues_worktree_keeps_what_is_installed_and_never_takes_a_folder_of_someones(home):
    home.write(".worktreeinclude", ".env\n")
    home.write(".env", "KEY=1\n")
    plan(home, "tax")
    gated_lanes(home, "price")
    place = Repo(f"{home.path}.queue")
    place.write("mine.txt", "mine\n")

    assert "did not make that folder" in land_all(home).json["error"]
    assert place.read("mine.txt") == "mine\n"

    place.path.rename(f"{place.path}.old")
    assert land_all(home, command=before_suite("test -f .env && touch report.xml left-over || exit")).code == 0
    finish(open_lane(home, "tax"), "tax")
    assert land_all(home, command=before_suite("test ! -f left-over || exit")).code == 0
    assert place.read("report.xml")


def test_the_queue_keeps_no_file_that_the_user_deleted_and_uninstall_removes_it(home):
    home.write(".worktreeinclude", ".env\n")
    home.write(".env", "KEY=1\n")
    plan(home, "tax")
    gated_lanes(home, "price")
    land_all(home)
    queue = Repo(f"{home.path}.queue")
    assert queue.read(".env") == "KEY=1\n"

    home.remove(".env")
    finish(open_lane(home, "tax"), "tax")
    land_all(home)
    assert not (queue.path / ".env").exists()
    assert not (home.path / ".git/add-git-kept").exists()

    home.ok("uninstall")
    assert not queue.path.exists()


def test_a_ticket_is_queued_once_its_lane_completes_it(empty):
    tickets = [{"id": name, "title": "x", "scope": [f"{name}.js"]} for name in ("T1", "T2", "T3")]
    tickets[0]["edges"] = [{"to": "T2"}]
    empty.write(".adlc/tickets.json", json.dumps({"tickets": tickets}, indent=2))
    empty.ok("install")
    empty.commit()
    for name in ("T1", "T2", "T3"):
        lane = open_lane(empty, name)
        lane.write(f"{name}.js", "")
        if name == "T2":
            lane.edit(".adlc/tickets.json", '"id": "T2",', '"id": "T2", "completed": true,')
        lane.commit()

    assert held(land_all(empty, command=["true"])) == {"T2": "it waits for T1, still open"}
    empty.ok("land", "T1", "--", "true")
    result = land_all(empty, command=["test", "-f", "T2.js"])

    assert result.json["landed"] == ["T2"]
    assert "not queued: task/t3" in result.stderr


def test_with_no_gated_lane_nothing_is_run(shop):
    result = land_all(shop, command=["false"])

    assert result.code == 0
    assert result.json["runs"] == 0


@pytest.mark.parametrize("words", [[], ["--all"], ["--all", "true"], ["--all", "price", "--", "true"]])
def test_land_takes_a_task_or_all_with_a_command(empty, words):
    result = empty.add_git("land", *words)

    assert result.code == 2
    assert "add-git land --all -- CMD" in result.stderr


def test_the_command_never_runs_in_a_folder_outside_the_merged_tree(home):
    [lane] = gated_lanes(home, "a")

    result = land_all(home, "--folder", str(lane.path))

    assert (result.code, result.json["runs"]) == (1, 0)
    assert "the repository has no folder" in result.json["error"]
