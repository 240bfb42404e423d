"""A scope's blob ids. Every test here runs once through pygit2 and once through git's plumbing."""

import pytest

from add_git.git.hasher import Hasher


@pytest.fixture(autouse=True, params=["pygit2", "git"])
def backends_used(request, monkeypatch, tmp_path):
    """Chooses the backend, and fails the test unless it alone gave ids."""
    # A test that skips for want of a git gives no ids, so it must skip before the check below is set up.
    if "each_git" in request.fixturenames:
        request.getfixturevalue("each_git")
    if request.param == "git":
        (tmp_path / "more-objects").mkdir()
        monkeypatch.setenv("GIT_ALTERNATE_OBJECT_DIRECTORIES", str(tmp_path / "more-objects"))
    used = []
    list_files = Hasher._list

    def list_and_record(hasher, folders):
        files = list_files(hasher, folders)
        used.append(hasher.backend.name)
        return files

    monkeypatch.setattr(Hasher, "_list", list_and_record)
    yield used
    assert set(used) == {request.param}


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
        ("../outside\n  - top.py", ["top.py"]),
    ],
)
def test_scope_entries(repo, scope, expected):
    for name in ("src/a.py", "src/b.js", "src/sub/c.py", "top.py", "app/[id]/page.tsx", "app/i/page.tsx"):
        repo.write(name, name)
    repo.task("price", scope=f"\n  - {scope}", source=False)
    assert [path for path in digest(repo) if not path.startswith(".add")] == expected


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

    repo.remove("src/pricey.py")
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


def test_receipts_that_git_ignores_are_read_from_the_disk(repo):
    repo.append(".gitignore", "runs/\n")
    repo.done_task("price")
    assert repo.add_git("fresh", "price").code == 0


@pytest.mark.parametrize(
    "command",
    [
        ["hash", "price"],
        ["fresh", "price", "--staged"],
        ["run", "price", "--", "true"],
        ["gate", "price", "PASS", "--by", "ann"],
        ["verify"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_gets_its_ids_from_the_hasher(frozen, backends_used, command):
    frozen.record_run("price")
    frozen.git("add", "--all")
    backends_used.clear()

    frozen.ok(*command)

    assert backends_used


def test_the_commit_hook_gets_its_ids_from_the_hasher(installed, backends_used):
    installed.done_task("price")
    installed.write("src/price/code.py", "changed after the gate\n")
    installed.git("add", "--all")

    result = installed.add_git("hook", "pre-commit")

    assert "gate_stale" in result.output
    assert backends_used


def test_many_scopes_are_listed_in_one_go(repo, backends_used):
    for slug in ("price", "tax", "stock"):
        repo.task(slug)
        repo.freeze(slug)
        repo.run(slug)

    repo.ok("fresh")

    assert len(backends_used) == 1


def test_before_the_first_commit(empty):
    empty.ok("init")
    empty.task("price")
    on_disk = digest(empty)
    empty.git("add", "--all")

    assert on_disk == staged_ids(empty, "src")
    assert digest(empty, "--staged") == on_disk


def test_a_file_in_conflict_is_hashed_as_it_is_on_the_disk(repo):
    repo.task("price")
    repo.commit()
    for branch in ("ours", "theirs"):
        repo.switch(branch, "main")
        repo.write("src/price/code.py", f"{branch}\n")
        repo.commit()
    repo.git("merge", "ours", check=False)

    in_conflict = digest(repo)
    repo.git("add", "--all")

    assert in_conflict == staged_ids(repo, "src")


@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_a_change_that_is_staged_outside_a_sparse_index(each_git, repo, options):
    repo.task("price")
    repo.commit()
    repo.write("src/price/code.py", "changed\n")
    repo.commit()
    expected = staged_ids(repo, "src")
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", ".add")
    repo.git("reset", "--soft", "HEAD^")

    assert digest(repo, *options) == expected
