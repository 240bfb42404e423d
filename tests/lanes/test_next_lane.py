"""`lane --next` and `.worktreeinclude`."""

import json
import subprocess

from support.lanes import build
from support.repo import Repo

NEXT = ("lane", "--next", "--format", "json")


def take(repo):
    return repo.ok(*NEXT).json["task"]


def none_left(repo):
    result = repo.add_git(*NEXT)
    assert result.code == 1, result.output
    return result.json


def test_oldest_task_goes_first_and_a_successor_waits_for_the_landing(repo):
    repo.task("price")
    repo.commit()
    repo.task("early", depends_on="[ /tasks/price.md ]")
    repo.task("fee")
    repo.commit()

    assert take(repo) == "price"
    assert take(repo) == "fee"
    assert none_left(repo)["waiting"] == [{"task": "early", "reason": "it waits for price"}]
    assert none_left(repo)["more"] is True
    repo.ok("install")
    repo.commit()
    build(repo, "price")
    repo.ok("land", "price")
    assert take(repo) == "early"
    assert none_left(repo)["more"] is False


def test_overlap_with_a_live_lane_holds_a_task_back_but_a_shared_file_does_not(repo):
    repo.write(".add-git.yaml", "shared: [package-lock.json]\n")
    repo.task("a", scope="[ src/a, package-lock.json ]")
    repo.task("b", scope="[ src/a/*.py ]")
    repo.task("c", scope="[ src/c, package-lock.json ]")
    repo.commit()

    assert take(repo) == "a"
    assert take(repo) == "c"
    assert none_left(repo)["waiting"] == [{"task": "b", "reason": "its scope overlaps that of a"}]


def test_scope_that_a_lane_has_widened_counts(repo):
    repo.task("a")
    repo.task("b")
    repo.commit()
    lane = Repo(repo.ok(*NEXT).json["path"])
    lane.edit(".add/tasks/a.md", "[ src/a ]", "[ src/a, src/b ]")
    lane.commit(hooks=False)

    assert none_left(repo)["more"] is True


def test_lane_that_was_opened_early_does_not_hold_back_its_predecessor(repo):
    repo.task("a")
    repo.task("b", scope="[ src/a ]", depends_on="[ /tasks/a.md ]")
    repo.commit()
    lane = Repo(repo.ok("lane", "b", "--format", "json").json["path"])

    assert take(lane) == "a"


def test_pushed_lane_is_taken_and_a_cycle_never_becomes_ready(repo):
    repo.task("a")
    repo.task("b", depends_on="[ /tasks/c.md ]")
    repo.task("c", depends_on="[ /tasks/b.md ]")
    repo.commit()
    repo.with_origin()
    repo.git("push", "-q", "origin", "main:refs/heads/task/a")

    assert none_left(repo)["more"] is False


def test_callers_at_the_same_moment_get_different_tasks(repo):
    for slug in "abc":
        repo.task(slug)
    repo.commit()

    callers = [subprocess.Popen(["add-git", *NEXT], cwd=repo.path, stdout=subprocess.PIPE) for _ in range(4)]
    answers = [json.loads(caller.communicate()[0]) for caller in callers]

    assert sorted(answer.get("task", "none") for answer in answers) == ["a", "b", "c", "none"], answers


def test_ticket_that_has_landed_is_not_taken_again(empty):
    first = {"id": "T2", "title": "x", "body": "x", "scope": ["a/**"], "edges": [{"to": "T1"}]}
    second = {"id": "T1", "title": "x", "body": "x", "scope": ["b/**"]}
    empty.write(".adlc/tickets.json", json.dumps({"tickets": [first, second]}))
    empty.commit()
    lane = Repo(empty.ok(*NEXT).json["path"])
    lane.write("a/code.py", "")
    lane.commit(hooks=False)
    assert none_left(empty)["more"] is True

    empty.ok("land", "T2", "--", "true")

    assert take(empty) == "T1"


def test_cards_are_taken_in_their_order(empty):
    empty.write(".gitignore", ".ade/\n")
    empty.commit()
    cards = [{"id": "c2", "paths": ["a/*"]}, {"id": "c1", "paths": ["a/*.py"]}, {"id": "c3", "paths": ["b/*"]}]
    common = {"type": "card", "status": "open", "at": "2026-01-01"}
    empty.write(".ade/records.jsonl", "".join(json.dumps(common | card) + "\n" for card in cards))

    assert take(empty) == "c2"
    assert take(empty) == "c3"


def test_new_lane_gets_only_the_ignored_files_that_are_named(repo, tmp_path):
    repo.task("a")
    repo.write(".gitignore", "*.env\nconf/\nbuild/\n")
    repo.write("kept.env", "tracked")
    repo.git("add", "-f", "kept.env")
    repo.commit()
    repo.git("rm", "-q", "--cached", "kept.env")
    repo.append(".gitignore", "late\n")
    repo.write(".worktreeinclude", "*.env\r\n!no.env\r\nconf/\r\nnotes\r\nlate")
    for path in ("é.env", "no.env", "kept.env", "conf/deep/key", "build/out", "notes", "late"):
        repo.write(path, "mine")
    (tmp_path / "outside").write_text("secret")
    (repo.path / "out.env").symlink_to(tmp_path / "outside")
    (repo.path / "in.env").symlink_to("é.env")

    opened = repo.ok(*NEXT).json

    lane = Repo(opened["path"])
    ignored = lane.git("ls-files", "-z", "--others").stdout.split("\0")
    assert {path for path in ignored if path and not path.startswith(".add/")} == {"é.env", "in.env", "conf/deep/key"}
    assert lane.read("kept.env") == "tracked"
    assert "warning: out.env was not copied: it is a link that would lead out of the lane" in opened["notes"]
