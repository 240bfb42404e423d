"""agb's plans."""

import json

import pytest


def plan(*tickets, **keys):
    full = [{"title": "x", "body": "do it", "tier": "mid", **each} for each in tickets]
    return json.dumps({"repo": ".", "gate": {"test": "npm test"}, "tickets": full, **keys}, indent=2)


GOOD = plan(
    {"id": "API", "scope": ["src/*.js"], "rails": ["src/a.test.js"], "edges": [{"to": "docs"}]},
    {"id": "css", "scope": ["src/*.css"]},
    {"id": "docs", "scope": ["src/", "docs/"], "edges": []},
).replace('"src/*.css"\n      ]', '"src/*.css"], "edges": [{"to": "docs"}]')


@pytest.fixture
def planned(empty):
    empty.write("plan.json", GOOD)
    empty.ok("install")
    empty.commit()
    return empty


def test_preflight_shows_the_order_of_a_good_plan(planned):
    assert planned.ok("preflight", "plan.json").stdout.startswith("ready now: API, css\nthen: docs\n")


def test_plan_invalid_lists_every_error_with_its_line(empty):
    text = plan(
        {"id": "a b", "scope": ["*", "../x"], "tier": "best"},
        {"id": "A", "scope": [], "body": " "},
        {"id": "a", "scope": ["x"], "edges": [{"to": "z"}]},
        gate={"test": "rm -rf"},
        adlcBin="x",
    )
    empty.write("other.json", text)
    found = empty.findings("other.json", command="preflight")
    keys = [text.splitlines()[each["line"] - 1].split('"')[1] for each in found if each["code"] == "plan_invalid"]
    assert sorted(keys) == sorted(["test", "adlcBin", "id", "scope", "scope", "tier", "scope", "body", "id", "edges"])

    empty.write("other.json", '{\n"repo": }')
    assert empty.finding("plan_invalid", "other.json", command="preflight")["line"] == 2
    empty.write("other.json", f"\ufeff{GOOD}".replace("\n", "\r\n"))
    assert empty.findings("other.json", command="preflight") == []


@pytest.mark.parametrize(
    ("one", "other", "codes"), [("src/a.js", "src/a.json", []), ("**/*.js", "src/a.js", ["scope_overlap"])]
)
def test_overlap_is_exact(empty, one, other, codes):
    empty.write("plan.json", plan({"id": "a", "scope": [one]}, {"id": "b", "scope": [other]}))
    assert empty.codes("plan.json", command="preflight") == codes


@pytest.mark.parametrize(
    ("path", "errors"), [("src/b.js", []), ("src/b.css", ["out_of_scope"]), ("src/a.test.js", ["rail_touched"])]
)
def test_a_branch_is_held_to_its_ticket_in_verify_and_at_push(planned, path, errors):
    planned.with_origin()
    planned.switch("agb/api", "main")
    planned.write(path, "")
    planned.commit(hooks=False)
    assert planned.errors("--plan", "plan.json") == errors
    assert planned.git("push", "origin", "HEAD", check=False).code == len(errors)


def test_a_branch_cannot_widen_its_ticket(planned):
    planned.switch("agb/css", "main")
    planned.edit("plan.json", "src/*.css", "src/**")
    planned.write("src/b.js", "")
    assert [each["path"] for each in planned.findings("--plan", "plan.json")] == ["plan.json", "src/b.js"]


def test_a_plan_outside_the_repository_works_and_a_merged_ticket_frees_the_next(empty, tmp_path):
    empty.commit()
    (tmp_path / "p.json").write_text(GOOD)
    for name, path in (("api", "src/b.js"), ("css", "src/b.css")):
        empty.switch(f"agb/{name}", "main")
        empty.write(path, "")
        empty.commit()
        assert empty.errors("--plan", "../p.json") == []
    empty.switch("main")
    empty.git("merge", "agb/api")
    empty.ok("land", "css", "--plan", "../p.json", "--", "true")
    assert empty.ok("preflight", "../p.json", "--format", "json").json["ready"] == ["docs"]


def test_another_programs_plan_json_is_no_store(empty):
    empty.ok("init")
    empty.write("plan.json", '{"format_version": "1.2"}')
    assert empty.errors() == []
    empty.remove("plan.json")
    empty.write("plan.json/inside", "")
    assert empty.errors() == []


def test_a_stray_plan_does_not_choose_the_trunk(installed):
    installed.with_origin()
    installed.switch("develop", "main")
    installed.write("plan.json", plan({"id": "a", "scope": ["x"]}, base="develop"))
    installed.git("commit", "-q", "--allow-empty", "-m", "work")
    assert "judged the change from origin/main" in installed.ok("verify").stdout


def test_a_branch_whose_plan_cannot_be_read_is_never_a_pass(empty):
    empty.write("plan.json", '{"repo": ".",}')
    empty.commit()
    empty.switch("agb/a", "main")
    assert empty.add_git("verify", "--base", "main", "--plan", "plan.json").code == 2
