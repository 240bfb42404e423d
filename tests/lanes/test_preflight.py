"""preflight and affected."""

import itertools
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tiers import examples

from add_git.bundle.globs import ABF, FNMATCH, STARS, Glob

PATHS = [
    path
    for length in range(1, 7)
    for path in map("".join, itertools.product("abx/", repeat=length))
    if "" not in path.split("/")
]
patterns = st.lists(st.sampled_from(["a", "b", "/", "*", "**", "**/", "?", "[ab]", "[!a]"]), max_size=4).map("".join)
dialects = st.sampled_from([ABF, STARS, FNMATCH])


@examples(300)
@given(patterns, dialects, patterns, dialects)
def test_overlap_agrees_with_enumeration(pattern, dialect, other_pattern, other_dialect):
    one = Glob(pattern, dialect)
    other = Glob(other_pattern, other_dialect)
    witness = one.witness(other)
    if witness is None:
        assert not any(one.matches(path) and other.matches(path) for path in PATHS)
    else:
        assert one.matches(witness)
        assert other.matches(witness)
        assert "" not in witness.split("/")
        assert all(witness.startswith(glob.prefix) for glob in (one, other))


@given(patterns)
def test_ades_dialect_is_fnmatch(pattern):
    glob = Glob(pattern, FNMATCH)
    assert [path for path in PATHS[:300] if glob.matches(path) != fnmatchcase(path, pattern)] == []


def test_no_glob_is_exponential():
    assert Glob("**a" * 30 + "b*").witness(Glob("*a" * 30 + "*")) is not None
    assert not Glob("**/" * 100 + "b", STARS).matches("a/" * 1000)


@pytest.mark.parametrize(
    ("one", "other", "witness"),
    [
        ("src/*.js", "src/*.css", None),
        ("src/a.js", "src/a.json", None),
        ("src/a.js", "**/*.css", None),
        ("src/a", "src/ab", None),
        ("**/*.js", "src/a.js", "src/a.js"),
        ("lib/", "**/*.css", "lib/.css"),
        ("lib/v1.2", "lib/v1.2/a.py", "lib/v1.2/a.py"),
        ("src/a*", "src/*b", "src/ab"),
    ],
)
def test_scope_overlap_is_exact_and_has_a_witness(repo, one, other, witness):
    repo.task("price", scope=f'"{one}"', source=False)
    repo.task("tax", scope=f'"{other}"', source=False)
    found = [each["message"].splitlines()[0].rpartition(" ")[2] for each in repo.findings(command="preflight")]
    assert found == [witness] * bool(witness)


def test_tasks_in_order_or_done_do_not_overlap_and_the_order_is_shown(repo):
    repo.done_task("old", scope="[ src ]")
    repo.task("price", scope="[ src ]")
    repo.task("tax", scope="[ src ]")
    assert repo.codes(command="preflight") == ["scope_overlap"]

    repo.task("fee", depends_on="[ /tasks/price.md, /tasks/old.md ]", scope="[ lib ]")
    repo.task("tax", scope="[ src ]", needs="[ /tasks/fee.md ]")
    assert repo.ok("preflight", "--format", "json").json["order"] == [["price"], ["fee"], ["tax"]]

    repo.task("price", scope="[ src ]", depends_on="[ /tasks/tax.md ]")
    assert repo.codes(command="preflight") == ["dependency_cycle"]


def test_only_tasks_that_can_run_side_by_side_are_listed_at_a_path(repo):
    repo.task("a", scope="[ src, lib ]", depends_on="[ /tasks/c.md ]", source=False)
    repo.task("b", scope='[ "src/*.py", lib ]', source=False)
    repo.task("c", scope="[ src ]", depends_on="[ /tasks/d.md ]", source=False)
    repo.task("d", scope="[ src/d.js ]", source=False)
    repo.task("e", scope='[ "**/*.js" ]', depends_on="[ /tasks/d.md ]", source=False)

    messages = [finding["message"].splitlines() for finding in repo.findings(command="preflight")]

    assert ["3 tasks could collide at lib/.js", "`**/*.js`: e", "`lib`: a, b"] in messages
    assert ["3 tasks could collide at src/.js", "`**/*.js`: e", "`src`: a, c"] in messages
    assert "`src/d.js`" not in str(messages)


def test_lane_conflict_is_found_by_our_own_rules(repo):
    repo.write("shared.txt", "0\n")
    for slug in ("price", "tax"):
        repo.task(slug)
    repo.land()
    for slug in ("price", "tax"):
        repo.switch(f"task/{slug}", "main")
        repo.ok("learn", "ddd", slug, "--evidence", "/PROJECT.md")
        repo.run("price", **{slug: "pass"})
        repo.ok("sync")
        repo.commit()
    assert repo.codes(command="preflight") == []

    for slug in ("price", "tax"):
        repo.switch(f"task/{slug}")
        repo.write("shared.txt", f"{slug}\n")
        repo.commit()
    assert [(each["code"], each["path"]) for each in repo.findings(command="preflight")] == [
        ("lane_conflict", "shared.txt")
    ]
    assert repo.dirty == ""

    repo.git("merge", "-s", "ours", "task/price")
    assert repo.codes(command="preflight") == []


def test_affected_names_owners_rails_receipts_dependents_and_checks(repo):
    repo.done_task("price")
    repo.task("tax", needs="[ /tasks/price.md#gives ]", rails="[ src/price/*.py ]")
    repo.land()
    assert repo.ok("affected").stdout == "0 paths\nno task is affected\n"
    repo.append("src/price/code.py", "X = 1\n")

    found = repo.ok("affected", "--format", "json").json

    assert found == repo.ok("affected", "code.py", "--format", "json", cwd="src/price").json
    assert [
        [each["task"] for each in found[key]] for key in ("owners", "rails", "receipts", "dependents", "checks")
    ] == [
        *(["price"], ["tax"], ["price"], ["tax"]),
        ["price", "price", "tax", "tax"],
    ]
    assert "no pytest test is named test_rounds" in repo.ok("affected", "--format", "ids").stderr


def test_two_built_lanes_are_judged_by_their_merge_and_not_by_their_scopes(empty):
    def build(slug, text):
        empty.git("switch", "-q", f"task/{slug}")
        empty.write("m.txt", text)
        empty.commit(hooks=False)
        empty.git("switch", "-q", "main")

    def codes():
        return {finding["code"] for finding in empty.add_git("preflight", "--format", "json").json["findings"]}

    empty.ok("init")
    empty.write("m.txt", "a\n1\n2\n3\nb\n")
    for slug in "ab":
        empty.ok("new", "task", slug, "--scope", "m.txt")
    empty.commit(hooks=False)
    for slug in "ab":
        empty.git("branch", f"task/{slug}")

    build("a", "A\n1\n2\n3\nb\n")
    assert "scope_overlap" in codes()
    build("b", "a\n1\n2\n3\nB\n")
    assert codes().isdisjoint({"scope_overlap", "lane_conflict"})
    build("b", "other\n1\n2\n3\nB\n")
    assert "lane_conflict" in codes()
