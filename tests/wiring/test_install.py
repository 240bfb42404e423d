import os

import pytest
from support.repo import Repo
from support.samples import ERRORS


def files(repo):
    kept = (path for path in repo.path.rglob("*") if path.is_file() and path.name != "index")
    return {path: (path.read_bytes(), path.stat().st_mode) for path in kept}


def stops_a_bad_commit(repo):
    repo.write(".add/tasks/bad.md", ERRORS["type_empty"])
    return "type_empty" in repo.commit(check=False).stderr


def test_install_says_what_it_changed_and_what_to_commit(repo):
    result = repo.add_git("install")

    assert "in place of merge=ours" in result.stdout
    assert "git add :/.add/.gitattributes" in result.stdout
    assert "merge=ours" not in repo.read(".add/.gitattributes")
    assert repo.add_git("doctor").code == 0


def test_install_is_idempotent_and_uninstall_is_exact(repo):
    repo.script(".git/hooks/pre-push", "true")
    repo.write(".git/hooks/helpers.sh", "true")
    repo.write(".git/info/attributes", "*.png binary")
    before = files(repo)

    repo.add_git("install")
    once = files(repo)
    assert repo.add_git("install").stdout.startswith("nothing to change")
    assert files(repo) == once
    repo.add_git("uninstall")

    assert files(repo) == before


def test_an_existing_hook_keeps_its_name_neighbours_arguments_and_input_and_runs_once(repo):
    origin = repo.with_origin()
    repo.write(".git/hooks/helpers.sh", "said=hello\n")
    repo.script(
        ".git/hooks/pre-push", '. "$(dirname "$0")/helpers.sh"; echo "$said $(basename "$0") $* $(cat)" >> .git/seen'
    )
    repo.add_git("install")
    repo.add_git("install")
    old = repo.rev()
    repo.commit()

    repo.git("push", "-q", "origin", "main")

    refs = f"refs/heads/main {repo.rev()} refs/heads/main {old}"
    assert repo.read(".git/seen") == f"hello pre-push origin {origin.path} {refs}\n"


def test_an_existing_hook_can_still_stop_a_commit_when_ours_stand_down(repo):
    repo.script(".git/hooks/pre-commit", "exit 3")
    repo.add_git("install")
    assert repo.git("commit", "--allow-empty", "-m", "x", check=False, env={**os.environ, "ADD_GIT": "0"}).code == 1


def test_installing_from_a_subdirectory_of_a_linked_worktree_covers_every_worktree(repo):
    linked = Repo(repo.path.with_name("linked"))
    repo.git("worktree", "add", "-q", linked.path)

    assert linked.add_git("install", cwd=".add/specs").code == 0

    assert stops_a_bad_commit(linked)
    assert stops_a_bad_commit(repo)


def test_hooks_land_under_the_repositorys_own_hooks_path(repo):
    repo.git("config", "core.hooksPath", ".githooks")
    assert ".githooks" in repo.add_git("install").stdout.splitlines()[-1]
    assert stops_a_bad_commit(repo)


@pytest.mark.parametrize(("hooks_path", "own_file"), [("../shared-hooks", "../shared-hooks"), (".husky/_", ".husky")])
def test_a_shared_or_generated_hooks_folder_gets_a_line_to_add(repo, hooks_path, own_file):
    (repo.path / hooks_path).mkdir(parents=True)
    repo.git("config", "core.hooksPath", hooks_path)

    result = repo.add_git("install")

    assert result.code == 1
    assert list((repo.path / hooks_path).iterdir()) == []
    for line in (line.rpartition(": ")[2] for line in result.stderr.splitlines() if "fix:" in line):
        repo.script(f"{own_file}/{line.split()[2]}", line)
    assert repo.add_git("doctor").code == 0


def test_a_moved_clone_keeps_its_driver(installed):
    moved = Repo(installed.path.rename(installed.path.with_name("moved here")))
    assert moved.add_git("doctor").code == 0
    assert stops_a_bad_commit(moved)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda repo: repo.git("config", "--remove-section", "merge.add-git"), "not registered"),
        (lambda repo: repo.git("config", "add-git.executable", "/gone/add-git"), "has vanished"),
        (lambda repo: repo.remove(".git/hooks/pre-push"), "not installed"),
        (lambda repo: (repo.path / ".git/hooks/pre-commit").chmod(0o644), "not executable"),
        (lambda repo: repo.remove(".git/info/attributes"), "does not name the merge driver"),
        (lambda repo: repo.append(".add/.gitattributes", "log.md merge=ours\n"), "merge=ours"),
    ],
)
def test_doctor_names_each_fault_and_its_fix_mends_it(installed, damage, said):
    damage(installed)
    result = installed.add_git("doctor")
    assert result.code == 1
    assert said in result.stdout

    installed.cure(result.stdout.partition("fix: ")[2].splitlines()[0])
    assert installed.add_git("doctor").code == 0


def test_a_hook_that_cannot_start_add_git_says_so(installed):
    installed.git("config", "add-git.executable", "/gone/add-git")
    result = installed.git("commit", "--allow-empty", "-m", "x", check=False, env={**os.environ, "PATH": os.defpath})
    assert result.code == 1
    assert "nothing was checked" in result.stderr
