import pytest

RUNS = ".add/tasks/price.d/runs"
MILESTONE = "---\ntype: Milestone\ntitle: Wave\ngoal: sell\nstatus: active\n---\n## EXIT\n"


def found(repo):
    return [(each["code"], each["path"]) for each in repo.findings(command="check")]


def message(repo, code):
    return repo.finding(code, command="check")["message"]


def test_what_add_git_writes_has_no_info(empty):
    empty.ok("init")
    empty.ok("install")
    for kind in ("milestone", "persona", "prompt", "task"):
        empty.ok("new", kind, f"a-{kind}")
    empty.ok("new", "task", "deep", "--depth", "deep", "--kind", "explore")
    empty.task("price")
    empty.freeze_run_gate("price")
    empty.ok("drop", "deep", "--reason", "not needed")

    assert found(empty) == []


@pytest.mark.parametrize(
    ("path", "good", "bad", "said"),
    [
        ("tasks/price.md", "depth: Deep", "depth: dep", "did you mean `deep`?"),
        ("tasks/price.md", "kind: release", "kind: feat", "did you mean `feature`?"),
        ("specs/domain.md", "lens: ", "lens: x", "is not a lens"),
        ("index.md", 'abf_version: "1.', 'abf_version: "10.', "add-git reads 1.x"),
    ],
)
def test_an_unknown_value_is_named_with_the_nearest(repo, path, good, bad, said):
    repo.task("price", depth="Deep", kind="release")
    before = found(repo)
    repo.edit(f".add/{path}", good, bad)

    assert before == []
    assert said in message(repo, "unknown_value")


def test_a_bundle_has_one_project(repo):
    project = repo.read(".add/PROJECT.md")

    repo.write(".add/OTHER.md", project)
    assert found(repo) == [("bundle_shape", ".add/OTHER.md")]

    repo.remove(".add/PROJECT.md")
    assert repo.lacks("bundle_shape", command="check")

    repo.remove(".add/OTHER.md")
    assert message(repo, "bundle_shape") == "the bundle has no Project"


def test_a_node_lies_in_its_types_folder(repo):
    repo.write(".add/tasks/wave.md", MILESTONE)
    assert message(repo, "bundle_shape") == "this Milestone is not in milestones/"

    repo.remove(".add/tasks/wave.md")
    repo.write(".add/milestones/wave.md", MILESTONE)
    assert found(repo) == []


def test_a_card_may_have_ten_lines_and_blank_ones(repo):
    repo.task("price")
    repo.edit(".add/tasks/price.md", "## CARD\n", "## CARD\n" + "more\n\n" * 8)

    assert found(repo) == []


def test_a_criterion_names_tasks_that_are_there(repo):
    repo.task("price")
    lines = [
        "- [ ] both (← `price`, tax)",
        "- [x] by its path (← /tasks/price.md)",
        "- [ ] prose (← all the tasks)",
        "- [ ] ~~given up (← tip)~~ 2026-09-01",
    ]
    repo.write(".add/milestones/wave.md", (MILESTONE + "\n".join(lines)).replace("\n", "\r\n"))

    [finding] = repo.findings(command="check")
    repo.task("tax")

    assert finding["code"] == "criterion_unmapped"
    assert finding["line"] == 8
    assert "`tax`" in finding["message"]
    assert found(repo) == []


def test_an_orphan_receipt_is_reported_and_is_not_the_latest(frozen):
    frozen.record_run("price")
    green = frozen.read(f"{RUNS}/1.md")
    frozen.record_run("price", exit=1)
    frozen.write(f"{RUNS}/3.md", green)

    assert found(frozen) == [("orphan_receipt", f"{RUNS}/3.md")]
    assert "runs/2.md did not pass" in frozen.refused("gate", "price", "PASS")

    frozen.remove(f"{RUNS}/3.md")
    assert found(frozen) == []


def test_a_run_of_the_engine_is_gated_beside_an_orphan(repo):
    repo.task("price")
    repo.freeze("price")
    repo.run("price")
    repo.write(f"{RUNS}/9.md", repo.read(f"{RUNS}/1.md"))

    gated = repo.ok("gate", "price", "PASS", "--format", "json").json

    assert gated["stamp"]["receipt"] == "/tasks/price.d/runs/1.md"


def test_they_stop_no_commit_and_pass_strict(installed):
    installed.switch("work", "main")
    installed.task("price", kind="feat")
    installed.edit(".add/tasks/price.md", "## CARD\n", "## CARD\n" + "more\n" * 9)
    installed.write(".add/wave.md", f"{MILESTONE}- [ ] taxed (← tax)\n")
    installed.write(f"{RUNS}/1.md", "---\ntype: Run\nruntime: process\nreceipt: { exit: 0 }\n---\n")

    committed = installed.commit()
    infos = ["bundle_shape", "card_too_long", "criterion_unmapped", "orphan_receipt", "unknown_value"]

    assert committed.output == ""
    assert installed.codes("--strict", severity=["info"]) == infos
    assert installed.add_git("verify", "--strict").code == 0
