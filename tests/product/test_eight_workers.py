"""Eight scripted workers and the merge queue on one trunk. Of add-git's output they read only JSON."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import agents, queued
from support.queued import JSON, held, land_all
from support.repo import Repo

WORKERS = 8
PAIR = ("heavy_a", "heavy_b")
# Each task, and the one that it waits for.
TASKS = {
    **dict.fromkeys([*PAIR, "failing"]),
    **{f"t{number:02}": None for number in range(12)},
    **{f"t{number:02}": f"t{number - 6:02}" for number in range(12, 19)},
    "after_early": "failing",
    "after_late": "failing",
}


def plan_all(home):
    for slug, earlier in TASKS.items():
        queued.plan(home, slug, depends_on=earlier and f"[ /tasks/{earlier}.md ]")
    home.commit("Plan", hooks=False)


def build(lane):
    """Do the lane's task, knowing only its brief."""
    brief = lane.ok("brief", *JSON).json
    slug = brief["task"]
    code = "HEAVY = 1" if slug in PAIR else ""
    check = "VALUE == 2" if slug == "failing" else "VALUE == 1"
    files = queued.files_of(slug, code, check)
    assert agents.is_denied(lane, "tests/test_weight.py")
    for path in brief["scope"]:
        assert not agents.is_denied(lane, path)
        lane.write(path, files[path])

    run = lane.add_git("run", slug, *JSON, "--", *queued.own_tests(slug)).json
    gate = lane.add_git("gate", slug, "PASS", *JSON).json
    assert gate["ok"] == run["ok"]
    if not gate["ok"]:
        lane.ok("gate", slug, "HARD-STOP", "--reason", f"{run['failed'][0]} fails", *JSON)
    lane.commit(f"Build {slug}")
    return slug


def work(path, over, opened_early):
    """The tasks that this worker has built. With nothing to take, it waits until the trunk moves."""
    home = Repo(path)
    built = [build(Repo(lane)) for lane in opened_early]
    while not over.exists():
        trunk = home.read(".git/refs/heads/main")
        answer = home.add_git("lane", "--next", *JSON).json
        if answer["ok"]:
            built.append(build(Repo(answer["path"])))
            over.with_name(f"built-{built[-1]}").touch()
            continue
        assert "more" in answer, answer
        while home.read(".git/refs/heads/main") == trunk and not over.exists():
            time.sleep(0.1)
    return built


def run_queue(home, workers, folder):
    """Land whenever a worker has finished something, until all that `lane --next` can give is built."""
    landed = []
    seen = 0
    while seen < len(TASKS) - 2 and not any(worker.done() for worker in workers):
        built = len(list(folder.glob("built-*")))
        if built == seen:
            time.sleep(0.1)
            continue
        seen = built
        result = land_all(home)
        assert "error" not in result.json, result.output
        landed += result.json["landed"]
    return landed


@pytest.mark.thorough
def test_eight_workers_finish_24_tasks_beside_the_queue(empty, tmp_path):
    home = queued.start(empty)
    plan_all(home)
    # `lane --next` gives no task whose predecessor is open, so only a lane like this one can be held for that.
    early = queued.open_lane(home, "after_early").path
    over = tmp_path / "over"

    # Each worker is a process that calls add-git within itself. A forked one would inherit the pipes of git cat-file.
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        workers = [pool.submit(work, home.path, over, [early] * (number == 0)) for number in range(WORKERS)]
        try:
            landed = run_queue(home, workers, tmp_path)
        finally:
            over.touch()
    built = [slug for worker in workers for slug in worker.result()]
    last = land_all(home)
    landed += last.json["landed"]

    assert len(TASKS) == 24
    assert sorted(built) == sorted(TASKS.keys() - {"after_late"})
    [culprit] = set(PAIR) - set(landed)
    assert held(last) == {
        culprit: "merged with main, the command fails tests.test_weight::test_weight",
        "failing": "failing has a HARD-STOP",
        "after_early": "it waits for failing, which is held",
    }
    assert set(landed) == set(built) - held(last).keys()
    waiting = home.add_git("lane", "--next", *JSON).json["waiting"]
    assert waiting == [{"task": "after_late", "reason": "it waits for failing"}]
    assert queued.red_positions(home) == []
    assert home.codes("--history") == []
