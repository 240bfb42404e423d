"""The main job in each kind of repository."""

import os
import shutil

import pytest
from support.repo import Repo

ODD_NAMES = ["with space.py", "new\nline.py", "é.py", os.fsdecode(b"caf\xe9.py"), "-rf", ":(top)*.py", 'q"uo\\te']


def main_job(repo):
    """Two branches each gate a task and learn a lesson, and merge. A false claim is stopped."""
    repo.ok("install")
    repo.commit()
    start = repo.rev()
    for slug in ("price", "tax"):
        repo.switch(slug, start)
        repo.task(slug)
        repo.freeze_run_gate(slug)
        repo.ok("learn", "ddd", slug, "--evidence", "/PROJECT.md")
        assert repo.commit().output == ""
    repo.git("merge", "price")
    assert (repo.codes("--base", start), repo.dirty, repo.add_git("fresh", "price", "tax").code) == ([], "", 0)
    repo.drop_lines(".add/tasks/tax.md", "act: gate")
    assert "done_without_gate" in repo.git("commit", "-am", "false", check=False).stderr


def started(path, *options):
    repo = Repo(path)
    path.mkdir()
    repo.git("init", "-q", *options)
    repo.ok("init")
    repo.write("src/price/old.py", "OLD = 1\n")
    repo.commit()
    return repo


@pytest.mark.rotated
def test_sha_256(each_git, tmp_path):
    repo = started(tmp_path / "shop", "--object-format=sha256")
    main_job(repo)
    assert "sha256:" in repo.ok("hash", "price").stdout


@pytest.mark.rotated
def test_reftable(current_git, tmp_path):
    main_job(started(tmp_path / "shop", "--ref-format=reftable"))


@pytest.mark.rotated
def test_a_partial_clone(each_git, tmp_path):
    origin = started(tmp_path / "origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.task("old")
    origin.freeze_run_gate("old")
    origin.commit()
    origin.append(".add/tasks/old.md", "- more\n")
    origin.commit()
    clone = origin.clone("shop", "--filter=blob:none")
    assert clone.errors("--history") == []
    main_job(clone)


@pytest.mark.rotated
@pytest.mark.parametrize(
    "setting", ["core.splitIndex=true", "core.autocrlf=true", "index.version=4", "diff.noprefix=true"]
)
def test_a_setting(tmp_path, setting):
    origin = started(tmp_path / "a folder with é")
    main_job(origin.clone("my shop", "-c", setting))


def test_a_linked_worktree_of_a_bare_repository(tmp_path):
    bare = started(tmp_path / "origin").clone("bare.git", "--bare")
    assert bare.errors("--rev", "main") == []
    main_job(bare.worktree("shop"))


@pytest.fixture
def scoped(tmp_path):
    repo = started(tmp_path / "shop")
    repo.ok("install")
    repo.task("price")
    return repo


def assert_hashed_as_git_stores_it(repo):
    repo.freeze_run_gate("price")
    repo.commit()
    rows = repo.sh("git", "ls-tree", "-r", "HEAD", "src/price").stdout.splitlines()
    digest = repo.ok("hash", "price", "--format", "json").json["scope_digest"]
    assert sorted(row["blob"].removeprefix("sha1:") for row in digest) == sorted(row.split()[2] for row in rows)
    assert (repo.add_git("fresh", "price", "--rev", "HEAD").code, repo.codes("--history")) == (0, [])


@pytest.mark.rotated
@pytest.mark.parametrize(
    ("attribute", "data"),
    [
        ("filter=upper", b"lower\n"),
        ("ident", b"$Id: old $\n"),
        ("text eol=crlf", b"a\r\n"),
        ("working-tree-encoding=UTF-16", "é\n".encode("utf-16")),
    ],
)
def test_a_filter(scoped, attribute, data):
    scoped.git("config", "filter.upper.clean", "tr a-z A-Z")
    scoped.write(".gitattributes", f"*.dat {attribute}\n")
    scoped.write("src/price/a.dat", data)
    assert_hashed_as_git_stores_it(scoped)


def test_lfs_and_its_own_hooks(current_git, tmp_path):
    repo = started(tmp_path / "shop")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.ok("install")
    repo.task("price")
    repo.write("src/price/big.bin", b"\0" * 5000)
    assert_hashed_as_git_stores_it(repo)
    assert repo.show("src/price/big.bin").startswith("version https://git-lfs")


def test_symbolic_links_submodules_and_intent_to_add(scoped, tmp_path):
    (scoped.path / "src/price/link").symlink_to("nowhere")
    scoped.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", started(tmp_path / "lib").path, "src/price/lib"
    )
    scoped.write(".add/tasks/later.md", "Not written yet.\n")
    scoped.git("add", "-N", ".add/tasks/later.md")
    assert scoped.git("commit", "-qm", "lib").output == ""
    scoped.remove(".add/tasks/later.md")
    assert_hashed_as_git_stores_it(scoped)

    Repo(scoped.path / "src/price/lib").commit("moved on")
    assert "changed  src/price/lib" in scoped.add_git("fresh", "price").stdout


@pytest.mark.rotated
@pytest.mark.parametrize("name", ODD_NAMES, ids=ascii)
def test_an_odd_name(scoped, name):
    scoped.write(f"src/price/{name}", name.encode(errors="replace"))
    scoped.write(f".add/tasks/{name}.md", "---\ntype: Task\nstatus: todo\n---\n")
    assert_hashed_as_git_stores_it(scoped)
    scoped.write(f"src/price/{name}", "changed")
    assert scoped.add_git("fresh", "price").code == 1


@pytest.mark.rotated
@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout(each_git, scoped, index):
    scoped.freeze_run_gate("price")
    scoped.write("docs/a.md", "")
    scoped.commit()
    scoped.git("sparse-checkout", "set", "--cone", index, ".add", "docs")
    assert not (scoped.path / "src").exists()
    assert scoped.add_git("fresh", "price").code == 0

    scoped.edit(".add/tasks/price.md", "The price", "The cost")
    scoped.git("commit", "-qam", "retitle")
    scoped.git("sparse-checkout", "set", "docs")
    assert ("The cost" in scoped.show(".add/index.md"), scoped.codes("--history")) == (True, [])


@pytest.mark.rotated
@pytest.mark.parametrize("manager", ["husky", "lefthook", "prek"])
def test_a_hook_manager(tmp_path, manager):
    if not shutil.which(manager):
        pytest.skip(f"{manager} is not installed")
    repo, count = started(tmp_path / "shop"), "echo ran >> .git/count"
    if manager == "husky":
        repo.write(".husky/pre-commit", f"{count}\n")
    elif manager == "lefthook":
        repo.write("lefthook.yml", f"pre-commit:\n  commands:\n    count: {{ run: {count} }}\n")
    else:
        hook = (
            f"{{ id: n, name: n, entry: sh -c '{count}', language: system, always_run: true, pass_filenames: false }}"
        )
        repo.write(".pre-commit-config.yaml", f"repos:\n  - repo: local\n    hooks:\n      - {hook}\n")
    repo.sh(manager, *["install"] * (manager != "husky"))

    said = repo.add_git("install").stderr
    if manager == "lefthook":
        command = said.partition("commands of pre-commit in lefthook.yml: ")[2].partition("\n")[0]
        repo.append("lefthook.yml", f"    {command}\n")
    elif manager == "husky":
        file, line = said.partition("fix: add this line to ")[2].partition("\n")[0].split(": ", 1)
        repo.append(file, f"{line}\n")
    repo.commit()
    repo.write(".add/tasks/bad.md", "No frontmatter.\n")

    assert repo.read(".git/count") == "ran\n"
    assert "missing_frontmatter" in repo.commit(check=False).output
