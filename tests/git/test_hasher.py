import fnmatch
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from add_git.bundle.globs import Glob
from add_git.git import objects
from add_git.git.repository import Repository


def digest(repo, *args):
    return {
        row["path"]: row["blob"]
        for row in repo.add_git("hash", "price", "--format", "json", *args).json["scope_digest"]
    }


def staged_ids(repo, folder):
    rows = (row.split("\t") for row in repo.git("ls-files", "-sz", folder).stdout.split("\0")[:-1])
    return {path: f"sha1:{about.split()[1]}" for about, path in rows}


def test_hash_equals_git_hash_object(repo):
    names = ["src/a b.py", "src/café/naïve.py", "src/deep/er/.hidden", "src/-dash", "src/empty"]
    for name in names:
        repo.write(name, name.removesuffix("src/empty"))
    repo.task("price", scope="[ src/**, src/deep ]", source=False)
    for skipped in ("src/debug.log", "src/__pycache__/a.py", "src/a.pyo", "srcs/x"):
        repo.write(skipped, "x")
    expected = {name: f"sha1:{repo.git('hash-object', name).stdout.strip()}" for name in names}

    assert digest(repo) == expected
    repo.git("add", "--all")
    assert digest(repo, "--staged") == expected
    repo.commit()
    assert digest(repo, "--rev", "HEAD") == expected


def test_an_id_is_what_git_add_would_store(repo):
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    repo.write(".gitattributes", "*.up filter=upper\n*.txt text\n")
    repo.task("price")
    repo.write("src/price/a.up", "quiet\n")
    repo.write("src/price/b.txt", "one\r\ntwo\r\n")
    (repo.path / "src/price/link").symlink_to("code.py")

    before = digest(repo)
    repo.git("add", "--all")

    assert before == staged_ids(repo, "src")


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ("src/*.py", ["src/a.py"]),
        ("src/?.js", ["src/b.js"]),
        ("**/*.py", ["src/a.py", "src/sub/c.py", "top.py"]),
        ("./src/sub/", ["src/sub/c.py"]),
        ("src/[ab].*", ["src/a.py", "src/b.js"]),
        ("app/[id]/page.tsx", ["app/[id]/page.tsx"]),
        ("app/[id]/**", ["app/[id]/page.tsx"]),
        ("../outside", []),
    ],
)
def test_scope_entries(repo, scope, expected):
    for name in ("src/a.py", "src/b.js", "src/sub/c.py", "top.py", "app/[id]/page.tsx", "app/i/page.tsx"):
        repo.write(name, name)
    repo.task("price", scope=f"\n  - {scope}", source=False)
    assert [path for path in digest(repo) if not path.startswith(".add")] == expected


@given(st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]", "[!a]"]), max_size=5).map("".join))
def test_within_a_name_a_glob_is_fnmatch(pattern):
    glob = Glob(pattern)
    for name in map("".join, itertools.chain(*(itertools.product("abc", repeat=n) for n in range(5)))):
        assert glob.matches(name) == fnmatch.fnmatchcase(name, pattern)


def test_a_glob_made_to_backtrack_is_answered():
    assert not Glob("**/" * 200 + "*a" * 200 + "b").matches("a/" * 200 + "a" * 500)


def test_fresh_sees_changed_added_and_vanished_files(repo):
    repo.write("src/price/old.py", "old\n")
    repo.task("price")
    repo.freeze("price")
    repo.run("price")
    assert repo.add_git("fresh").stdout == "price: runs/1.md is fresh\n"

    repo.write("src/price/code.py", "changed\n")
    repo.write("src/price/new.py", "new\n")
    repo.remove("src/price/old.py")
    result = repo.add_git("fresh", "/tasks/price")

    assert result.code == 1
    for line in ("changed  src/price/code.py", "added    src/price/new.py", "vanished src/price/old.py"):
        assert line in result.stdout


def test_an_edit_outside_the_scope_keeps_evidence_fresh_and_the_printed_fix_cures_one_inside(repo):
    repo.done_task("price")
    repo.write("src/pricey.py", "x\n")
    assert repo.lacks("receipt_stale")

    repo.write("src/price/code.py", "changed\n")
    repo.cure(repo.finding("receipt_stale")["fix"])
    assert repo.lacks("receipt_stale")


def test_evidence_recorded_with_lf_is_fresh_in_an_autocrlf_clone(repo):
    repo.done_task("price")
    repo.add_git("sync")
    repo.commit()
    clone = repo.clone("windows", "-c", "core.autocrlf=true")
    for path in ("src/price/code.py", ".add/tasks/price.md"):
        assert "\r\n" in clone.read(path)
        clone.write(path, clone.read(path))

    assert clone.add_git("fresh", "price").code == 0
    assert clone.findings() == []


def test_what_the_engine_hashes_wrongly_is_not_held_against_it(repo):
    repo.task("price", scope="[ src/price/*, .add/tasks, .add/index.md ]")
    repo.write("src/price/debug.log", "ignored\n")
    (repo.path / "src/price/link").symlink_to("code.py")
    repo.freeze("price")
    repo.run("price")
    repo.commit()

    assert "debug.log" in repo.read(".add/tasks/price.d/runs/1.md")
    assert repo.add_git("fresh", "price", "--rev", "HEAD").code == 0


def test_a_run_that_hashed_nothing_is_not_fresh(repo):
    repo.done_task("price")
    repo.drop_lines(".add/tasks/price.d/runs/1.md", "path:")
    repo.drop_lines(".add/tasks/price.d/runs/1.md", "scope_digest")
    result = repo.add_git("fresh", "price")
    assert (result.code, "no digest" in result.stdout) == (1, True)


def test_a_task_with_no_receipt_fails_only_when_it_is_asked_for(repo):
    repo.task("price")
    assert [repo.add_git("fresh").code, repo.add_git("fresh", ".add/tasks/price.md").code] == [0, 1]


def test_receipts_that_git_ignores_are_read_from_the_disk(repo):
    repo.append(".gitignore", "runs/\n")
    repo.done_task("price")
    assert repo.add_git("fresh", "price").code == 0


def test_a_mistyped_task_suggests_the_nearest(repo):
    repo.task("price")
    result = repo.add_git("hash", "prise")
    assert (result.code, "did you mean `price`?" in result.stderr) == (2, True)


def test_git_and_libgit2_read_the_same(repo, monkeypatch):
    store = Repository(str(repo.path)).objects
    ids = [blob.removeprefix("sha1:") for blob in staged_ids(repo, ".").values()] * 3
    in_bulk = store.read(ids)
    assert in_bulk[:2] == store.read(ids[:2])
    assert in_bulk == list(store._in_process(ids))
    monkeypatch.setattr(objects, "BULK", 1)
    assert in_bulk == store.read(ids)
