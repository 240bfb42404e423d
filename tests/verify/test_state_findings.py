"""The findings that one snapshot decides."""

import pytest

TASK = ".add/tasks/price.md"
RECEIPT = ".add/tasks/price.d/runs/1.md"
SPEC = ".add/specs/domain.md"
MARKERS = "<<<<<<< ours\nmine\n=======\nyours\n>>>>>>> theirs\n"
GATE = "act: gate, authority: process, outcome: PASS, receipt: /tasks/price.d/runs/{}.md"


def test_an_engine_made_task_is_quiet_at_every_step(repo):
    for step in (repo.task, repo.freeze, lambda slug: repo.run(slug, 1, test_rounds="fail"), repo.run, repo.gate):
        step("price")
        repo.add_git("sync")
        assert repo.codes() == []


def test_conflict_markers(repo):
    repo.task("price")
    repo.append(TASK, MARKERS)
    found = repo.finding("conflict_markers")
    assert repo.read(TASK).splitlines()[found["line"] - 1] == "<<<<<<< ours"

    repo.edit(TASK, MARKERS, "mine\nyours\n")
    assert repo.errors() == []


@pytest.mark.parametrize("text", [f"```\n{MARKERS}```\n", "Heading\n=======\n"])
def test_what_only_looks_like_a_conflict_is_text(repo, text):
    repo.task("price")
    repo.append(TASK, text)
    assert repo.errors() == []


def test_dependency_cycle(repo):
    repo.task("price", depends_on="[ /tasks/tax.md ]")
    repo.task("tax", needs="[ /tasks/price.md#gives ]")
    assert "price -> tax -> price" in repo.finding("dependency_cycle")["message"]

    repo.drop_lines(TASK, "depends_on")
    assert repo.errors() == []


def test_a_diamond_is_no_cycle(repo):
    repo.task("base")
    repo.task("left", depends_on="[ /tasks/base.md ]")
    repo.task("top", depends_on="[ /tasks/left.md, /tasks/base.md ]", needs="[ /tasks/base.md ]")
    assert repo.errors() == []


def test_duplicate_lesson_id(repo):
    for lens in ("ddd", "ddd", "sdd"):
        repo.engine("learn", lens, f"lesson {len(repo.read(SPEC))}", "--evidence", "/PROJECT.md")
    assert repo.errors() == []

    repo.edit(SPEC, "· D2 ·", "· D1 ·")
    found = repo.finding("duplicate_lesson_id")
    assert found["fix"] == "call this one D3, and set delta_seq to 3"

    line = repo.read(SPEC).splitlines()[found["line"] - 1]
    repo.edit(SPEC, line, line.replace("D1", "D3"))
    assert repo.errors() == []


@pytest.mark.parametrize("spelling", ["done", "Done", '"done"', "done  # really"])
def test_done_without_gate(repo, spelling):
    repo.task("price")
    repo.edit(TASK, "status: direction", f"status: {spelling}")
    assert "it has no gate" in repo.finding("done_without_gate")["message"]


def test_done_without_gate_is_cured_by_its_fix(repo):
    repo.task("price")
    repo.type_done("price")
    repo.cure(repo.finding("done_without_gate")["fix"])
    assert repo.errors() == []


def test_a_hard_stop_on_a_done_task_leaves_it_without_a_gate(repo):
    repo.done_task("price")
    repo.gate("price", "HARD-STOP")
    assert "HARD-STOP" in repo.finding("done_without_gate")["message"]


def test_an_override_closes_with_a_warning(repo):
    repo.done_task("price")
    repo.gate("price", "HARD-STOP")
    repo.stamp("price", 'act: done, override: "the shop opens today"')
    found = repo.finding("done_without_gate")
    assert found["severity"] == "warn"
    assert "the shop opens today" in found["message"]


def test_a_refreeze_that_changes_nothing_keeps_the_gate(repo):
    repo.done_task("price")
    repo.freeze("price")
    assert repo.errors() == []


def test_contract_drift(repo):
    repo.done_task("price")
    repo.edit(TASK, "rounds down", "rounds somehow")
    repo.cure(repo.finding("contract_drift")["fix"])
    assert repo.errors() == []


def test_prose_outside_the_contract_may_change(repo):
    repo.done_task("price")
    repo.edit(TASK, "one function", "two functions")
    repo.edit(TASK, "\n", "  \r\n")
    assert repo.errors() == []


def test_a_task_sent_back_to_direction_may_change_its_contract(repo):
    repo.done_task("price")
    repo.engine("reopen", "price", "--to", "direction", "--reason", "rethink")
    repo.edit(TASK, "rounds down", "rounds up")
    assert repo.errors() == []


def test_receipt_missing(repo):
    repo.done_task("price")
    repo.commit()
    repo.remove(RECEIPT)
    repo.commit()
    repo.cure(repo.finding("receipt_missing")["fix"])
    assert repo.errors() == []


def test_evidence_untracked_is_said_once(repo):
    repo.append(".gitignore", "runs/\n")
    repo.done_task("price")
    repo.done_task("tax")
    repo.add_git("sync")
    repo.commit()
    assert [found["code"] for found in repo.findings("--rev", "HEAD") if found["severity"] != "info"] == [
        "evidence_untracked"
    ]

    repo.edit(".gitignore", "runs/\n", "")
    assert repo.lacks("evidence_untracked")


def test_receipt_mismatch(repo):
    repo.task("price")
    repo.freeze("price")
    repo.run("price", 1)
    repo.edit(TASK, "outcome: FAIL", "outcome: PASS")
    assert "exit 1" in repo.finding("receipt_mismatch")["message"]

    repo.edit(TASK, "outcome: PASS", "outcome: FAIL")
    assert repo.errors() == []


def test_another_tasks_receipt_is_a_mismatch(repo):
    repo.done_task("price")
    repo.task("tax")
    repo.stamp("tax", GATE.format(1))
    assert "the receipt of price" in repo.finding("receipt_mismatch")["message"]


@pytest.mark.parametrize(
    ("exit", "outcomes", "said"),
    [(1, {}, "did not pass"), (0, {"test_negative": "skip"}, "no passing check covers R:NEGATIVE")],
)
def test_gate_unproven(repo, exit, outcomes, said):
    repo.task("price")
    repo.freeze("price")
    repo.run("price", exit, **outcomes)
    repo.stamp("price", GATE.format(1))
    repo.type_done("price")
    found = repo.finding("gate_unproven")
    assert said in found["message"]

    repo.cure(found["fix"])
    assert repo.errors() == []


def test_check_unreported(repo):
    repo.task("price")
    repo.edit(TASK, "- test_negative", "- test_more · covers: M1 · 2.5 gives 2\n- test_negative")
    repo.finish("price")
    found = repo.finding("check_unreported")
    assert found["severity"] == "warn"
    assert "test_more was not reported" in found["message"]

    repo.reported = {"test_more": "pass"}
    repo.cure(found["fix"])
    assert repo.lacks("check_unreported")


def test_covers_coarse(repo):
    repo.task("price", depth="quick")
    repo.drop_lines(TASK, "- M1 ")
    repo.drop_lines(TASK, "- R:NEGATIVE ")
    repo.edit(TASK, "covers: M1", "covers: goal")
    repo.edit(TASK, "covers: R:NEGATIVE", "covers: G1")
    repo.freeze("price")
    repo.engine("run", "price", "--", "true")
    repo.gate("price")
    found = repo.finding("covers_coarse")
    assert found["severity"] == "info"

    repo.cure(found["fix"])
    assert repo.lacks("covers_coarse")
    assert repo.errors() == []


def test_a_hand_written_receipt_proves_its_checks(repo):
    repo.task("price", scope="")
    checks = "".join(f"    - {{ id: {test}, outcome: pass }}\n" for test in ("test_rounds", "test_negative"))
    head = "---\ntype: Run\nruntime: process\ntask: /tasks/price.md\n"
    repo.write(RECEIPT, f"{head}receipt:\n  exit: 0\n  passed: 2\n  checks:\n{checks}---\n")
    repo.stamp("price", "act: freeze, authority: plan")
    repo.stamp("price", GATE.format(1))
    repo.type_done("price")
    assert repo.errors() == []


def test_an_unreadable_node_hides_no_other_finding(repo):
    repo.task("price")
    repo.type_done("price")
    repo.write(".add/tasks/broken.md", "---\nscope: [a\n---\n")
    assert repo.errors() == ["done_without_gate", "missing_frontmatter"]
