"""ADE's cards, decisions and code map."""

import json

import pytest

RECORDS = ".ade/records.jsonl"
BASE = ("--base", "main")


def code_map(repo, **imports):
    files = {
        name: {"header": "", "imports": uses, "lang": "py", "test": name.startswith("t")}
        for name, uses in imports.items()
    }
    callers = {
        used: sorted(name for name in imports if used in imports[name]) for uses in imports.values() for used in uses
    }
    graph = {"generated_by": "ade graph", "files": files, "callers": callers, "tests": {}, "mine": 1}
    repo.write("graph.json", json.dumps(graph, indent=1, sort_keys=True) + "\n")
    for name in imports:
        repo.write(name, "")


@pytest.fixture(params=["file", "branch"])
def carded(request, empty):
    empty.write(".gitignore", ".ade/\n")
    empty.write("AGENTS.md", "Rules.\n")
    code_map(empty, a=[], b=[], t=[])
    empty.commit()
    rows = [
        {"type": "card", "id": "c1", "title": "Prices", "paths": ["lib/*"], "status": "open", "probed_at": empty.rev()},
        {"type": "card", "id": "c1", "paths": ["src/*.py", "*.md"]},
        {"type": "card", "id": "c2", "paths": ["src/*"], "status": "landed"},
        {"type": "decision", "id": "d1", "text": "Money is in cents", "paths": ["src/*"]},
    ]
    text = "".join(json.dumps(row | {"at": "2026-01-01"}) + "\n" for row in rows)
    if request.param == "file":
        empty.write(RECORDS, text)
    else:
        empty.git("switch", "-q", "--orphan", "ade-records")
        empty.write("records.jsonl", text)
        empty.commit()
        empty.switch("main")
    empty.ok("install")
    empty.commit()
    empty.switch("ade/c1", "main")
    return empty


@pytest.mark.parametrize(("path", "code"), [("lib/x", "out_of_scope"), ("AGENTS.md", "rail_touched")])
def test_strays_and_protected_paths_stop_a_commit(carded, path, code):
    carded.write("src/deep/price.py", "")
    carded.append("graph.json", "\n")
    assert carded.commit().output == ""
    carded.write(path, "changed\n")
    assert f"error[{code}]" in carded.commit(check=False).stderr


def test_card_drift(carded):
    assert carded.codes(*BASE) == []
    carded.switch("main")
    carded.write("src/new.py", "")
    carded.commit()
    assert "drift: 1 file, src/new.py" in carded.ok("status").stdout
    carded.switch("ade/c1")
    assert "src/new.py" in carded.finding("card_drift", *BASE)["message"]

    carded.write(RECORDS, json.dumps({"type": "card", "id": "c1", "paths": ["src/*"], "probed_at": carded.rev("main")}))
    assert carded.codes(*BASE) == []


def test_affected_gives_the_decisions_that_govern_a_path(carded):
    assert "d1 Money is in cents" in carded.ok("affected", "src/x.py").stdout
    assert carded.ok("affected", "other.py", "--format", "json").json["decisions"] == []


def test_record_malformed(carded):
    carded.switch("main")
    carded.write(RECORDS, '{"type": "note"}\n\n{oops\n')
    carded.write("ade.toml", "[git\n")
    assert [(each["path"], each["line"]) for each in carded.findings() if each["code"] == "record_malformed"] == [
        (RECORDS, 3),
        ("ade.toml", 1),
    ]
    carded.drop_lines(RECORDS, "oops")
    carded.remove("ade.toml")
    assert carded.errors() == []


def test_code_map_stale(carded):
    carded.switch("main")
    carded.remove("b")
    assert "lacks: b" in carded.finding("code_map_stale")["message"]
    code_map(carded, a=[], t=[])
    assert carded.codes() == []


def test_imports_that_differ_from_the_code_are_advice(empty):
    empty.write("ade.toml", "")
    code_map(empty, **{"a.py": ["b.py"], "b.py": [], "c.py": []})
    empty.write("a.py", "import c\n")
    empty.commit()
    assert empty.finding("code_map_stale", "--strict")["message"].splitlines()[1:] == [
        "a.py:1 imports c.py, which the map does not say",
        "a.py does not import b.py, though the map says so",
    ]
    empty.ok("verify", "--strict")
    code_map(empty, **{"a.py": ["c.py"], "b.py": [], "c.py": []})
    empty.write("a.py", "import c\n")
    assert empty.lacks("code_map_stale")


def test_the_code_map_merges_and_its_tests_are_derived_again(carded):
    carded.switch("main")
    carded.git("branch", "other")
    for branch, imports in (("other", {"t": ["a"]}), ("main", {"a": ["b"], "c": ["a"]})):
        carded.switch(branch)
        code_map(carded, **{"a": [], "b": [], "t": [], **imports})
        carded.commit()

    carded.git("merge", "other")

    merged = json.loads(carded.show("graph.json"))
    assert merged["tests"] == {"a": ["t"], "b": ["t"]}
    assert merged["callers"] == {"a": ["c", "t"], "b": ["a"]}
    assert merged["mine"] == 1
    assert carded.show("graph.json") == json.dumps(merged, indent=1, sort_keys=True) + "\n"


def test_ade_toml_names_the_trunk_and_the_protected_paths(carded):
    carded.switch("main")
    carded.git("branch", "-m", "stable")
    carded.write("ade.toml", '[git]\nmain = "stable"\n[protected]\npaths = ["src/core.py"]\n')
    carded.commit()
    carded.git("switch", "-qC", "ade/c1")
    carded.write("AGENTS.md", "Allowed now.\n")
    carded.write("src/core.py", "")
    carded.commit(hooks=False)
    assert [(each["code"], each["path"]) for each in carded.findings()] == [("rail_touched", "src/core.py")]


def test_a_cards_branch_is_never_a_pass_without_the_records(empty):
    empty.write("ade.toml", "")
    empty.commit()
    empty.switch("ade/c1", "main")
    result = empty.add_git("verify", *BASE)
    assert result.code == 2
    assert "git fetch origin" in result.stderr
