"""How the verbs write to a node, and that they write nothing when they refuse."""

import pytest
import yaml

TASK = ".add/tasks/price.md"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["new", "task", "Bad Slug"], "add-git new task bad-slug"),
        (["new", "task", "../escape"], "is no slug"),
        (["new", "task", "price"], "is there already"),
        (["new", "task", "tax", "--milestone", "nope"], "there is no milestone"),
        (["freeze", "prise"], "did you mean `price`?"),
        (["gate", "price", "PASS"], "no run is on record"),
        (["gate", "price", "HARD-STOP"], "needs a reason"),
        (["drop", "price", "--reason", " "], "the reason is empty"),
        (["learn", "dd", "x", "--evidence", "y"], "did you mean"),
        (["run", "price", "true"], "must follow `--`"),
        (["run", "price", "pytest", "-q"], "must follow `--`"),
        (["prove", "python", "-m", "pytest"], "must follow `--`"),
        (["land", "--", "npm", "test"], "land takes a task or --all"),
        (["run", "price", "--", "no-such-program"], "cannot start"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(frozen, args, said):
    assert said in frozen.refused(*args)


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_a_write_touches_only_its_own_lines_and_keeps_the_line_ends(repo, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    repo.task("price", owner="'ann'   # ask first")
    text = "\ufeff" + repo.read(TASK).replace("status: direction", "Status:  direction # for now").replace("\n", "\r\n")
    repo.write(TASK, text.rstrip())
    repo.commit()

    repo.freeze_run_gate("price")

    after = repo.read(TASK)
    gone = [line for line in text.rstrip().split("\r\n") if line not in after.split("\r\n")]
    assert gone == ["Status:  direction # for now", "verified: []"]
    assert "Status: done # for now" in after
    assert after.count("\n") == after.count("\r\n")
    assert after[-10:] == "## LESSONS"


@pytest.mark.parametrize(
    "spelling",
    ["", "verified:\n", "verified: [ { by: a, act: brief } ]  # old\n", "verified:\n- { by: a, act: brief }\n"],
)
def test_a_stamp_is_appended_to_any_spelling_of_the_list(repo, spelling):
    repo.task("price")
    repo.edit(TASK, "verified: []\n", spelling)
    repo.ok("freeze", "price")
    stamps = yaml.safe_load(repo.read(TASK).split("\n---\n")[0])["verified"]
    assert [stamp["act"] for stamp in stamps] == ["brief"] * ("brief" in spelling) + ["freeze"]
    assert ("# old" in repo.read(TASK)) == ("# old" in spelling)
