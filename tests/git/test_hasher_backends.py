"""When the hasher turns to git, and that both backends give the same ids."""

import os
import random
import shutil
import sys

import pytest
from support.repo import Repo

from add_git.git import hasher
from add_git.git.listing import Entry
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import Staged, WorkingTree

FOLDERS = ["", "a", "a/b", "a b", "é", "a/b/c"]
NAMES = ["a", "b", "x.py", "x.txt", "x.up", "x.log", "new\nline", "t\tab ", os.fsdecode(b"caf\xe9"), "-rf", ":(top)*"]
TEXTS = [b"", b"one\n", b"one\r\n", b"ONE\n", b"one\r\ntwo\n", b"\0\xff"]


def make_room(repo, path):
    """Delete what is at the path, and any file that is where one of its folders must be."""
    place = repo.path / path
    for folder in reversed(place.relative_to(repo.path).parents):
        if (repo.path / folder).is_symlink() or (repo.path / folder).is_file():
            (repo.path / folder).unlink()
    if place.is_dir() and not place.is_symlink():
        shutil.rmtree(place)
    place.unlink(missing_ok=True)
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def change_files(repo, chance, count):
    for _ in range(count):
        path = os.path.join(chance.choice(FOLDERS), chance.choice(NAMES))
        place = make_room(repo, path)
        kind = chance.choice(["file", "file", "file", "executable", "link", "deleted"])
        if kind == "link":
            place.symlink_to(chance.choice(["x.py", "nowhere"]))
        elif kind != "deleted":
            place.write_bytes(chance.choice(TEXTS))
        if kind == "executable":
            place.chmod(0o755)


def fill_at_random(repo, chance):
    """Two commits, then staged changes, then changes that are not staged. A submodule may move on at each step."""
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    repo.git("config", "core.autocrlf", chance.choice(["true", "false"]))
    repo.git("config", "core.splitIndex", chance.choice(["true", "false"]))
    repo.write(".gitattributes", "*.up filter=upper\n*.txt text\n")
    repo.write(".gitignore", "*.log\n")
    repo.git("init", "-q", "lib")
    submodule = Repo(repo.path / "lib")
    submodule.commit()
    for step in ("commit", "commit", "stage", "leave"):
        change_files(repo, chance, 20)
        if chance.random() < 0.5:
            submodule.commit()
        if step == "commit":
            repo.commit()
        elif step == "stage":
            repo.git("add", "--all")
    repo.git("rm", "-rqf", "--cached", "--ignore-unmatch", "--", chance.choice(FOLDERS[1:]))
    repo.write("intended.py", "one\n")
    repo.git("add", "--intent-to-add", "intended.py")


def snapshots(repo):
    opened = Repository(str(repo.path))
    listed = WorkingTree(opened)
    listed.prepare([""])
    compared = WorkingTree(opened)
    compared.changed_since(repo.rev("HEAD^"))
    return {
        "commit": Committed(opened, opened.head),
        "index": Staged(opened),
        "working tree": WorkingTree(opened),
        "working tree that git has listed": listed,
        "working tree that was compared with a commit": compared,
    }


def files_by_snapshot(repo, folders, backend):
    found = {}
    for name, snapshot in snapshots(repo).items():
        ids = hasher.of(snapshot)
        found[name] = {folder: ids.files(folder) for folder in folders}
        assert ids.backend.name == backend
    return found


def index_entries(repo):
    entries = {}
    for record in Repository(str(repo.path)).git.records("ls-files", "--stage", "-z"):
        about, _, path = record.partition("\t")
        mode, blob, _ = about.split()
        entries[path] = Entry(mode, blob)
    return entries


@pytest.mark.rotated
@pytest.mark.parametrize("seed", range(12))
def test_both_backends_give_what_git_add_would_store(empty, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    fill_at_random(empty, chance)
    folders = [*chance.sample([*FOLDERS[1:], *NAMES, "lib", "lib/inside", "a/x.py"], 4), ""]

    from_pygit2 = files_by_snapshot(empty, folders, "pygit2")
    monkeypatch.setenv("GIT_ALTERNATE_OBJECT_DIRECTORIES", str(tmp_path))
    from_git = files_by_snapshot(empty, folders, "git")
    empty.git("add", "--all")

    assert from_pygit2 == from_git
    assert from_pygit2["working tree"][""] == index_entries(empty)


def backend(repo):
    return hasher.backend(Repository(str(repo.path)))


def test_an_ordinary_repository_is_read_by_pygit2(repo):
    assert backend(repo) == ("pygit2", "")
    assert backend(repo.worktree("lane")) == ("pygit2", "")
    assert backend(repo.clone("bare.git", "--bare")) == ("pygit2", "")


def test_pygit2_starts_no_git_for_a_commit(repo, tmp_path, monkeypatch):
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    snapshot = Committed(Repository(str(repo.path)), repo.rev())
    trace.write_text("")

    files = hasher.of(snapshot).files(".add")

    assert ".add/index.md" in files
    assert trace.read_text() == ""


def test_a_sha_256_repository_is_read_by_git(repo):
    repo.git("init", "-q", "--object-format=sha256", "other")

    found = backend(Repo(repo.path / "other"))

    assert found.name == "git"
    assert "libgit2 cannot open" in found.reason


def test_a_reftable_repository_is_read_by_git(current_git, repo):
    repo.git("init", "-q", "--ref-format=reftable", "other")
    assert backend(Repo(repo.path / "other")).name == "git"


def test_git_fetches_a_tree_that_a_partial_clone_lacks(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.write("src/a.py", "old\n")
    repo.commit()
    old = repo.rev()
    repo.write("src/a.py", "new\n")
    repo.commit()
    clone = repo.clone("treeless", "--filter=tree:0")
    snapshot = Committed(Repository(str(clone.path)), old)
    ids = hasher.of(snapshot)

    assert ids.blob("src/a.py") == repo.rev("HEAD^:src/a.py")
    assert ids.backend.name == "git"


def test_a_push_in_quarantine_is_read_by_git(repo):
    origin = repo.with_origin()
    program = "from add_git.git import hasher, repository; print(hasher.backend(repository.Repository()))"
    origin.script("hooks/pre-receive", f"'{sys.executable}' -c '{program}'")
    repo.commit()

    assert "name='git', reason='GIT_QUARANTINE_PATH" in repo.git("push").stderr


def test_missing_certificates_do_not_stop_a_digest(repo):
    repo.task("price")
    environment = {**os.environ, "SSL_CERT_FILE": "/no/such/file", "SSL_CERT_DIR": "/no/such/folder"}
    assert "src/price/code.py" in repo.sh("add-git", "hash", "price", env=environment).stdout


def test_a_missing_pygit2_is_an_error(repo, monkeypatch):
    repo.task("price")
    monkeypatch.setitem(sys.modules, "pygit2", None)

    result = repo.add_git("hash", "price")

    assert result.code == 2
    assert "pygit2 cannot be imported" in result.stderr


@pytest.mark.parametrize("path", ["src/price/code.py", "src/tax/code.py", "README.md"])
def test_a_source_only_commit_does_not_import_pygit2(installed, path):
    installed.done_task("price")
    installed.task("tax")
    installed.freeze("tax")
    installed.run("tax")
    installed.commit()
    installed.write(path, "changed\n")

    installed.git("add", path)
    imports = installed.git("commit", "-m", "source", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert "add_git.git.snapshot" in imports
    assert "pygit2" not in imports
