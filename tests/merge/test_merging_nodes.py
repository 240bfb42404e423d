"""Nodes through real merges."""

import re

import pytest
from support.branches import cite_a_new_lesson, diverge, learn, lesson_ids

SPEC = ".add/specs/domain.md"
MILESTONE = ".add/milestones/launch.md"
TASK = ".add/tasks/price.md"
SLUGS = ("price", "tax", "fee", "tip")


@pytest.mark.rotated
@pytest.mark.parametrize("join", ["merge", "rebase"])
def test_four_worktrees_join_with_no_stop(installed, join):
    installed.engine("new", "Milestone", "launch")
    installed.edit(MILESTONE, "- [ ] <criterion>   (← <task>)\n", "".join(f"- [ ] {slug} works\n" for slug in SLUGS))
    installed.commit()
    lanes = [installed.worktree(slug) for slug in SLUGS]
    for number, (slug, lane) in enumerate(zip(SLUGS, lanes, strict=True), 1):
        lane.done_task(slug, milestone="launch")
        lane.commit()
        lane.engine("check", "launch", str(number), "--by", "ann")
        learn(lane, slug)
        lane.commit()

    for slug, lane in zip(SLUGS, lanes, strict=True):
        if join == "rebase":
            lane.git("rebase", "main")
        installed.git("merge", slug)

    spec = installed.show(SPEC)
    assert lesson_ids(spec) == dict(zip(SLUGS, ("D1", "D2", "D3", "D4"), strict=True))
    assert "open_deltas: 4\n" in spec
    assert "delta_seq: 4\n" in spec
    assert installed.show(MILESTONE).count("- [x]") == 4
    assert installed.codes("--history") == []
    installed.assert_compiled_exactly()
    installed.engine("doctor", "--sync")
    assert installed.git("diff", "--", "*.md").stdout == ""


def test_pass_against_hard_stop_stops_with_both_sides_visible(installed):
    installed.task("price")
    installed.freeze("price")
    installed.run("price")
    diverge(installed, lambda: installed.gate("price"), lambda: installed.gate("price", "HARD-STOP"))

    said = installed.git("merge", "main", check=False).output

    assert "gate PASS against gate HARD-STOP" in said
    assert re.search(r"<{7}.*\n.*outcome: PASS.*\n={7}\n.*outcome: HARD-STOP.*\n>{7}", installed.read(TASK))
    assert installed.git("diff", "--name-only", "--diff-filter=U").stdout == f"{TASK}\n"


def test_two_edits_of_one_contract_stop(installed):
    installed.task("price")
    diverge(
        installed,
        lambda: installed.edit(TASK, "rounds down", "rounds up"),
        lambda: installed.edit(TASK, "-1 is refused", "-2 is refused"),
    )
    assert installed.git("merge", "main", check=False).code == 1
    assert all(words in installed.read(TASK) for words in ("rounds up", "rounds down", "-1 is", "-2 is"))


@pytest.mark.parametrize("fault", ["broken frontmatter", "no program"])
def test_both_sides_survive_between_markers(installed, fault, monkeypatch):
    installed.task("price")
    mine = '"Mine' if fault == "broken frontmatter" else "Mine"
    installed.git("config", "core.hooksPath", "/dev/null")
    diverge(
        installed, lambda: installed.edit(TASK, "The price", mine), lambda: installed.edit(TASK, "The price", "Yours")
    )
    if fault == "no program":
        installed.git("config", "add-git.executable", "/deleted/venv/add-git")
        monkeypatch.setenv("PATH", "/usr/bin:/bin")

    assert installed.git("merge", "main", check=False).code == 1
    assert re.search(rf"<{{7}}.*\ntitle: {mine}\n={{7}}\ntitle: Yours\n>{{7}}", installed.read(TASK))


def test_unknown_keys_comments_and_removals_hold(installed):
    installed.task("price", scope="\n  - src/price\n  - lib")
    diverge(
        installed,
        lambda: installed.edit(TASK, "  - lib\n", "# no lib\nx-owner: ann\n"),
        lambda: installed.edit(TASK, "  - lib\n", "  - lib\n  - docs\n"),
    )
    installed.git("merge", "main")
    assert "  - src/price\n  - docs\n# no lib\nx-owner: ann\n" in installed.show(TASK)


def test_two_tasks_under_one_name_are_not_blended(installed):
    diverge(installed, lambda: installed.task("price", depth="deep"), lambda: installed.task("price", kind="fix"))
    installed.git("merge", "main", check=False)
    result = installed.add_git("resolve")
    assert result.code == 1
    assert "both sides added this file" in result.stdout
    assert "depth: deep\n=======\nkind: fix\n" in installed.read(TASK)


@pytest.mark.parametrize(("on", "other"), [("work", "main"), ("main", "work")])
def test_the_trunks_lesson_keeps_its_id_and_citations_follow(installed, on, other):
    diverge(installed, lambda: cite_a_new_lesson(installed), lambda: learn(installed, "trunks"))
    installed.switch(on)

    installed.git("merge", other)

    assert lesson_ids(installed.show(SPEC)) == {"trunks": "D1", "mine": "D2"}
    assert "domain.md#D2" in installed.show(TASK)
    assert installed.errors("--history") == []
    installed.assert_compiled_exactly()


def test_a_rebase_names_a_citation_that_it_left_behind(installed):
    diverge(installed, lambda: cite_a_new_lesson(installed), lambda: learn(installed, "trunks"))
    said = installed.git("rebase", "main").stderr
    assert "warn[citation_moved]" in said
    assert "fix: cite D2 here" in said


def test_with_compiled_trunk_a_merge_button_meets_no_conflict(installed):
    installed.write(".add-git.yaml", "compiled: trunk\n")
    installed.land()
    for slug in ("price", "tax"):
        installed.switch(slug, "main")
        installed.done_task(slug)
        installed.git("restore", ".add/index.md", ".add/graph.json")
        installed.commit()
        assert installed.codes("--base", "main") == []
    installed.switch("main")
    host = installed.clone("host")

    host.git("merge", "origin/price")
    host.git("merge", "origin/tax")

    assert host.codes("--base", "HEAD") == ["compiled_stale"]
    host.add_git("sync")
    host.commit("Recompile")
    host.assert_compiled_exactly()
