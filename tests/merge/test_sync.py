import pytest

INDEX = ".add/index.md"
LOG = ".add/log.md"
GRAPH = ".add/graph.json"

ODD_NODES = {
    "tasks/a.md": 'type: Task\ntitle: "A [x] — é \\"q\\"" # c\nstatus: todo\nsensitivity: data\nmilestone: wave\n'
    "supersedes: [ b.md, nope ]\nneeds:\n  - tasks/b.md#gives\n  - b.md#zip\ndepends_on: [/tasks/b.md, /tasks/b.md]\n"
    "relations:\n  - D1 refines /specs/system.md#S1\nempty:\nq: 'it''s'\nr: it's #1\n"
    "nest:\n  a:\n    c: [1, 2]\ngoal: >\n  a\n  b",
    "tasks/b.md": "type: Task\ndepth: deep\nmilestone: gone",
    "tasks/a-b.md": "type: Task\ntitle: fix: a thing",
    "tasks/sub.md": "type: Task\nneeds: ./a.md",
    "tasks/sub/c.md": "type: Task\nneeds: ../a.md",
    "tasks/Über uns.md": "type: Task\nrelates_to: /index.md",
    "milestones/bare.md": "type: Milestone\ntasks: [a, /tasks/a.md]",
    "specs/extra.md": "type: Spec\ntitle: Extra",
    "personas/plain.md": "type: Persona\nname: Plain",
    "prompts/ask.md": "type: Prompt\ntitle: Ask\nfills: x",
    "tasks/a.d/runs/1.md": "type: Run\nreceipt:\n  passed: 14\n  failed:\n    - a\n"
    "  checks:\n    - { id: a, outcome: pass }",
}


def test_index_and_graph_are_the_engines_byte_for_byte(repo):
    repo.engine("new", "Milestone", "wave")
    repo.engine("new", "Task", "scaffold", "--depth", "quick")
    repo.done_task("price", milestone="wave")
    repo.run("price", 1, test_rounds="fail")
    repo.engine("learn", "ddd", "prices are cents", "--evidence", "/tasks/price.md")
    for path, front in ODD_NODES.items():
        repo.write(f".add/{path}", f"---\n{front}\n---\n")
    repo.edit(INDEX, "(PROJECT.md)", "(PROJECT.md) — the shop\n- [w](milestones/wave.md) — `old` — due — soon")
    repo.append(INDEX, "\n## Specs\n- [x](specs/extra.md) — my words\n")

    assert repo.add_git("sync").code == 0
    repo.commit()

    repo.assert_compiled_exactly()
    assert all(tail in repo.read(INDEX) for tail in ("— the shop\n", "`direction` — due — soon\n", "— my words\n"))


def test_the_log_has_a_line_for_each_stamp_by_day_and_newest_first(repo):
    repo.write(
        ".add/tasks/price.md",
        "---\ntype: Task\nverified:\n"
        '  - { by: ann, at: 2026-08-13, act: freeze, direction: "sha256:00" }\n'
        "  - { by: cli, at: 2026-08-13, act: brief }\n"
        "  - { by: ci, at: 2026-08-14, act: run, outcome: PASS, receipt: /tasks/price.d/runs/1.md }\n"
        '  - { by: ann, at: 2026-08-14, act: gate, outcome: HARD-STOP, reason: "<b>`x`" }\n---\n',
    )
    repo.append(LOG, "Kept  \n\n## 2020-01-01\n\n\n")

    repo.add_git("sync")

    assert repo.read(LOG).endswith(
        "-->\n\n## 2026-08-14\n\n"
        "- [price](tasks/price.md): `gate HARD-STOP · by ann · reason <b>'x'`\n"
        "- [price](tasks/price.md): `run PASS · by ci · receipt runs/1.md`\n\n"
        "## 2026-08-13\n\n- [price](tasks/price.md): `freeze · by ann`\n\n"
        "## Notes\nKept  \n\n## 2020-01-01\n\n\n"
    )


def test_check_writes_nothing_and_its_fix_cures_compiled_stale(repo):
    assert repo.lacks("compiled_stale")
    repo.done_task("price")
    before = repo.read(INDEX)

    assert repo.add_git("sync", "--check").code == 1
    assert repo.read(INDEX) == before
    repo.cure(repo.finding("compiled_stale")["fix"])
    assert repo.lacks("compiled_stale")


def test_hand_written_lines_move_to_the_notes_once(repo):
    repo.task("price")
    repo.append(
        INDEX, "Ask the team first.\n- [wiki](https://example.invalid/a.md)\n- [p](tasks/price.md) — `x` — urgent\n"
    )
    repo.edit(LOG, "\n## Notes", "\n## 2026-01-02\n- we met\n\n## Notes")

    assert "went under ## Notes" in repo.add_git("sync").stderr
    repo.commit()

    notes = repo.read(LOG).partition("\n## Notes\n")[2]
    for words in ("Ask the team first.", "[wiki]", "urgent", "2026-01-02\n- we met"):
        assert notes.count(words) == 1
    repo.assert_compiled_exactly()


def test_without_a_log_they_stay_in_the_index(repo):
    repo.write(LOG, "# My own log\n")
    repo.append(INDEX, "Ask the team first.\n")

    assert "left .add/log.md alone" in repo.add_git("sync").stderr

    assert repo.read(LOG) == "# My own log\n"
    assert repo.read(INDEX).endswith("\n## Notes\n\nAsk the team first.\n")
    assert repo.add_git("sync", "--check").code == 0


def test_a_compile_that_cannot_finish_leaves_the_files_as_they_were(repo):
    repo.task("tax")
    repo.write(".add/tasks/price.md", "---\ntype: Task\nscope: [a\n---\n")
    before = [repo.read(path) for path in (INDEX, LOG, GRAPH)]

    result = repo.add_git("sync")

    assert result.code == 1
    assert ".add/tasks/price.md:3" in result.stderr
    assert [repo.read(path) for path in (INDEX, LOG, GRAPH)] == before


@pytest.mark.parametrize("saved", [lambda text: text.replace("\n", "\r\n"), lambda text: f"\ufeff{text}"])
def test_line_ends_and_a_bom_change_nothing_and_are_kept(repo, saved):
    repo.task("price")
    original = repo.read(INDEX)
    repo.add_git("sync")
    index = repo.read(INDEX)
    graph = repo.read(GRAPH)
    repo.write(INDEX, saved(original))
    repo.write(".add/tasks/price.md", saved(repo.read(".add/tasks/price.md")))

    repo.add_git("sync")

    assert repo.read(INDEX) == saved(index)
    assert repo.read(GRAPH) == graph


def test_a_bundle_without_an_index_gains_no_compiled_file(empty):
    empty.write(".add/PROJECT.md", "---\ntype: Project\n---\n")
    assert empty.add_git("sync").code == 0
    assert [path.name for path in (empty.path / ".add").iterdir()] == ["PROJECT.md"]
