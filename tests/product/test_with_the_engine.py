"""add-git and the ADD engine each read what the other wrote."""

import re

import yaml

TASK = ".add/tasks/price.md"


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
    empty.record_run("price", exit=1, test_rounds="fail")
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
    frozen.record_run("price")
    frozen.gate("price")
    assert "status: done" in frozen.read(TASK)
    assert frozen.errors() == []


def test_the_engine_freezes_and_runs_and_add_git_gates(repo):
    repo.task("price")
    repo.freeze("price")
    repo.run("price")
    repo.ok("gate", "price", "PASS")
    assert re.search(
        r"## EVIDENCE\nreceipt: runs/1.md\ngate: PASS by Ann on \S+\nscope: fresh, 1 file\n", repo.read(TASK)
    )
    assert repo.errors() == []
