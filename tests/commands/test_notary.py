"""init, new, freeze, gate, reopen, drop and learn."""

import re

import pytest
import yaml

TASK, CODE, MILESTONE, SPEC = (
    ".add/tasks/price.md",
    "src/price/code.py",
    ".add/milestones/launch.md",
    ".add/specs/domain.md",
)
PERSON = ("--by", "bob", "--authority", "human")


def run(repo, slug="price", exit=0, **outcomes):
    return repo.add_git("run", slug, "--", *repo.test_command(exit, **outcomes))


@pytest.fixture
def frozen(repo):
    repo.task("price")
    repo.ok("freeze", "price")
    return repo


def test_init_writes_eight_files_ignores_the_graph_and_never_overwrites(empty):
    empty.ok("init")
    assert len(list((empty.path / ".add").rglob("*.md"))) == 8
    assert empty.git("check-ignore", ".add/graph.json").code == 0
    assert empty.codes() == []

    empty.append(".add/PROJECT.md", "Mine.\n")
    empty.remove(SPEC)
    assert empty.ok("init").stdout.splitlines()[0] == f"wrote {SPEC}"
    assert empty.read(".add/PROJECT.md").endswith("Mine.\n")


def test_all_that_add_git_writes_is_yaml_and_reads_alike_in_the_engine(empty):
    awkward = 'fix: "a" thing # not a comment, é'
    empty.ok("init", "--goal", awkward)
    empty.write(".add/.gitignore", "")
    empty.ok("new", "milestone", "launch", "--depth", "deep")
    for kind in ("persona", "prompt"):
        empty.ok("new", kind, "someone")
    for depth in ("quick", "standard", "deep"):
        empty.ok(
            "new", "task", depth, "--depth", depth, "--title", awkward, "--milestone", "launch", "--scope", "**/x.py"
        )
    empty.task("price", scope='[ src/price, "app/[id]/my page.tsx" ]', needs="[ /tasks/quick.md#gives ]", rails="tests")
    empty.ok("freeze", "price")
    run(empty, exit=1, test_rounds="fail")
    empty.ok("gate", "price", "HARD-STOP", "--reason", f"{awkward}\nit's {{two}} lines")
    empty.freeze_run_gate("price")
    empty.ok("learn", "ddd", awkward, "--evidence", "/tasks/price.md")
    empty.ok("reopen", "price", "--to", "build", "--reason", awkward)
    empty.ok("drop", "deep", "--reason", awkward)
    empty.ok("sync")
    empty.commit()

    for path in (empty.path / ".add").rglob("*.md"):
        assert path.name == "log.md" or isinstance(yaml.safe_load(path.read_text().split("\n---\n")[0]), dict)
    assert not re.search(r"^\s*error", empty.engine("doctor").output, re.M)
    assert empty.errors() == []
    empty.assert_compiled_exactly()


def test_add_git_freezes_and_runs_and_the_engine_gates(frozen):
    frozen.engine("brief", "price")
    run(frozen)
    frozen.gate("price")
    assert ("status: done" in frozen.read(TASK), frozen.errors()) == (True, [])


def test_the_engine_freezes_and_runs_and_add_git_gates(repo):
    repo.task("price")
    repo.freeze("price")
    repo.run("price")
    repo.ok("gate", "price", "PASS")
    assert re.search(
        r"## EVIDENCE\nreceipt: runs/1.md\ngate: PASS by Ann on \S+\nscope: fresh, 1 file\n", repo.read(TASK)
    )
    assert repo.errors() == []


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
        (["run", "price", "--", "no-such-program"], "cannot start"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(frozen, args, said):
    assert said in frozen.refused(*args)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rounds down", "<what it does>", "<what it does> is still a placeholder"),
        ("covers: R:NEGATIVE", "covers: M1", "R:NEGATIVE is in no check"),
        ("covers: M1", "covers: M1, goal", "`goal`, which is no referent"),
        ("- test_negative", "- two words · covers: M1 · x\n- test_negative", "this check cannot be read"),
        ("scope:", "sensitivity: data\nscope:", "its floor is plan"),
    ],
)
def test_freeze_refuses(repo, old, new, said):
    repo.task("price")
    repo.edit(TASK, old, new)
    assert said in repo.refused("freeze", "price")


def test_a_scaffold_cannot_be_frozen(repo):
    repo.ok("new", "task", "fee")
    assert ".add/tasks/fee.md:" in repo.refused("freeze", "fee")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda repo: run(repo, exit=1), "did not pass"),
        (lambda repo: run(repo, test_rounds="skip"), "test_rounds did not pass"),
        (lambda repo: repo.ok("run", "price", "--", "true"), "names no tests"),
        (lambda repo: repo.write("src/price/new.py", ""), "added    src/price/new.py"),
        (lambda repo: repo.edit(TASK, "rounds down", "rounds"), "contract has changed"),
        (
            lambda repo: (repo.edit(TASK, "rounds down", "rounds"), repo.ok("freeze", "price")),
            "older than the contract",
        ),
    ],
)
def test_a_pass_is_refused_and_its_fix_earns_it(frozen, spoil, said):
    run(frozen)
    spoil(frozen)
    assert said in frozen.refused("gate", "price", "PASS")
    for _ in range(3):
        if (result := frozen.add_git("gate", "price", "PASS")).code:
            frozen.cure(result.stderr.partition("fix: ")[2].replace("--junit <report.xml>", ""))
    assert ("status: done" in frozen.read(TASK), frozen.errors()) == (True, [])


def test_a_scope_that_was_narrowed_before_any_commit_is_caught_by_the_pin(repo):
    repo.land()
    repo.task("price", scope="[ src/price, lib ]")
    repo.ok("freeze", "price")
    repo.edit(TASK, "[ src/price, lib ]", "[ src/price ]")
    run(repo)
    assert "the scope has lost lib" in repo.refused("gate", "price", "PASS")


def test_above_the_process_floor_nothing_is_assumed(repo):
    repo.task("price", sensitivity="security")
    assert "needs a name" in repo.refused("freeze", "price", "--authority", "human")
    repo.ok("freeze", "price", *PERSON)
    run(repo)
    assert "never assumed" in repo.refused("gate", "price", "PASS", "--by", "bob")
    assert "only a PASS" in repo.refused("gate", "price", "RISK-ACCEPTED", "--reason", "late", *PERSON)
    repo.ok("gate", "price", "PASS", *PERSON)


def test_a_hard_stop_takes_a_done_task_back(frozen):
    frozen.freeze_run_gate("price")
    frozen.ok("gate", "price", "hard-stop", "--reason", "it rounds up")
    assert ("status: build" in frozen.read(TASK), frozen.errors()) == (True, [])


def test_a_refreeze_that_moves_gives_reopens_the_task_and_names_its_dependents(frozen):
    frozen.freeze_run_gate("price")
    frozen.task("tax", needs="[ /tasks/price.md ]")
    frozen.freeze_run_gate("tax")
    frozen.commit()
    frozen.edit(TASK, "returns cents", "returns euros")

    said = frozen.ok("freeze", "price").stdout

    assert ("reopened" in said, "stale: tax needs tasks/price.md#gives" in said) == (True, True)
    assert frozen.add_git("stale", "--format", "json").json["dependents"][0]["old"] == "S1 price(x) returns cents"


def test_a_pin_shows_a_stale_need_that_a_squash_would_hide(repo):
    repo.task("tax")
    repo.land()
    repo.task("price", needs="[ /tasks/tax.md#gives ]")
    repo.freeze_run_gate("price")
    repo.edit(".add/tasks/tax.md", "returns cents", "returns euros")
    repo.commit()
    assert repo.errors("--base", "main") == ["gate_on_stale_needs"]
    assert "has changed" in repo.refused("gate", "price", "PASS")


def test_a_provider_that_a_done_task_needs_is_not_dropped(frozen):
    frozen.task("tax", needs="[ /tasks/price.md ]")
    frozen.freeze_run_gate("tax")
    frozen.land()
    assert "dependent_unverified" in frozen.refused("drop", "price", "--reason", "unwanted")


def test_an_explore_task_passes_on_its_findings(repo):
    repo.ok("new", "task", "survey", "--kind", "explore", "--goal", "know the market")
    repo.ok("freeze", "survey")
    assert "no findings" in repo.refused("gate", "survey", "PASS")
    repo.edit(".add/tasks/survey.md", "## FINDINGS\n", "## FINDINGS\n- prices end in 9 (source: the till)\n")
    repo.ok("gate", "survey", "PASS")
    assert repo.errors("--history") == []


def test_a_milestone_closes_once_its_criteria_and_tasks_are_settled(repo):
    repo.ok("new", "milestone", "launch")
    repo.drop_lines(MILESTONE, "- [ ]")
    repo.edit(MILESTONE, "## EXIT\n", "## EXIT\n- [ ] prices round\n- [ ] ~~tax is due~~ 2026-12-01\n")
    for slug in ("price", "tax"):
        repo.task(slug, milestone="launch")
    said = repo.refused("gate", "launch", "PASS")
    assert all(words in said for words in ("`prices round` is not met", "its task price", "its task tax"))

    repo.edit(MILESTONE, "[ ] prices", "[x] prices")
    repo.freeze_run_gate("price")
    repo.ok("drop", "tax", "--reason", "later")
    repo.ok("gate", "launch", "PASS")

    close = repo.read(MILESTONE).partition("## CLOSE")[2]
    assert ("(/tasks/price.d/runs/1.md)" in close, "- tax: dropped" in close, repo.errors()) == (True, True, [])


def test_numbers_are_unused_in_every_worktree_and_branch(frozen):
    frozen.commit()
    for place in (frozen.worktree("committed"), frozen.worktree("uncommitted"), frozen):
        run(place)
        place.ok("learn", "domain", place.path.name, "--evidence", "/PROJECT.md")
        if place.path.name == "committed":
            place.commit()
            frozen.git("worktree", "remove", place.path)
    assert ("runs/3.md" in frozen.read(TASK), "· D3 ·" in frozen.read(SPEC), "<what" in frozen.read(SPEC)) == (
        True,
        True,
        False,
    )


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
    assert ("Status: done # for now" in after, after.count("\n"), after[-10:]) == (
        True,
        after.count("\r\n"),
        "## LESSONS",
    )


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


def test_shell_completion_knows_the_slugs(frozen):
    given = "_ADD_GIT_COMPLETE=complete_bash", "COMP_WORDS=add-git gate pr", "COMP_CWORD=2"
    assert frozen.sh("env", *given, "add-git").stdout == "price\n"


def test_a_persons_lines_under_evidence_stay(frozen):
    notes = "scope: we also tried it by hand\n  on a phone\ngate: waiting for legal\n"
    frozen.edit(TASK, "## EVIDENCE\n", f"## EVIDENCE\nreceipt: <runs/<n>.md>\n{notes}")
    for _ in range(2):
        frozen.freeze_run_gate("price")
    assert re.search(
        f"## EVIDENCE\nreceipt: runs/2.md\n{notes}gate: PASS.*\nscope: fresh, 1 file\n\n", frozen.read(TASK)
    )


def test_a_floor_cannot_be_lowered_before_the_freeze_is_committed(repo):
    repo.land()
    repo.task("price", sensitivity="security")
    repo.ok("freeze", "price", *PERSON)
    run(repo)
    repo.drop_lines(TASK, "sensitivity: security\n")
    assert "sensitivity was lowered" in repo.refused("gate", "price", "PASS")
